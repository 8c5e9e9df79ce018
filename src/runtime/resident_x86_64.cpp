#include "runtime/resident.h"

namespace cairn::runtime {

long rawCall(long number, long a, long b, long c, long d, long e, long f) {
  register long fourth asm("r10") = d;
  register long fifth asm("r8") = e;
  register long sixth asm("r9") = f;
  asm volatile("syscall"
               : "+a"(number)
               : "D"(a), "S"(b), "d"(c), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
}

// The stub is in r11. XSAVE keeps SSE, AVX and the upper halves of zmm0 to zmm15 (mask 0x46), which
// end at offset 1664. Its header, at 512, must be zero.
asm(R"(
  .text
  .globl cairnResolver
  .hidden cairnResolver
  .type cairnResolver, @function
cairnResolver:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  .irp name, rax, rdi, rsi, rdx, rcx, r8, r9, r10, r11
  push %\name
  .endr
  sub $1664, %rsp
  and $-64, %rsp
  .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
  movq $0, \offset(%rsp)
  .endr
  mov $0x46, %eax
  xor %edx, %edx
  xsave (%rsp)
  mov %r11, %rdi
  call cairnResolve
  mov $0x46, %eax
  xor %edx, %edx
  xrstor (%rsp)
  lea -72(%rbp), %rsp
  .irp name, r11, r10, r9, r8, rcx, rdx, rsi, rdi, rax
  pop %\name
  .endr
  pop %rbp
  .cfi_def_cfa %rsp, 8
  jmp *%r11
  .cfi_endproc
  .size cairnResolver, . - cairnResolver
)");

} // namespace cairn::runtime
