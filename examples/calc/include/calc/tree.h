// A parsed expression, and what can be done with one.
#ifndef CALC_TREE_H
#define CALC_TREE_H

#include "calc/builtins.h"
#include "calc/result.h"

#include <vector>

namespace calc {

enum class Kind {
  Number,
  Call,
#define CALC_OPERATOR(name, symbol, precedence) name,
#include "calc/operators.def"
};

using NodeId = std::size_t;

struct Node {
  Kind kind = Kind::Number;
  NodeId left = 0; // Also the argument of a call.
  NodeId right = 0;
  Number number = 0;
  const Builtin* builtin = nullptr;
};

struct Tree {
  std::vector<Node> nodes; // Operands come before their operator.

  NodeId add(const Node& node) {
    nodes.push_back(node);
    return nodes.size() - 1;
  }
};

Result<NodeId> parse(const char* text, Tree& tree);
Result<Number> evaluate(const Tree& tree, NodeId id);
void print(const Tree& tree, NodeId id);

} // namespace calc

#endif
