#!/usr/bin/env bash
# After an edit between runs, a program is that of a fresh native build, and stays so.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

# A member of an archive goes when nothing needs it, with its constructor.
put m.c '#include <stdio.h>' 'int a(void); int main(void) { printf("%d\n", a()); }'
put a.c 'int b(void); int a(void) { return b(); }'
put b.c '#include <stdio.h>' 'int b(void) { return 2; }' \
  '__attribute__((constructor)) static void start(void) { puts("b"); }'
for name in m a b; do cairn clang-22 -c "$name.c"; done
ar rc liba.a a.o b.o
cairn clang-22 m.o liba.a -o app
runs_like ./app ./app
put a.c 'int a(void) { return 1; }'
build_native m.c a.c
runs_like "$TOP/native" ./app
runs_like "$TOP/native" ./app

# One file counts on another's instance of a template.
put has.cc 'template <class T> T f(T) { return 1; }' 'int use() { return f(0); }'
put wants.cc '#include <cstdio>' 'template <class T> T f(T);' 'int main() { std::printf("%d\n", f(0)); }'
as_native has.cc wants.cc
sed -i 's/return f(0)/return 0/' has.cc
fails_with 'undefined symbol' has.cc wants.cc

# New variables of any size.
put big.c '#include <stdio.h>' 'int main(int argc, char **argv) { printf("%d\n", argc); }'
as_native big.c
sed -i 's/printf.*;/static int t[3000000], u = 5; t[argc] = ++u; printf("%d\\n", t[1]);/' big.c
as_native big.c

# The code generator makes a call of this.
put round.c '#include <math.h>' '#include <stdio.h>' \
  'int main(int argc, char **argv) { printf("%g\n", floor(argc * 2.5)); }'
fails_with 'undefined symbol: floor' round.c
as_native round.c -lm
