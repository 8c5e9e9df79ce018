/* Operations on the bits of a number. */
#ifndef CALC_BITS_H
#define CALC_BITS_H

#include "calc/config.h"

#include <stdint.h>

static inline uint64_t calc_rotate(uint64_t value, unsigned char count) {
#ifdef __x86_64__
  __asm__("rolq %1, %0" : "+r"(value) : "c"(count) : "cc");
  return value;
#else
  return value << (count & 63) | value >> (-count & 63);
#endif
}

CALC_API int calc_count_ones(uint64_t value);
CALC_API uint64_t calc_mix(uint64_t value);

#endif
