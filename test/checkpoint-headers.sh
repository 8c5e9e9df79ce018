#!/usr/bin/env bash
# From a header's second edit on, its includers resume inside it. So does a long file, near the edit.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

header() { put inc/hot.h "$1" '#pragma once' '#include <vector>' "inline int hot() { return $2; }"; }
header '// one' 1
put inc/outer.h '#pragma once' '#include <string>' '#include "hot.h"' 'inline int outer() { return hot(); }'
put a.cc '#include "outer.h"' '#include "hot.h"' 'int f() { return outer(); }'
cxx=(clang++-22 -g -MD -Iinc -c a.cc -o a.o)
miss "${cxx[@]}"
header '// one' 2
restarts input_changed "${cxx[@]}"

header '// one' 333
resumes "${cxx[@]}"
contains "$(cairn explain a.o)" 'inc/hot.h, after line 3'
header '// two' 333
resumes "${cxx[@]}"
contains "$(cairn explain a.o)" 'inc/hot.h, after line 0'

# Every file that is open at the checkpoint may change at once.
header '// two' 4
echo 'inline int more() { return 5; }' >>inc/outer.h
echo 'int g() { return more(); }' >>a.cc
resumes "${cxx[@]}"
header '// two' oops
rejected "${cxx[@]}"
header '// two' 6
resumes "${cxx[@]}"

long() { { echo '#include <stddef.h>' && seq -f $'int f%g(void) {\n  return 0;\n}' 6000 && echo "int last = $1;"; } >long.c; }
for value in 1 2 3; do
  long $value
  miss clang-22 -g -c long.c
done
contains "$(cairn explain long.o)" 'long.c, after line 18000'
