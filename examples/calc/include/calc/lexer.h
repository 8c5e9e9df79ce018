/* Cuts an expression into tokens. */
#pragma once

#include "calc/config.h"

#include <stddef.h>
#include <stdint.h>

enum calc_token_kind { CALC_END, CALC_NUMBER, CALC_NAME, CALC_SYMBOL };

struct calc_token {
  enum calc_token_kind kind;
  const char* text; /* Points into the expression. */
  size_t length;
  uint64_t number;
};

/* Reads one token, and moves the cursor past it. */
CALC_API struct calc_token calc_next_token(const char** cursor);
