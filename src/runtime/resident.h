// The resident is the code that cairn links into a program. It needs only libc and the unwinder.
// Its requests use neither: they are made before libc has started, and from signal handlers.
#pragma once

#include "runtime/board.h"

namespace cairn::runtime {

// In the file for the architecture.

/// Gives a negated errno on failure, and leaves the real one alone.
long rawCall(long number, long a = 0, long b = 0, long c = 0, long d = 0, long e = 0, long f = 0);
/// Reached from a stub. Keeps the arguments, calls `cairnResolve`, and goes back to the stub.
extern "C" void cairnResolver();

extern "C" void cairnResolve(uint64_t stub);

template <class T> T* at(uint64_t address) {
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}
template <class T> long word(T* pointer) { return reinterpret_cast<long>(pointer); }

inline Desk& desk() { return *at<Desk>(area::desk.start); }

/// Makes the board and hands it to the compiler.
void attach();
bool isServed();
bool isFork();

/// Takes an empty mailbox, and gives its number.
unsigned takeMailbox();
/// Posts a request and waits until it is done. The caller then empties the mailbox. False if it has
/// been done, and somebody else has taken the mailbox already.
bool request(unsigned number, Mail mail, uint64_t value);
void emptyMailbox(unsigned number);

void watchForCrashes();

void print(const char* text);
[[noreturn]] void giveUp(const char* cause);

} // namespace cairn::runtime
