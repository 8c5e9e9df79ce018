#!/usr/bin/env bash
# A resumed compile gives clang's bytes under the flags that look at source locations.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.h '#pragma once' '#define TWICE(x) ((x) + (x))' \
  'inline int nop() { __asm__("nop\n nop"); return TWICE(1); }'
number=0
edit() {
  number=$((number + 1))
  put a.cc '#include <utility>' '#include "a.h"' "// $(printf "%0${number}d" 0)" \
    "int f(int x) { __asm__(\"nop\"); return x ? TWICE($number) : nop() + __LINE__; }"
}
while read -ra flags; do
  edit
  miss clang++-22 "${flags[@]}" a.cc -o "$PWD/a.o"
  edit
  resumes clang++-22 "${flags[@]}" a.cc -o "$PWD/a.o"
done <<'END'
-c -O2 -g
-c -g3 -fdebug-macro
-c -gdwarf-4
-c -g -gsplit-dwarf
-c -g -std=c++20
-c -g -ffile-prefix-map=/tmp=/elsewhere
-c -O2 -g -flto
-c -O1 -flto=thin
-S -g -emit-llvm
-S -O1 -g
-c -g -fsanitize=address,undefined
-c --coverage
-c -fprofile-instr-generate -fcoverage-mapping
-c -O2 -Rpass=inline -Wall --serialize-diagnostics a.dia
END

for flag in -fopenmp -Xclang=-fembed-bitcode=all -gembed-source -Wunused-macros -fdiagnostics-format=sarif; do
  edit
  restarts unsupported clang++-22 -g $flag -c a.cc
done

# Turned on by a pragma, the warnings come in an order that reserved locations would change.
put unused.c '#include <stddef.h>' '#pragma clang diagnostic warning "-Wunused-macros"' \
  "$(seq -f '#define UNUSED%g' 40)"
restarts unsupported clang-22 -c unused.c
