#include "calc/lexer.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>

static const char* skip(const char* text, int (*matches)(int)) {
  while (matches((unsigned char)*text)) {
    ++text;
  }
  return text;
}

struct calc_token calc_next_token(const char** cursor) {
  assert(cursor != NULL);
  const char* start = skip(*cursor, isspace);
  struct calc_token token = {.kind = CALC_END, .text = start};
  if (CALC_UNLIKELY(*start == '\0')) {
    *cursor = start;
  } else if (isdigit((unsigned char)*start)) {
    char* end;
    token.kind = CALC_NUMBER;
    token.number = strtoull(start, &end, 0); /* Also reads 0x1f. */
    *cursor = end;
  } else if (isalpha((unsigned char)*start)) {
    token.kind = CALC_NAME;
    *cursor = skip(start, isalnum);
  } else {
    token.kind = CALC_SYMBOL;
    *cursor = start + 1;
  }
  token.length = (size_t)(*cursor - start);
  return token;
}
