#!/usr/bin/env bash
# Programs and flags that get in the way of stubs, mailboxes and the optimiser.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put own.c <<'EOF'
#include <stdio.h>
#include <unistd.h>
size_t strlen(const char *text) { size_t n = 0; while (text[n]) ++n; return n; }
int main(int argc, char **argv) {
  size_t (*volatile measure)(const char *) = strlen, total = 0;
  for (int turn = 0; turn < 40000; ++turn) total += measure("four");
  usleep(200000);
  printf("%zu\n", total + measure("four"));
}
EOF
as_native own.c
as_native -O2 own.c

put throw.cc '#include <cstdio>' 'void f() { throw 1; }' \
  'int main() { try { f(); } catch (int) { std::puts("caught"); } }'
as_native throw.cc -Wl,--exclude-libs,ALL

# Forks are killed while they wait for functions.
{
  printf '#include <%s.h>\n' signal stdio sys/wait unistd
  for index in $(seq 600); do echo "static int f$index(void) { return $index; }"; done
  echo "static int (*const table[])(void) = {$(seq -s , -f f%g 600)};"
  cat <<'EOF'
int main(void) {
  for (int turn = 0; turn < 150; ++turn) {
    pid_t child = fork();
    if (child == 0) for (int index = 0;; ++index) table[index % 599]();
    usleep(500);
    kill(child, SIGKILL);
    wait(NULL);
  }
  printf("%d\n", table[599]());
}
EOF
} >killed.c
as_native killed.c

put .current.c '#include <stdio.h>' 'int main(void) { puts("dot"); return 3; }'
as_native .current.c
put child.c '#include <signal.h>' 'int main(void) { return signal(SIGCHLD, SIG_DFL) != SIG_IGN; }'
env --ignore-signal=CHLD "$CAIRN" run child.c

mkdir old new
for name in old new; do
  echo "const char *which = \"$name\";" | clang-22 -shared -xc - -o "$name/libwhich.so"
done
put which.c '#include <stdio.h>' 'extern const char *which; int main(void) { puts(which); }'
LD_LIBRARY_PATH=$PWD/new as_native which.c -Lold -lwhich "-Wl,-rpath,$PWD/old"

(
  ulimit -f 100000
  fails_with 'ulimit -f' child.c
)
