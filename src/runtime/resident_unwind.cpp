// Unwinding through code on the board, for exceptions and for the report of a crash.
#include "runtime/resident.h"

#include <dlfcn.h>
#include <signal.h>
#include <string.h>
#include <unwind.h>

namespace cairn::runtime {
namespace {

/// `struct dwarf_eh_bases` of libgcc.
struct Bases {
  void* text;
  void* data;
  void* function;
};
using FindDescription = const void*(void*, Bases*);

constexpr int crashSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTRAP};
constexpr unsigned maxFrames = 64;
constexpr unsigned maxNote = 240;
static_assert((maxFrames + 1) * (sizeof(uint64_t) + 2 * maxNote + 2) <= textSize);

FindDescription* findInLoadedFiles = nullptr;
/// The crash may be an overflow of the stack.
char crashStack[128 * 1024];

struct Trail {
  char* out;
  unsigned frames = 0;
  bool hasLeftHandler = false;
};

char* appendNote(char* out, const char* text) {
  return text == nullptr ? out : static_cast<char*>(::mempcpy(out, text, ::strnlen(text, maxNote)));
}

_Unwind_Reason_Code noteFrame(_Unwind_Context* context, void* argument) {
  Trail& trail = *static_cast<Trail*>(argument);
  int wasInterrupted = 0;
  uint64_t address = _Unwind_GetIPInfo(context, &wasInterrupted);
  trail.hasLeftHandler |= wasInterrupted != 0;
  if (!trail.hasLeftHandler || address == 0)
    return _URC_NO_REASON;
  address -= wasInterrupted != 0 ? 0 : 1; // Into the call.
  trail.out = static_cast<char*>(::mempcpy(trail.out, &address, sizeof address));
  if (Dl_info info; ::dladdr(at<void>(address), &info) != 0)
    trail.out = appendNote(appendNote(appendNote(trail.out, info.dli_sname), " "), info.dli_fname);
  *trail.out++ = '\0';
  return ++trail.frames < maxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void reportCrash(int signal) {
  // A fork that dies is its parent's business, as in a death test.
  if (!isFork()) {
    const unsigned number = takeMailbox();
    Trail trail{desk().texts[number]};
    ::memset(trail.out, 0, textSize);
    _Unwind_Backtrace(noteFrame, &trail);
    if (request(number, Mail::Crashed, signal))
      print(desk().texts[number]);
    emptyMailbox(number);
  }
  ::signal(signal, SIG_DFL);
  ::raise(signal);
}

} // namespace

void watchForCrashes() {
  findInLoadedFiles = reinterpret_cast<FindDescription*>(::dlsym(RTLD_NEXT, "_Unwind_Find_FDE"));
  stack_t stack{};
  if (::sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = crashStack, .ss_size = sizeof crashStack};
    ::sigaltstack(&stack, nullptr);
  }
  for (const int signal : crashSignals) {
    struct sigaction action{};
    if (::sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
      continue;
    action.sa_handler = reportCrash;
    action.sa_flags = SA_ONSTACK;
    ::sigaction(signal, &action, nullptr);
  }
}

/// Takes the place of libgcc_s's own, which it calls through its PLT. Registering frames instead
/// would take a call in each fork, under a lock.
extern "C" [[gnu::visibility("default")]] const void*
findDescription(void* address, Bases* bases) asm("_Unwind_Find_FDE");
const void* findDescription(void* address, Bases* bases) {
  if (!area::code.contains(word(address)))
    return findInLoadedFiles(address, bases);
  const Frame frame =
      at<Frame>(area::frames.start)[(word(address) - area::code.start) / codeGranule];
  *bases = {nullptr, nullptr, at<void>(frame.start)};
  return at<void>(frame.description);
}

} // namespace cairn::runtime
