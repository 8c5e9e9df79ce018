#!/usr/bin/env bash
# The clock and file times reach a result in a few ways, and none may make it stale.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'const char *stamp = __TIMESTAMP__;'
put b.c '#define GLUE(a, b) a##b' 'int size = sizeof GLUE(__TI, ME__);'
for cc in gcc clang-14; do
  bypass clock "$cc" -c a.c
  bypass clock "$cc" -c b.c
done
put c.c 'const char *when = __DATE__ " " __TIME__;'
SOURCE_DATE_EPOCH=86400 cached gcc -c c.c
SOURCE_DATE_EPOCH=999999 cached gcc -c c.c

# GCC takes two copies of a header for one file only while their times are equal.
put one.h '#pragma once' '+ 1'
cp -p one.h two.h
put d.c 'int n = 0' '#include "one.h"' '#include "two.h"' ';'
cached gcc -c d.c
cp d.o once.o
touch -d @1500000000 two.h
cached gcc -c d.c
if cmp -s d.o once.o; then fail "the time made no difference to GCC"; fi

put e.c '#pragma GCC dependency "parse.y"'
for cc in gcc clang-14; do
  touch -d @1500000000 parse.y
  cached "$cc" -c e.c
  touch -d tomorrow parse.y
  cached "$cc" -c e.c
  contains "$(<"$TOP/ours/stderr")" 'is older than'
done
