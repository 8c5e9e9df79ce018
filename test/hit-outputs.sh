#!/usr/bin/env bash
# A hit leaves files as the compiler would, whatever was in their place.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int n = 1;'
for compiler in clang-22 gcc; do
  cached $compiler -MD -c a.c -o a.o
  (umask 077 && rm a.o a.d && hit $compiler -MD -c a.c -o a.o)
  head -c 9000 /dev/zero | tee a.o >a.d
  chmod 640 a.o a.d
  hit $compiler -MD -c a.c -o a.o
  : >a.o
  chmod 600 a.o
  hit $compiler -MD -c a.c -o a.o
  rm a.o
  put target.o old
  ln -s target.o a.o
  bypass special_output $compiler -MD -c a.c -o a.o
  rm a.o
  same $compiler -MD -c a.c -o missing/a.o
done
