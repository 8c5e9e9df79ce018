#include "job/schema.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {

std::vector<ObjectId> referencesOf(const StoredResult& result) {
  std::vector<ObjectId> ids;
  ids.reserve(result.outputs.size());
  for (const StoredOutput& output : result.outputs)
    ids.push_back(output.content);
  return ids;
}

std::vector<ObjectId> referencesOf(const IncludeTree& tree) {
  std::vector<ObjectId> ids;
  for (const IncludeTree::Input& input : tree.inputs)
    if (input.content)
      ids.push_back(*input.content);
  return ids;
}

std::vector<ObjectId> referencesOf(const JobRecord& record) {
  std::vector<ObjectId> ids{record.facts, record.result};
  if (record.includeTree)
    ids.push_back(*record.includeTree);
  return ids;
}

Expected<std::string> loadContent(Store& store, const ObjectId& id) {
  CAIRN_ASSIGN(auto object, store.load(id));
  if (!object)
    return makeError(toUrl(id) + " is not in the store");
  return std::move(object->bytes);
}

} // namespace cairn
