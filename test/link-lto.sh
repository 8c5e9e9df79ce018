#!/usr/bin/env bash
# Links that compile: LLVM's and GCC's LTO, with their plugins, helpers and temporaries.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put main.c 'int value(void);' 'int main(void) { return value(); }'
put value.c 'int value(void) { return 7; }'

for kind in full thin; do
  clang-22 -O2 "-flto=$kind" -c main.c value.c
  for linker in bfd lld mold; do
    cached clang-22 -O2 "-flto=$kind" "-fuse-ld=$linker" main.o value.o -o program
  done
done
clang-22 -O1 -flto=thin -Dvalue=value -g -c value.c
miss clang-22 -O2 -flto=thin -fuse-ld=lld main.o value.o -o program

gcc -O2 -flto -c main.c value.c
gcc-ar rc libvalue.a value.o
for linker in bfd mold; do
  cached gcc -O2 -flto "-fuse-ld=$linker" main.o libvalue.a -o program
  # In parallel, through make.
  cached gcc -flto=2 -flto-partition=1to1 -fno-inline "-fuse-ld=$linker" main.o value.o -o program
done
