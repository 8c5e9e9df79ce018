#!/usr/bin/env bash
# Every file that an outside compiler writes comes back on a hit, put in place in the same way.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put n.h '#define N 1'
put a.c '#include <stddef.h>' '#include "n.h"' 'int sign(int x) { return x < 0 ? -N : N; }'
mkdir out
# The seed makes GCC repeat its own bytes.
for cc in gcc clang-14; do
  for flags in -MD '-MMD -MP -MF out/x.d -MT x' '-g -gsplit-dwarf' --coverage -flto -pipe \
    -fstack-usage; do
    read -ra words <<<"$flags"
    cached "$cc" -frandom-seed=1 "${words[@]}" -c a.c -o out/a.o
  done
  cached "$cc" -S a.c
  cached "$cc" -MM a.c
done

# GCC never closes the first of these dumps, and opens the second many times.
for flag in -fdump-tree-original -fdump-tree-optimized; do
  cached gcc "$flag" -c a.c
  miss gcc "$flag" -c a.c -o out/dumped.o
done

# Without one, a hit gives the earlier result.
for flag in --coverage -flto; do
  cairn gcc "$flag" -c a.c -o first.o
  mv first.o earlier.o
  cairn gcc "$flag" -c a.c -o first.o
  cmp first.o earlier.o
done

# The assembler replaces an old object, and cc1 writes through to a dependency file's other name.
cached gcc -MD -c a.c
put a.o old
put a.d old
ln a.o object.link
ln a.d depfile.link
hits=$(counter hits)
cairn gcc -MD -c a.c
equal "$(counter hits)" $((hits + 1))
equal "$(<object.link)" old
cmp a.d depfile.link

# With a seed, GCC removes counts that belong to an older object.
put out/a.gcda old
miss gcc -frandom-seed=1 --coverage -c a.c -o out/a.o
