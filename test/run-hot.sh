#!/usr/bin/env bash
# Hot functions are optimised in the background and swapped in, and the next run starts with them.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

# __builtin_constant_p is true of an argument only once the function has been inlined.
put probe.c <<'EOF'
#include <stdio.h>
#include <time.h>
static int isKnown(int value) { return __builtin_constant_p(value); }
int offset(void);
int probe(void) {
  static long calls;
  return isKnown(3) ? offset() : ++calls < 0;
}
int main(int argc, char **argv) {
  int (*volatile call)(void) = probe;
  int first = call(), last = first;
  for (time_t end = time(NULL) + 20; argc > 1 && !last && time(NULL) < end;) last = call();
  printf("%d %d %d\n", first, last, call == probe);
}
EOF
put offset.c 'int offset(void) { return 7; }'
equal "$(cairn run probe.c offset.c)" '0 0 1'
equal "$(final functions_promoted)" 0
equal "$(cairn run probe.c offset.c -- wait)" '0 7 1'
promoted=$(final functions_promoted)
((promoted > 0)) || fail "nothing was counted as promoted"
equal "$(cairn run probe.c offset.c)" '7 7 1'
equal "$(final functions_promoted)" "$promoted"

# An optimised body does not keep a callee that has since been edited.
sed -i s/7/8/ offset.c
contains "$(cairn run probe.c offset.c -- wait)" ' 8 1'
sed -i 's/return __builtin_constant_p(value)/return value < 0/' probe.c
equal "$(cairn run probe.c offset.c)" '0 0 1'

# A -O flag is obeyed.
put busy.c '#include <stdio.h>' 'static unsigned mix(unsigned x) { return x * 31 + 7; }' \
  'int main(void) { unsigned x = 0; for (int i = 0; i < 30000000; ++i) x = mix(x); printf("%u\n", x); }'
promoted=$(final functions_promoted)
as_native -O0 busy.c
as_native -O2 busy.c
equal "$(final functions_promoted)" "$promoted"

# Functions are swapped while threads are in them. Their state, labels and handlers still work.
put swap.cc <<'EOF'
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
thread_local long perThread;
struct Guard { long& count; ~Guard() { ++count; } };
inline long ticket() { static long next; return __atomic_add_fetch(&next, 1, __ATOMIC_RELAXED); }
static void mayThrow(long turn) { Guard guard{perThread}; if (turn % 5000 == 0) throw turn; }
static long jump(long turn) {
  static void* const labels[] = {&&even, &&odd};
  goto *labels[turn & 1];
even: return turn / 2;
odd: return 3 * turn;
}
static long leap(long turn) {
  jmp_buf place;
  if (_setjmp(place)) return 1;
  if (turn % 3 == 0) _longjmp(place, 1);
  return 0;
}
static long step(long turn) {
  try { mayThrow(turn); } catch (long thrown) { return thrown; }
  return jump(turn) + leap(turn) + (ticket() < 0);
}
static void* work(void*) {
  long total = 0;
  for (long turn = 0; turn < 4000000; ++turn) total += step(turn);
  return (void*)(total + perThread);
}
int main() {
  pthread_t threads[2];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, work, nullptr);
  for (pthread_t thread : threads) { void* total; pthread_join(thread, &total); printf("%ld\n", (long)total); }
  printf("%ld\n", ticket());
}
EOF
as_native swap.cc
(($(final functions_promoted) > promoted)) || fail "nothing of swap.cc was promoted"
runs_like "$TOP/native" swap.cc
