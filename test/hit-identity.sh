#!/usr/bin/env bash
# Two names of one file are not the same as two copies, and a dangling link may come to life.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put one/once.h '#pragma once' 'struct Once { int n; };'
mkdir two near
ln -s ../one/once.h two/once.h
put a.c '#include "one/once.h"' '#include "two/once.h"' 'struct Once once;'
settle
cached clang-22 -c a.c -o a.o
cp --remove-destination one/once.h two/once.h
rejected clang-22 -c a.c -o a.o

put far/m.h '#define M 1'
put far/n.h '#define N 1'
put b.c '#include <m.h>' '#include <n.h>' 'int n = M + N;'
ln -s ../later/n.h near/n.h
settle
cached clang-22 -Inear -Ifar -c b.c -o b.o
put later/n.h '#define N 2'
cached clang-22 -Inear -Ifar -c b.c -o b.o

# Clang warns when a header's real name differs in letter case.
put lower.h 'int lower;'
ln -s lower.h Lower.h
put c.c '#include "Lower.h"'
cached clang-22 -c c.c -o c.o
cp --remove-destination lower.h Lower.h
cached clang-22 -c c.c -o c.o

# So it does when an equal file takes a header's place, under a name in other letter case.
put plain.h 'int plain;'
put plain.c '#include "plain.h"'
settle
cached clang-22 -c plain.c
mv plain.h Plain.h
ln -s Plain.h plain.h
cached clang-22 -c plain.c
contains "$(<"$TOP/ours/stderr")" -Wnonportable-include-path
