#!/usr/bin/env bash
# A compile by an outside compiler hits when repeated, and after changes that cannot matter.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put inc/n.h '#define N 1'
put a.c '#include <stdio.h>' '#include "n.h"' 'int f(void) { int idle; return N; }'
put unused/README ''
mkdir unused/{src,include,lib} "$TOP/temporaries"
for compiler in gcc g++ clang-14 'clang-22 -fno-integrated-as'; do
  read -ra cc <<<"$compiler -Wall -O2 -g"
  cached "${cc[@]}" -Iinc -c a.c -o a.o
  touch a.c inc/n.h
  hit "${cc[@]}" -Iinc -c a.c -o a.o
  hit "${cc[@]}" -Iunused -Iinc -Inone -c a.c -o a.o
  hit "${cc[@]}" -Iinc -c a.c -o other.o
  TMPDIR=$TOP/temporaries PATH=$PWD/unused:$PATH hit "${cc[@]}" -Iinc -c a.c -o a.o
done
equal "$(counter misses) $(counter hits) $(counter bypasses)" '4 20 0'

put one.rsp '-Iinc -c a.c'
miss gcc @one.rsp
mv one.rsp two.rsp
hit gcc @two.rsp
