// The program's side of the mailboxes.
#include "runtime/resident.h"

#include <dlfcn.h>
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

namespace cairn::runtime {
namespace {

/// `struct jit_descriptor`, of "JIT Interface" in GDB's manual.
struct DebugList {
  uint32_t version = 1;
  uint32_t action = 0;
  uint64_t relevantEntry = 0;
  uint64_t firstEntry = 0;
};
constexpr uint32_t registerAction = 1;

// Debuggers find local symbols too, and the program may define these names itself.
[[gnu::used]] DebugList debugList asm("__jit_debug_descriptor");
[[gnu::noinline]] void tellDebugger() asm("__jit_debug_register_code");
void tellDebugger() { asm volatile("" ::: "memory"); }

uint32_t* stateOf(unsigned number) {
  return reinterpret_cast<uint32_t*>(&desk().mailboxes[number].mail);
}

bool turn(unsigned number, Mail from, Mail to) {
  auto expected = static_cast<uint32_t>(from);
  return __atomic_compare_exchange_n(stateOf(number), &expected, static_cast<uint32_t>(to), false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_RELAXED);
}

void post(unsigned number, Mail mail, uint64_t value) {
  desk().mailboxes[number].value = value;
  __atomic_store_n(stateOf(number), static_cast<uint32_t>(mail), __ATOMIC_RELEASE);
  __atomic_add_fetch(&desk().bell, 1, __ATOMIC_SEQ_CST);
  rawCall(SYS_futex, word(&desk().bell), FUTEX_WAKE, 1);
}

/// Sleeps while the mailbox holds `mail`, but no longer than this.
void await(unsigned number, Mail mail, timespec patience) {
  if (rawCall(SYS_futex, word(stateOf(number)), FUTEX_WAIT, static_cast<long>(mail),
              word(&patience)) == -ETIMEDOUT &&
      !isServed())
    giveUp("its compiler has gone");
}

uint64_t findInLibraries(const char* name) {
  const int saved = errno;
  void* const address = ::dlsym(RTLD_DEFAULT, name);
  if (address == nullptr)
    ::dlerror();
  errno = saved;
  return word(address);
}

} // namespace

void print(const char* text) {
  long size = 0;
  while (text[size] != '\0')
    ++size;
  rawCall(SYS_write, STDERR_FILENO, word(text), size);
}

void giveUp(const char* cause) {
  print("cairn: the program cannot go on: ");
  print(cause);
  print("\n");
  rawCall(SYS_exit_group, unservedStatus);
  __builtin_trap();
}

unsigned takeMailbox() {
  for (;;) {
    // Whoever has not come for an answer may have been killed, or interrupted by this very call.
    for (const Mail idle : (Mail[]){Mail::Empty, Mail::Done})
      for (unsigned number = 0; number < mailboxCount; ++number)
        if (turn(number, idle, Mail::Filling))
          return number;
    await(0, desk().mailboxes[0].mail, {.tv_nsec = 10'000'000});
  }
}

bool request(unsigned number, Mail mail, uint64_t value) {
  post(number, mail, value);
  for (;;) {
    const auto now = static_cast<Mail>(__atomic_load_n(stateOf(number), __ATOMIC_ACQUIRE));
    if (now == Mail::Fatal)
      giveUp(desk().texts[number]);
    if (now == Mail::Find) {
      if (turn(number, now, Mail::Filling))
        post(number, Mail::Found, findInLibraries(desk().texts[number]));
    } else if (now == mail || now == Mail::Found) {
      await(number, now, {.tv_sec = 1});
    } else {
      return now == Mail::Done;
    }
  }
}

void emptyMailbox(unsigned number) { turn(number, Mail::Done, Mail::Empty); }

void cairnResolve(uint64_t stub) {
  const unsigned number = takeMailbox();
  if (!request(number, Mail::WantsBody, stub))
    return;
  const uint64_t entry = desk().mailboxes[number].value;
  emptyMailbox(number);
  if (area::debug.contains(entry)) {
    debugList = {1, registerAction, entry, desk().firstDebugEntry};
    tellDebugger();
  }
}

/// Unoptimised code calls this on entry and in each loop, while its `heat` is below `hotHeat`.
extern "C" void cairnWarm(uint32_t* heat, uint64_t stub) {
  const uint32_t next = __atomic_load_n(heat, __ATOMIC_RELAXED) + 1;
  __atomic_store_n(heat, next, __ATOMIC_RELAXED);
  if (next == hotHeat)
    post(takeMailbox(), Mail::IsHot, stub);
}

} // namespace cairn::runtime
