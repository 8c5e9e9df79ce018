// The board is the memory that a running program shares with the compiler that serves it. The
// compiler writes code there and points slots at it; the program posts requests there. So the
// program needs no thread, descriptor or lock for cairn, a signal handler may call a function that
// is not compiled yet, and forks share what is compiled for any of them.
//
// A function's symbol names a stub, which jumps through the slot `slotDistance` below it. The slot
// holds the address of a body, or that of the resolver, which asks for one.
//
// The program is linked at `imageBase`, not as PIE, so all addresses are known before it starts.
#pragma once

#include <stdint.h>

namespace cairn::runtime {

struct Range {
  uint64_t start;
  uint64_t end;

  constexpr uint64_t size() const { return end - start; }
  constexpr bool contains(uint64_t address) const { return address >= start && address < end; }
};

constexpr uint64_t imageBase = 0x2000'0000;
constexpr uint64_t slotDistance = 0x1000'0000;

/// A board's file holds these addresses in order.
constexpr Range boardRange{0x0100'0000, imageBase};

namespace area {
/// Variables that the image does not have. Each process maps them privately, so it sees the board's
/// bytes on a page until it writes there. Hence no two with an initial value share a page.
constexpr Range variables{0x0100'0000, 0x0200'0000};
constexpr Range zeros{variables.start, 0x0180'0000};
constexpr Range data{zeros.end, variables.end};
constexpr Range constants{0x0200'0000, 0x0700'0000};
constexpr Range frames{0x0700'0000, 0x0800'0000}; ///< A Frame for each granule of `code`.
constexpr Range spareSlots{0x0800'0000, 0x0840'0000};
constexpr Range desk{0x0840'0000, 0x0880'0000};
constexpr Range imports{0x0880'0000, 0x0900'0000}; ///< A copy of the image's `importSection`.
constexpr Range debug{0x0900'0000, 0x1000'0000};   ///< DebugEntry and its object, for each body.
constexpr Range slots{0x1000'0000, 0x1800'0000};
constexpr Range spareStubs{0x1800'0000, 0x1840'0000}; ///< For functions that the image lacks.
constexpr Range code{0x1840'0000, imageBase};
} // namespace area

// Sections of the image.
constexpr const char* stubSection = "cairn_stubs";
constexpr const char* bodySection = "cairn_bodies";    ///< A BakedBody for each body in the image.
constexpr const char* importSection = "cairn_imports"; ///< Addresses that the loader fills in.

struct BakedBody {
  uint64_t stub;
  uint64_t body;
};

/// A function is hot after this many calls and turns of its loops.
constexpr uint32_t hotHeat = 50'000;

/// No two bodies share one.
constexpr uint64_t codeGranule = 64;

/// How to unwind a body.
struct Frame {
  uint32_t description; ///< The address of its FDE, or zero.
  uint32_t start;
};

/// `struct jit_code_entry`, of "JIT Interface" in GDB's manual.
struct DebugEntry {
  uint64_t next;
  uint64_t previous;
  uint64_t object;
  uint64_t size;
};

/// What a mailbox holds, and so whose turn it is.
enum class Mail : uint32_t { // NOLINT(performance-enum-size): a futex has 32 bits.
  Empty,
  Filling,
  // From the program.
  WantsBody, ///< `value` is a stub.
  IsHot,     ///< `value` is a stub. Nobody waits, so the compiler empties the mailbox.
  Crashed,   ///< `value` is a signal. The text is `address:u64 note NUL` for each frame, then zero.
  Found,     ///< `value` is the address that `Find` asked for, or zero.
  // From the compiler.
  Find,  ///< The text names a symbol of the libraries.
  Done,  ///< `value` is a new DebugEntry, or zero. After `Crashed` the text is the report.
  Fatal, ///< The text says why the program cannot go on.
};

struct Mailbox {
  Mail mail;
  uint32_t padding;
  uint64_t value;
};

constexpr unsigned mailboxCount = 64;
constexpr unsigned textSize = 32768;

struct Desk {
  uint32_t bell; ///< Counts the requests.
  uint32_t padding;
  uint64_t resolver;
  uint64_t firstDebugEntry;
  Mailbox mailboxes[mailboxCount];
  char texts[mailboxCount][textSize];
};
static_assert(sizeof(Desk) <= area::desk.size());

// Files beside the image.
//
// Each process that starts from the image makes a board, takes an exclusive flock on the open file
// that it maps, and sends another open file for it, with one byte, to the stream socket. The lock
// ends when the last fork has. Unless the process can unlink the mark, it then waits for one byte.
// A connection that closes with nothing sent only asks whether anybody is there.
constexpr const char* socketName = ".socket";
constexpr const char* currentMarkName = ".current";

/// In the sandbox, socket(AF_UNIX) fails with EACCES. There a process connects by making a stream
/// socketpair and sending one end, with one byte, to this descriptor, which it leaves open.
constexpr int doorDescriptor = 200;

/// The exit status of a program that cairn could not serve.
constexpr int unservedStatus = 125;

} // namespace cairn::runtime
