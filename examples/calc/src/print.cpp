#include "calc/tree.h"

#include <cinttypes>
#include <cstdio>

namespace calc {

static char symbolOf(Kind kind) {
  switch (kind) {
#define CALC_OPERATOR(name, symbol, precedence)                                                    \
  case Kind::name:                                                                                 \
    return symbol;
#include "calc/operators.def"
  default:
    return '?';
  }
}

// Puts every operator in parentheses, to show how the expression was read.
void print(const Tree& tree, NodeId id) {
  const Node& node = tree.nodes[id];
  if (node.kind == Kind::Number) {
    std::printf("%" PRIu64, node.number);
    return;
  }
  std::printf("%s(", node.builtin ? node.builtin->name : "");
  print(tree, node.left);
  if (node.kind != Kind::Call) {
    std::printf(" %c ", symbolOf(node.kind));
    print(tree, node.right);
  }
  std::putchar(')');
}

} // namespace calc
