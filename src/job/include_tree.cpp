#include "job/include_tree.h"

#include "support/serial.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Support/Path.h>

#include <map>

namespace cairn {
namespace {

struct StoredTree {
  /// Has no contents, its identities are distances, and its nodes' inputs are choices.
  IncludeTree tree;
  std::string hasContent; ///< A byte for each input.

  static auto fields(auto& self) { return std::tie(self.tree, self.hasContent); }
};

/// The inputs that a node is likely to name: those with the file name that it spells.
class Namesakes {
public:
  explicit Namesakes(ArrayRef<IncludeTree::Input> inputs) {
    for (const auto [number, input] : llvm::enumerate(inputs))
      byName_[llvm::sys::path::filename(input.path)].push_back(number);
  }

  ArrayRef<uint32_t> of(const IncludeTree::Node& node) {
    return byName_[llvm::sys::path::filename(node.spelling)];
  }

private:
  llvm::StringMap<llvm::SmallVector<uint32_t, 2>> byName_;
};

} // namespace

Object IncludeTree::pack() const {
  Object object;
  StoredTree stored{*this};
  std::map<uint32_t, size_t> firstNames;
  for (auto [number, input] : llvm::enumerate(stored.tree.inputs)) {
    stored.hasContent.push_back(input.content ? 1 : 0);
    if (const auto content = std::exchange(input.content, std::nullopt))
      object.refs.push_back(*content);
    input.identity = number - firstNames.try_emplace(input.identity, number).first->second;
  }
  Namesakes namesakes(inputs);
  for (Node& node : stored.tree.nodes) {
    if (!node.input)
      continue;
    const ArrayRef<uint32_t> likely = namesakes.of(node);
    const auto* const found = llvm::find(likely, *node.input);
    node.input = found != likely.end() ? found - likely.begin() : likely.size() + *node.input;
  }
  object.bytes = encode(stored);
  return object;
}

Expected<IncludeTree> IncludeTree::unpack(const Object& object) {
  CAIRN_ASSIGN(StoredTree stored, decode<StoredTree>(object.bytes));
  IncludeTree& tree = stored.tree;
  if (stored.hasContent.size() != tree.inputs.size() ||
      StringRef(stored.hasContent).count(1) != object.refs.size())
    return makeError("malformed include tree");
  auto content = object.refs.begin();
  for (auto [number, input, hasContent] : llvm::enumerate(tree.inputs, stored.hasContent)) {
    if (hasContent == 1)
      input.content = *content++;
    input.identity = number + 1 - input.identity;
  }
  Namesakes namesakes(tree.inputs);
  for (Node& node : tree.nodes) {
    const ArrayRef<uint32_t> likely = namesakes.of(node);
    if (node.input)
      node.input = *node.input < likely.size() ? likely[*node.input] : *node.input - likely.size();
  }
  return std::move(tree);
}

} // namespace cairn
