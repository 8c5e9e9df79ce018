#!/usr/bin/env bash
# A command that compiles several sources gives the plain command's result, and counts as one job.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int a(void) { int unused; return 0; }'
put 'sub dir/b.c' '#include "../n.h"' 'int b(void) { int idle; return N; }'
put other/a.c 'int another;'
put wrong.c 'int wrong = ;'
put c.s nop
sources=(a.c 'sub dir/b.c')

for compiler in clang-22 clang-14 gcc; do
  put n.h '#define N 1'
  cached $compiler -O2 -g -Wall -MMD -MP -c "${sources[@]}"
  contains "$(<"$TOP/ours/stderr")" idle
  hit $compiler -O2 -g -Wall -MMD -MP -c a.c
  put n.h '#define N 2'
  cached $compiler -O2 -g -Wall -MMD -MP -c "${sources[@]}"
  cached $compiler a.c -DM=1 other/a.c -S -O1
  RUN=(on_terminal)
  cached $compiler -Wall -c "${sources[@]}"
  RUN=()

  # What the steps might do in another way is the plain command's to do.
  for other in wrong.c missing.c c.s a.o -oboth.o -xc++ -MFboth.d -frecord-gcc-switches -Wl,-s; do
    rm -f b.o
    same $compiler -Wall -c a.c $other 'sub dir/b.c'
    [[ $compiler$other == gcc-Wl,-s ]] || equal "$(logged .reason)" several_sources
  done
done
bypass several_sources clang++-22 -c "${sources[@]}"
bypass several_sources gcc a.c -aux-info other/a.c -c

cairn stats --zero >/dev/null
CAIRN_VERIFY=1 hit gcc -O2 -g -Wall -MMD -MP -c "${sources[@]}"
equal "$(counter hits) $(counter misses) $(counter bypasses)" '1 0 0'
