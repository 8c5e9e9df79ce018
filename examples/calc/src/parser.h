// Precedence climbing over the lexer's tokens.
#pragma once

#include "calc/lexer.h"
#include "calc/tree.h"

namespace calc {

class Parser {
public:
  // Draws -Wreorder-ctor: a warning in a header, ahead of every edit to the files that include it.
  Parser(const char* text, Tree& tree) : tree_(tree), cursor_(text) { advance(); }

  Result<NodeId> expression(int lowestPrecedence, int depth);
  bool atEnd() const { return token_.kind == CALC_END; }

private:
  Result<NodeId> operand(int depth);
  void advance() { token_ = calc_next_token(&cursor_); }

  bool accept(char symbol) {
    const bool found = token_.kind == CALC_SYMBOL && *token_.text == symbol;
    if (found) {
      advance();
    }
    return found;
  }

  const char* cursor_;
  Tree& tree_;
  calc_token token_{};
};

} // namespace calc
