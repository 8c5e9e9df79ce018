#!/usr/bin/env bash
# GCC's results and links reach another checkout where its path cannot show in them.
# shellcheck source=test/checkouts.sh
. "$(dirname "$0")/checkouts.sh"

both include/a.h '#include <assert.h>' 'int f(int ignored);'
both src/a.c '#include "a.h"' 'int f(int ignored) { assert(f); return 0; }' 'int main(void) { return f(1); }'
cc=(gcc -IROOT/include -MD -MP -c ROOT/src/a.c -o a.o)
shared "${cc[@]}" -DNDEBUG -O2 -Wextra
shared gcc -I../include -c ../src/a.c
tied code "${cc[@]}" -O2 -w
tied debug_info "${cc[@]}" -DNDEBUG -g
shared clang-14 "${cc[@]:1}" -DNDEBUG
shared "${cc[@]}" -g -ffile-prefix-map=ROOT=.

for driver in 'gcc' 'clang-22 -fuse-ld=lld' 'gcc -fuse-ld=mold'; do
  read -ra link <<<"$driver"
  shared "${link[@]}" ROOT/build/a.o -LROOT/build -ffile-prefix-map=ROOT=. -o ROOT/build/program
  "$SECOND/build/program"
done

# Without a name of its own, a library is known by the path that it was linked under.
shared gcc -shared a.o -o liba.so
tied output gcc ROOT/build/liba.so -o program

both src/data.txt 'some data'
tied output gcc -r -nostdlib -Wl,-b,binary ROOT/src/data.txt -o data.o
both src/exports '{ global: f; local: *; };'
shared gcc -shared a.o -Wl,--version-script=ROOT/src/exports -o libb.so
both build/more.rsp "-L$FIRST/build"
tied text gcc -Wl,@more.rsp -la -o program

# lld escapes the space in this checkout's path.
at "$SECOND" miss gcc -fuse-ld=lld ROOT/build/a.o -Wl,--dependency-file=program.d
at "$FIRST" miss gcc -fuse-ld=lld ROOT/build/a.o -Wl,--dependency-file=program.d
equal "$(logged .tied_by)" output
