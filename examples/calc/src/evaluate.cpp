#include "calc/tree.h"

#include <cassert>

namespace calc {

static Result<Number> apply(Kind kind, Number left, Number right) {
  switch (kind) {
  case Kind::Or:
    return left | right;
  case Kind::And:
    return left & right;
  case Kind::Add:
    return left + right;
  case Kind::Subtract:
    return left - right;
  case Kind::Multiply:
    return left * right;
  case Kind::Divide:
    if (right == 0) {
      return Failure{"division by zero"};
    }
    return left / right;
  default:
    return Failure{"unknown operator"};
  }
}

Result<Number> evaluate(const Tree& tree, NodeId id) {
  assert(id < tree.nodes.size());
  const Node& node = tree.nodes[id];
  if (node.kind == Kind::Number) {
    return node.number;
  }
  return evaluate(tree, node.left).then([&](Number left) -> Result<Number> {
    if (node.kind == Kind::Call) {
      return node.builtin->apply(left);
    }
    return evaluate(tree, node.right).then([&](Number right) {
      return apply(node.kind, left, right);
    });
  });
}

} // namespace calc
