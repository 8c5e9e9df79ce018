#!/usr/bin/env bash
# The flags of real builds are cached by the embedded clang, with every side output.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put 'my inc/n.h' '#define N 1'
put a.c '#include <stddef.h>' '#include "n.h"' 'int f(int *p) { int idle; return *p < 0 ? -N : N; }'
put a.cc '#include <utility>' '#include "n.h"' 'auto f(int *p) { return std::pair(*p, N); }'
put ignore.txt 'fun:f'
put list.prof 'f:100:10' ' 0: 10'
printf '%s\r\n' '-DA="a b" @inner.rsp' >outer.rsp
put inner.rsp -O1
mkdir out

number=0
while read -ra flags; do
  number=$((number + 1))
  for source in a.c a.cc; do
    cached clang-22 -Wall -DNUMBER=$number '-Imy inc' "${flags[@]}" "$source" -o out/a.o
  done
done <<'END'
-c -O2 -g
-c @outer.rsp
-c -MD
-c -MMD -MP -MF out/deps -MT one -MQ two$
-c -MD -MV
-c -Wp,-MD,out/kernel.d
-c -MJ out/entry.json
-c -g -gsplit-dwarf
-c --coverage
-c -fprofile-instr-generate -fcoverage-mapping
-c -O2 -g -fprofile-sample-use=list.prof
-c --serialize-diagnostics out/a.dia
-c -fstack-usage
-c -O2 -fsave-optimization-record
-c -fcolor-diagnostics
-c -O2 -flto
-c -O2 -g -flto=thin
-c -fsanitize=address,undefined -fsanitize-ignorelist=ignore.txt
-c -O2 -march=native
-c -O2 -mllvm -inline-threshold=10
-c -fno-temp-file
-S -O1
-S -emit-llvm
END
for target in aarch64-linux-gnu riscv64-unknown-elf wasm32 arm64-apple-macos13 x86_64-w64-mingw32 bpf; do
  cached clang-22 --target=$target -ffreestanding -O2 -g '-Imy inc' -c a.c -o out/a.o
done
equal "$(counter no_checkpoint_reasons.outside_compiler) $(counter bypasses)" '0 0'

put a.S '#include "n.h"' '.data' '.long N'
cached clang-22 '-Imy inc' -MD -c a.S -o out/a.o
cached clang-22 '-Imy inc' -M a.c
cached clang-22 '-Imy inc' -MM -MF out/only.d a.c
cached clang-22 -MM -MG a.c

# Clang reads these past its own file system.
put seeded.c 'struct S { char a; short b; int c; long d; } __attribute__((randomize_layout));' \
  'struct S s = {.a = 1, .b = 2, .c = 3, .d = 4};'
for seed in one two; do
  put seed.txt $seed
  cached clang-22 -frandomize-layout-seed-file=seed.txt -c seeded.c
done
