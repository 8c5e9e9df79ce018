#include "parser.h"

#include "calc/lexer.h"

namespace calc {
namespace {

struct Operator {
  Kind kind;
  char symbol;
  int precedence;
};

constexpr Operator operators[] = {
#define CALC_OPERATOR(name, symbol, precedence) {Kind::name, symbol, precedence},
#include "calc/operators.def"
};

} // namespace

Result<NodeId> Parser::operand(int depth) {
  const calc_token first = token_;
  if (first.kind == CALC_NUMBER) {
    advance();
    return tree_.add({Kind::Number, 0, 0, first.number});
  }
  const Builtin* builtin = findBuiltin(first.text, first.length);
  if (builtin != nullptr) {
    advance();
  }
  if (!accept('(')) {
    return Failure{"expected a number, a function or '('"};
  }
  return expression(0, depth + 1).then([&](NodeId inner) -> Result<NodeId> {
    if (!accept(')')) {
      return Failure{"expected ')'"};
    }
    return builtin ? tree_.add({Kind::Call, inner, 0, 0, builtin}) : inner;
  });
}

Result<NodeId> Parser::expression(int lowestPrecedence, int depth) {
  if (CALC_UNLIKELY(depth > CALC_MAX_DEPTH)) {
    return Failure{"nested too deeply"};
  }
  Result<NodeId> left = operand(depth);
  for (bool more = true; left && more;) {
    more = false;
    for (const Operator& candidate : operators) {
      if (candidate.precedence >= lowestPrecedence && accept(candidate.symbol)) {
        left = expression(candidate.precedence + 1, depth + 1).then([&](NodeId right) {
          return Result<NodeId>(tree_.add({candidate.kind, *left, right}));
        });
        more = true;
        break;
      }
    }
  }
  return left;
}

Result<NodeId> parse(const char* text, Tree& tree) {
  Parser parser(text, tree);
  const Result<NodeId> root = parser.expression(0, 0);
  if (root && !parser.atEnd()) {
    return Failure{"expected an operator"};
  }
  return root;
}

} // namespace calc
