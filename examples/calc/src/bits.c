#include "calc/bits.h"

#include <limits.h>

_Static_assert(CHAR_BIT == 8, "a byte has eight bits");

/* Draws -Wunused-function, which clang reports only at the end of the file. */
static int is_even(uint64_t value) { return value % 2 == 0; }

int calc_count_ones(uint64_t value) {
  int count = 0;
  for (; value != 0; value &= value - 1) {
    ++count;
  }
  return count;
}

uint64_t calc_mix(uint64_t value) {
  for (int round = 0; round < 3; ++round) {
    value = calc_rotate(value * 6364136223846793005u + 1, 29);
  }
  __asm__ volatile("" : "+r"(value));
  return value;
}
