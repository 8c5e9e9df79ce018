#!/usr/bin/env bash
# The files that an assembler reads by itself are inputs too.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put n.h '#define N 1'
put a.S '#include "n.h"' '.byte N' '.incbin "blob.bin"' '.include "more.s"'
put b.c '__asm__(".incbin \"blob.bin\"");'
mkdir first unused
for cc in gcc clang-14 clang-22; do
  rm -f first/*
  put data/blob.bin one
  put data/more.s nop
  build=("$cc" -Ifirst -Idata -c a.S)
  cached "${build[@]}"
  hit "${build[@]}" -Iunused
  put data/blob.bin two
  cached "${build[@]}"
  put data/more.s ret
  cached "${build[@]}"
  put added/more.s int3
  miss "$cc" -Iadded "${build[@]:1}"
  put first/blob.bin three
  cached "${build[@]}"
done

cached gcc -Idata -c b.c
put data/blob.bin four
cached gcc -Idata -c b.c
put c.s nop
cached gcc -g -c c.s
cached clang-22 -g -c c.s
