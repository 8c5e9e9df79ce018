// What a job keeps in the store. `->` is an action cache entry; `~>` does not keep its target from
// eviction, so that each result ages by itself.
//
//   quick key   -> Candidates ~> job key -> JobEntry -> JobRecord -> facts
//   content key -> Candidates ~> job key                          -> StoredResult -> outputs
//   producer key (of an output) -> Producers -> JobRecord         -> IncludeTree  -> sources
//   backend key -> StoredBackend -> output                        -> JobSetup
//
//   object := "cairn " name "\n" fields     (see support/serial.h, fact_list.h and include_tree.h)
//
// An id that is both a field and a reference takes room once, and facts, include trees and setups
// take room only where they differ from those of an earlier or a similar job (see store/record.h).
#pragma once

#include "job/command.h"
#include "job/execution.h"
#include "job/fact_list.h"
#include "job/stored_checksums.h"
#include "store/store.h"
#include "support/serial.h"

namespace cairn {

struct StoredOutput {
  std::string path;
  WriteMode mode = WriteMode::Replace;
  ObjectId content;

  static auto fields(auto& self) { return std::tie(self.path, self.mode, self.content); }
};

/// What a successful compile printed and wrote.
struct StoredResult {
  std::string out;
  std::string err;
  std::vector<StoredOutput> outputs; ///< The main one first.

  static auto fields(auto& self) { return std::tie(self.out, self.err, self.outputs); }
};

/// The part of a job that seldom changes from one run to the next, and so is an object of its own.
struct JobSetup {
  Command command;
  std::optional<std::vector<std::string>> searchedNames;

  static auto fields(auto& self) { return std::tie(self.command, self.searchedNames); }
};

/// Everything that is known of a job.
struct JobRecord {
  Command command;
  ObjectId facts;
  ObjectId result;
  std::optional<ObjectId> includeTree;
  std::optional<std::vector<std::string>> searchedNames;
  ObjectId setup; ///< Holds `command` and `searchedNames`, which `load` fills in.

  static auto fields(auto& self) {
    return std::tie(self.setup, self.facts, self.result, self.includeTree);
  }
};

/// The little of a job that a hit needs.
struct JobEntry {
  ObjectId record;
  ObjectId result;
  ActionKey contentKey;
  uint64_t microseconds = 0; ///< What compiling it from scratch took.

  static auto fields(auto& self) {
    return std::tie(self.record, self.result, self.contentKey, self.microseconds);
  }
};

/// The jobs that share a key and differ in their facts, newest first.
struct Candidates {
  struct Candidate {
    ActionKey job;
    ObjectId facts;
  };
  std::vector<Candidate> all;
  /// That of the newest, and most often of all. Job keys that follow from it are not stored.
  std::optional<ActionKey> quick;
};

struct Producer {
  std::string place; ///< Where it wrote the output.
  ObjectId record;

  static auto fields(auto& self) { return std::tie(self.place, self.record); }
};

/// The last job at each place, newest first. There is at least one, and only that is kept from
/// eviction.
struct Producers {
  std::vector<Producer> all;

  static auto fields(auto& self) { return std::tie(self.all); }
};

struct StoredBackend {
  StoredChecksums checksums;
  uint64_t microseconds = 0;
  ObjectId output;

  static auto fields(auto& self) {
    return std::tie(self.checksums, self.microseconds, self.output);
  }
};

template <class T> constexpr StringRef schemaTag;
template <> inline constexpr StringRef schemaTag<FactList> = "cairn facts\n";
template <> inline constexpr StringRef schemaTag<StoredResult> = "cairn result\n";
template <> inline constexpr StringRef schemaTag<IncludeTree> = "cairn include tree\n";
template <> inline constexpr StringRef schemaTag<JobSetup> = "cairn job setup\n";
template <> inline constexpr StringRef schemaTag<JobRecord> = "cairn job\n";
template <> inline constexpr StringRef schemaTag<JobEntry> = "cairn job entry\n";
template <> inline constexpr StringRef schemaTag<Candidates> = "cairn candidates\n";
template <> inline constexpr StringRef schemaTag<Producers> = "cairn producers\n";
template <> inline constexpr StringRef schemaTag<StoredBackend> = "cairn back end\n";

std::vector<ObjectId> referencesOf(const StoredResult& result);
std::vector<ObjectId> referencesOf(const IncludeTree& tree);
std::vector<ObjectId> referencesOf(const JobRecord& record);
inline std::vector<ObjectId> referencesOf(const JobEntry& entry) { return {entry.record}; }
inline std::vector<ObjectId> referencesOf(const JobSetup&) { return {}; }
inline std::vector<ObjectId> referencesOf(const Producers& list) {
  return {list.all.front().record};
}
inline std::vector<ObjectId> referencesOf(const StoredBackend& backend) { return {backend.output}; }

template <class T> Object toObject(const T& value) {
  if constexpr (std::is_same_v<T, FactList>)
    return {{}, schemaTag<T>.str() + value.bytes()};
  else
    return {referencesOf(value), schemaTag<T>.str() + encode(value)};
}

template <> Object toObject(const Candidates& candidates);
template <> Object toObject(const IncludeTree& tree);

/// Nothing unless there is an object and it is a T. To a job, what is broken is as good as absent.
template <class T> std::optional<T> fromObject(Expected<std::optional<Object>> loaded) {
  auto object = orNothing(std::move(loaded)).value_or(std::nullopt);
  if (!object || !StringRef(object->bytes).starts_with(schemaTag<T>))
    return std::nullopt;
  object->bytes.erase(0, schemaTag<T>.size());
  if constexpr (std::is_same_v<T, FactList>)
    return orNothing(FactList::parse(std::move(object->bytes)));
  else if constexpr (std::is_same_v<T, IncludeTree>)
    return orNothing(IncludeTree::unpack(*object));
  else
    return orNothing(decode<T>(object->bytes));
}

template <> std::optional<Candidates> fromObject(Expected<std::optional<Object>> loaded);

template <class T> std::optional<T> load(Store& store, const ObjectId& id) {
  return fromObject<T>(store.load(id));
}

template <> std::optional<JobRecord> load(Store& store, const ObjectId& id);

template <class T> std::optional<T> find(Store& store, const ActionKey& key) {
  return fromObject<T>(store.find(key));
}

/// The id that it has, or will have, in the store.
ObjectId idOf(const StoredResult& result);

/// Adds to a list that has its newest first, and no more than `limit`.
template <class T>
void addNewest(std::vector<T>& list, std::type_identity_t<T> item, size_t limit) {
  list.insert(list.begin(), std::move(item));
  list.resize(std::min(list.size(), limit));
}

/// A file's bytes. Fails if they are absent too.
Expected<std::string> loadContent(Store& store, const ObjectId& id);

/// "cairn://<hex>", as users see ids and keys.
template <class Tag> std::string toUrl(const Id<Tag>& id) { return "cairn://" + id.digest.hex(); }

} // namespace cairn
