#include "job/schema.h"

#include "job/keys.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

struct StoredCandidates {
  struct Candidate {
    std::optional<ActionKey> job;
    ObjectId facts;

    static auto fields(auto& self) { return std::tie(self.job, self.facts); }
  };
  std::optional<ActionKey> quick;
  std::vector<Candidate> all;

  static auto fields(auto& self) { return std::tie(self.quick, self.all); }
};

} // namespace

template <> constexpr StringRef schemaTag<StoredCandidates> = schemaTag<Candidates>;

template <> Object toObject(const Candidates& candidates) {
  StoredCandidates stored{candidates.quick};
  for (const auto& [job, facts] : candidates.all) {
    const bool follows = stored.quick && job == jobKey(*stored.quick, facts);
    stored.all.push_back({follows ? std::nullopt : std::optional(job), facts});
  }
  return {{}, schemaTag<Candidates>.str() + encode(stored)};
}

template <> Object toObject(const IncludeTree& tree) {
  Object object = tree.pack();
  object.bytes.insert(0, schemaTag<IncludeTree>);
  return object;
}

template <> std::optional<Candidates> fromObject(Expected<std::optional<Object>> loaded) {
  const auto stored = fromObject<StoredCandidates>(std::move(loaded));
  if (!stored)
    return std::nullopt;
  Candidates candidates{.quick = stored->quick};
  for (const auto& [job, facts] : stored->all)
    candidates.all.push_back(
        {job ? *job : jobKey(stored->quick.value_or(ActionKey()), facts), facts});
  return candidates;
}

template <> std::optional<JobRecord> load(Store& store, const ObjectId& id) {
  auto record = fromObject<JobRecord>(store.load(id));
  auto setup = record ? load<JobSetup>(store, record->setup) : std::nullopt;
  if (!setup)
    return std::nullopt;
  record->command = std::move(setup->command);
  record->searchedNames = std::move(setup->searchedNames);
  return record;
}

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
  std::vector<ObjectId> ids{record.setup, record.facts, record.result};
  if (record.includeTree)
    ids.push_back(*record.includeTree);
  return ids;
}

ObjectId idOf(const StoredResult& result) {
  const Object object = toObject(result);
  return objectId(object.bytes, object.refs);
}

Expected<std::string> loadContent(Store& store, const ObjectId& id) {
  CAIRN_ASSIGN(auto object, store.load(id));
  if (!object)
    return makeError(toUrl(id) + " is not in the store");
  return std::move(object->bytes);
}

} // namespace cairn
