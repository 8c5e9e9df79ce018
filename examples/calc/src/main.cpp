#include "calc/config.h"
#include "calc/tree.h"

#include <cinttypes>
#include <cstdio>

static bool calculate(const char* text) {
  calc::Tree tree;
  const auto value =
      calc::parse(text, tree).then([&](calc::NodeId root) { return calc::evaluate(tree, root); });
  if (!value) {
    std::fprintf(stderr, "calc: %s: %s\n", text, value.failure().reason);
    return false;
  }
  calc::print(tree, tree.nodes.size() - 1);
  std::printf(" = %" PRIu64 "\n", *value);
  return true;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    std::fputs("calc " CALC_VERSION "\nusage: calc '1 + 2 * square(3)'...\n", stderr);
    return 2;
  }
  bool allValid = true;
  for (int i = 1; i < argc; ++i) {
    allValid &= calculate(argv[i]);
  }
  return allValid ? 0 : 1;
}
