#!/usr/bin/env bash
# The assembler is a part of the compiler: another one is a miss, and one that cannot be believed
# is not stored.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int n;'
mkdir bin
real=$(type -P as)
for compiler in gcc 'clang-22 -fno-integrated-as'; do
  read -ra cc <<<"$compiler"
  rm -f bin/as
  PATH=$PWD/bin:$PATH cached "${cc[@]}" -c a.c
  cp "$real" bin/as
  PATH=$PWD/bin:$PATH cached "${cc[@]}" -c a.c
  echo patched >>bin/as
  PATH=$PWD/bin:$PATH cached "${cc[@]}" -c a.c
  hit "${cc[@]}" -c a.c

  put bin/as '#!/bin/sh' "exec $real --defsym extra=1 \"\$@\""
  PATH=$PWD/bin:$PATH bypass unknown_compiler "${cc[@]}" -c a.c
done

put "$TOP/static.c" '#include <stdio.h>' 'int main(void) { return fputs("static\n", stderr) < 0; }'
gcc -static "$TOP/static.c" -o bin/as
PATH=$PWD/bin:$PATH bypass unknown_compiler gcc -c a.c
