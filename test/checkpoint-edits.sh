#!/usr/bin/env bash
# Edits after the includes resume, however they are saved. Edits before them do not.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put once.h '#pragma once' '#warning from a header' 'inline int once() { return 1; }'
head=('#include <utility>' '#include "once.h"')
put a.cc "${head[@]}" 'int f() { return once(); }'
cxx=(clang++-22 -Wall -g -MD -c a.cc -o a.o)
restarts none_yet "${cxx[@]}"

put a.cc "${head[@]}" 'int f() { int idle; return 2; }'
resumes "${cxx[@]}"
contains "$(cairn explain a.o)" 'resumed from a checkpoint: a.cc, after line 2'
{ printf '%s\n' "${head[@]}" && seq -f 'int grown%g;' 2000; } >a.cc
resumes "${cxx[@]}"
put a.cc "${head[@]}"
resumes "${cxx[@]}"
printf '%s\n%s\nint no_final_newline;' "${head[@]}" >a.cc
resumes "${cxx[@]}"

put new "${head[@]}" '#include "./once.h"' '#include <cstdio>' 'int renamed;'
mv new a.cc
cp once.h new
mv new once.h
resumes "${cxx[@]}"

put a.cc "${head[@]}" 'int typo = ;'
rejected "${cxx[@]}"
equal "$(logged .checkpoint)" resumed
put a.cc "${head[@]}" '#include "missing.h"'
rejected "${cxx[@]}"
put a.cc "${head[@]}" 'int typo = 0;'
MAKEFLAGS=-j3 LANG=de_DE.UTF-8 OTHER=1 resumes "${cxx[@]}"

{ printf '%s\n' "${head[@]}" && seq -f 'int outgrown%g;' 20000; } >a.cc
restarts input_changed "${cxx[@]}"
put a.cc '// A new first line.' "${head[@]}" 'int moved;'
restarts edited_before "${cxx[@]}"
printf '\xef\xbb\xbf%s\r\n%s\r\nint crlf = 1;\r\n' "${head[@]}" >a.cc
restarts edited_before "${cxx[@]}"
sed -i 's/crlf = 1/crlf = 22/' a.cc
resumes "${cxx[@]}"

# The first compile of a file may be the one with the typo.
put b.c '#include <stdio.h>' 'int f(void) { return 1 }'
rejected clang-22 -c b.c
put b.c '#include <stdio.h>' 'int f(void) { return 1; }'
resumes clang-22 -c b.c

# A resumed compile's result is stored after it returns, whatever happens to the source next.
for n in {2..9}; do
  put b.c '#include <stdio.h>' "int f(void) { return $n; }"
  cairn clang-22 -c b.c
done
for n in {9..2}; do
  put b.c '#include <stdio.h>' "int f(void) { return $n; }"
  hit clang-22 -c b.c
done
