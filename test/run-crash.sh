#!/usr/bin/env bash
# A crash prints a backtrace with source lines, and gdb sees the functions.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put inner.c <<'EOF'
#include <stdlib.h>
#include <string.h>
static int forever(int depth) { return forever(depth + 1) + 1; }
int inner(char how, int *nothing) {
  if (how == 'w') *nothing = 1;
  if (how == 'a') abort();
  if (how == 'l') return (int)strlen((char *)nothing);
  if (how == 's') return forever(0);
  return 1 / (how - 'd');
}
EOF
put outer.cc <<'EOF'
#include <pthread.h>
extern "C" int inner(char how, int* nothing);
namespace space { void* middle(void* how) {
  if (*(char*)how == 'e') throw 1;
  return (void*)(long)inner(*(char*)how, nullptr);
} }
int main(int argc, char** argv) {
  pthread_t thread;
  if (argc > 2) pthread_create(&thread, nullptr, space::middle, argv[1]), pthread_join(thread, nullptr);
  space::middle(argv[1]);
}
EOF
build_native -w outer.cc inner.c

# crashes PATTERN ARGUMENT...: as the native build does, with a report that matches.
crashes() {
  observe plain "$TOP/native" "${@:2}" 2>/dev/null
  for _ in cold warm; do
    observe ours timeout 60 "$CAIRN" run -w outer.cc inner.c -- "${@:2}" 2>/dev/null
    equal "$(<"$TOP/ours/status")" "$(<"$TOP/plain/status")"
    [[ $(<"$TOP/ours/stderr") =~ $1 ]] || fail "no '$1' in: $(<"$TOP/ours/stderr")"
  done
}
callers='.*space::middle.*outer.cc:5.*main.*outer.cc:10'
crashes "inner.*inner.c:5$callers" write
crashes "inner.*inner.c:6$callers" abort
crashes "inner.*inner.c:7$callers" library
crashes "inner.*inner.c:9$callers" divide
crashes 'forever.*inner.c:3' stack
crashes 'terminate called.*outer.cc:4.*outer.cc:10' exception
crashes 'inner.c:5.*outer.cc:5' write in-a-thread

# The lines are today's, although the code has not changed.
sed -i '1i\\n' inner.c
crashes "inner.*inner.c:7$callers" write

in_gdb() { timeout 60 gdb -nx --batch -ex 'set breakpoint pending on' "$@" 2>&1 </dev/null; }
seen=$(in_gdb -ex 'break inner' -ex run -ex 'print how' -ex continue -ex bt \
  --args "$CAIRN" run -w -g outer.cc inner.c -- write)
pattern="Breakpoint 1.*inner.*= 119 'w'.*SIGSEGV.*#0 .*inner.c:7.*#1 .*space::middle.*outer.cc:5.*#2 .*main"
[[ $seen =~ $pattern ]] || fail "gdb saw: $seen"

# A debugger that attaches later sees functions that were compiled on their first call.
put waiting.c '#include <stdio.h>' '#include <sys/prctl.h>' '#include <unistd.h>' \
  'static void waiter(int mark) { dprintf(1, "%d\n", getpid()); getchar(); }' \
  'int main(void) { prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY); waiter(77); }'
for _ in cold warm; do
  converse -g waiting.c
  listen
  seen=$(in_gdb -p "$line" -ex bt)
  pattern='waiter \(mark=77\) at [^ ]*waiting.c:4.*main .*waiting.c:5'
  [[ $seen =~ $pattern ]] || fail "gdb saw: $seen"
  hang_up TERM
done
