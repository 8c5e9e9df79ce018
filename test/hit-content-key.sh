#!/usr/bin/env bash
# A folder or a name that looks unused, but is not, does not hit by the content key.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put root/inc/h.h '#define V 1'
put z/h.h '#define V 2'
put a.c '#include <h.h>' 'int v = V;'
for compiler in clang-22 gcc; do
  cached $compiler --sysroot=root -Iz -c a.c
  miss $compiler --sysroot=root -I =/inc -Iz -c a.c
  miss $compiler --sysroot=root --include-directory==/inc -Iz -c a.c
  same $compiler --sysroot=root -Iz -I - -c a.c
  cached $compiler -Iz -c a.c -o a.o
  same $compiler -Iz -c a.c -o a.o ''
  same $compiler -Ia.c/folder -Iz -c a.c -o a.o
done
# Only the compiler may decide to write over an input.
same gcc -Iz -c a.c -o a.c

# GCC drops a last -iquote that equals the first -I.
mkdir unused
put q/file.h 'const char *file = __FILE__;'
put b.c '#include "file.h"'
cached gcc -iquote "$PWD/q" -Iq -c b.c
miss gcc -iquote "$PWD/q" -Iunused -Iq -c b.c

# The driver's warning quotes the name.
cached clang-22 -Iz -MF one.d -c a.c
miss clang-22 -Iz -MF two.d -c a.c

windows=(clang-14 --target=x86_64-pc-windows-msvc -g -mno-incremental-linker-compatible -Iz -c a.c)
cached "${windows[@]}"
miss "${windows[@]}" -Iunused

# Flags in a configuration file count like any others.
put native.cfg '-march=native -Wmissing-include-dirs'
cached clang-22 --config ./native.cfg -Iz -c a.c
contains "$(cairn show "$(cairn show a.o | sed -n 's/^facts: *//p')")" 'cpu:'
miss clang-22 --config ./native.cfg -Iz -Imissing -c a.c
