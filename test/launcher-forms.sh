#!/usr/bin/env bash
# cairn works as a prefix, in CC, as a CMake launcher and as a link named like the compiler.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int f(void) { return 1; }'
clang-22 -c a.c -o clang.o
gcc -c a.c -o gcc.o

make -s CC="$CAIRN clang-22" a.o
rm a.o
make -s CC="$CAIRN clang-22" a.o
cmp a.o clang.o
equal "$(counter misses) $(counter hits)" '1 1'

cairn stats --zero >/dev/null
mkdir links
ln -s "$CAIRN" links/clang-22
ln -s "$CAIRN" links/gcc
for _ in 1 2; do
  PATH=$PWD/links:$PATH gcc -c a.c -o a.o
  cmp a.o gcc.o
  links/clang-22 -O0 -c a.c -o a.o
  cmp a.o clang.o
done
PATH=$PWD/links:$PATH cairn gcc -c a.c -o a.o
equal "$(counter misses) $(counter hits) $(counter bypasses)" '2 3 0'
equal "$(PATH=$PWD/links:$PATH gcc --version)" "$(gcc --version)"

put CMakeLists.txt 'cmake_minimum_required(VERSION 3.25)' 'project(p C)' 'add_library(p a.c)'
cmake -S . -B build -G Ninja -DCMAKE_C_COMPILER=clang-22 -DCMAKE_C_COMPILER_LAUNCHER="$CAIRN" >/dev/null
cairn stats --zero >/dev/null
cmake --build build >/dev/null
cmake --build build --clean-first >/dev/null
equal "$(counter misses) $(counter hits) $(counter bypasses)" '1 1 0'

cairn "$CAIRN" clang-22 -c -o a.o a.c
equal "$(counter hits)" 2
