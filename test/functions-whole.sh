#!/usr/bin/env bash
# What cannot be cut soundly is compiled whole, to the compiler's own bytes, and the reason counted.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

whole() {
  local before
  before=$(counter "no_fragment_reasons.$1")
  miss "${@:2}" -c -o a.o
  equal "$(logged .fragments)" "$1"
  equal "$(counter "no_fragment_reasons.$1")" $((before + 1))
  contains "$(cairn explain a.o)" 'compiled whole, as'
}

put a.c 'static int twice(int x) { return 2 * x; }' 'int f(int x) { return twice(x); }'
whole unoptimized clang-22 -O0 a.c
whole outside_compiler gcc -O2 a.c
whole not_an_object clang-22 -O2 -flto=thin a.c
whole other_target clang-22 -O2 --target=aarch64-linux-gnu a.c
whole other_target clang-22 -O2 -m32 a.c
whole instrumentation clang-22 -O2 -fsanitize=address a.c
whole instrumentation clang-22 -O2 -fprofile-generate a.c
whole backend_flag clang-22 -O2 -Rpass=inline a.c
whole backend_flag clang-22 -O2 -mllvm -inline-threshold=5 a.c
whole debug_format clang-22 -O2 -g -gsplit-dwarf a.c
whole debug_format clang-22 -O2 -gdwarf-3 a.c
whole debug_format clang-22 -O2 -g -gpubnames a.c

put b.c '__asm__(".set BONUS, 3");' 'int f(void) { return 1; }'
whole assembly clang-22 -O2 b.c
for blob in one two; do
  put blob.bin $blob
  put b.c 'void f(void) { __asm__(".pushsection .rodata; data: .INCBIN \"blob.bin\"; .popsection"); }'
  whole assembly clang-22 -O2 b.c
done
put b.c 'void f(void) { __asm__("landing: nop"); }' 'void g(void) { __asm__("jmp landing"); }'
whole assembly clang-22 -O2 b.c

put b.c '__asm__(".globl outsider");' 'int f(void) { return 1; }'
assembled clang-22 -O2 b.c
contains "$(llvm-nm-22 ours.o)" 'U outsider'
