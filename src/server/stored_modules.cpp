#include "server/stored_modules.h"

#include "job/claim.h"
#include "job/record.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

/// A wait lasts up to two seconds. Modules that import each other would have two jobs wait for
/// ever.
constexpr int maxWaits = 15;

struct StoredModule {
  ImplicitModule module;
  std::vector<ModuleImport> imports;

  static auto fields(auto& self) { return std::tie(self.module, self.imports); }
};

std::vector<ObjectId> referencesOf(const StoredModule& stored) {
  std::vector<ObjectId> ids{stored.module.content, stored.module.facts};
  for (const ModuleImport& import : stored.imports)
    ids.insert(ids.end(), {import.module.content, import.module.facts});
  return ids;
}

/// What a compile with the `present` modules lacks of `stored`. Nothing if building the module now
/// would not import the very same files.
std::optional<std::vector<ImplicitModule>> findLacking(const StoredModule& stored,
                                                       ArrayRef<ImplicitModule> present) {
  std::vector<ImplicitModule> lacking;
  for (const auto& [module, wasPresent] : stored.imports) {
    const auto* same = std::ranges::find(present, module.path, &ImplicitModule::path);
    if (same != present.end() ? same->content != module.content : wasPresent)
      return std::nullopt;
    if (same == present.end())
      lacking.push_back(module);
  }
  lacking.push_back(stored.module);
  return lacking;
}

} // namespace

template <> inline constexpr StringRef schemaTag<StoredModule> = "cairn module\n";

std::optional<ActionKey> StoredModules::keyOf(const Digest& options) {
  const auto compiler = contentsOf(compiler_, space_.digests);
  if (!compiler)
    return std::nullopt;
  return ActionKey{Hasher("module").add(options).add(encode(*compiler)).finish()};
}

std::vector<LoadedModule> StoredModules::findModule(const ModuleQuery& query) {
  const std::optional<ActionKey> key = keyOf(query.options);
  for (int waits = 0; key && mayReuse_ && waits < maxWaits; ++waits) {
    // Claiming first leaves no moment in which another job's module is neither claimed nor stored.
    std::optional<Fd> claim = claimWork(storeFolder_, *key);
    if (std::vector<LoadedModule> found = findUnder(*key, query.present); !found.empty())
      return found;
    if (claim) {
      claims_[*key] = std::move(*claim);
      break;
    }
    awaitBackground(storeFolder_, key);
  }
  return {};
}

std::vector<LoadedModule> StoredModules::findUnder(const ActionKey& key,
                                                   ArrayRef<ImplicitModule> present) {
  for (const auto& candidate : find<Candidates>(space_.store, key).value_or(Candidates()).all) {
    const auto stored = find<StoredModule>(space_.store, candidate.job);
    const auto lacking = stored ? findLacking(*stored, present) : std::nullopt;
    if (!lacking || findChange(*lacking))
      continue;
    if (std::vector<LoadedModule> loaded = loadAll(*lacking); !loaded.empty()) {
      space_.store.markUsed({key, candidate.job});
      return loaded;
    }
  }
  return {};
}

std::vector<LoadedModule> StoredModules::loadAll(ArrayRef<ImplicitModule> modules) {
  std::vector<LoadedModule> loaded;
  for (const ImplicitModule& module : modules) {
    auto bytes = orNothing(loadContent(space_.store, module.content));
    if (!bytes)
      return {};
    loaded.push_back({module, std::move(*bytes)});
  }
  return loaded;
}

std::optional<ImplicitModule> StoredModules::keepModule(BuiltModule module) {
  const std::optional<ActionKey> key = keyOf(module.options);
  if (!key)
    return std::nullopt;
  Batch& batch = space_.pending;
  const StoredModule stored{
      {std::move(module.path), batch.add(ObjectKind::Output, {{}, std::move(module.bytes)}),
       batch.add(ObjectKind::Metadata, toObject(FactList::from(module.facts)))},
      std::move(module.imports)};
  const ActionKey entry{Hasher("module entry").add(*key).add(encode(stored)).finish()};
  batch.entries.push_back({entry, toObject(stored)});
  addCandidate(space_, *key, {entry, stored.module.facts}, std::nullopt);

  const bool failed = llvm::errorToBool(commit());
  claims_.erase(*key);
  return failed ? std::nullopt : std::optional(stored.module);
}

std::optional<std::string> StoredModules::findChange(const std::vector<ImplicitModule>& modules) {
  for (const ImplicitModule& module : modules) {
    const auto facts = load<FactList>(space_.store, module.facts);
    if (!facts)
      return module.path;
    if (const auto changes = space_.checker.findChanges(*facts, {module.facts.digest});
        !changes.empty())
      return changes.front().subject;
  }
  return std::nullopt;
}

void StoredModules::addFacts(Execution& execution) {
  if (execution.modules.empty())
    return;
  llvm::consumeError(commit());
  for (const ImplicitModule& module : execution.modules) {
    const auto facts = load<FactList>(space_.store, module.facts);
    if (!facts) {
      execution.spoiled = Bypass{BypassReason::StoreError, module.path + " was evicted"};
      return;
    }
    for (Fact& fact : facts->expand()) {
      if (fact.identity != FileIdentity{})
        fact.identity = statPath(fact.subject).value_or(FileStat()).identity;
      execution.facts.push_back(std::move(fact));
    }
  }

  // A file that one module's build read is only measured by those that import the module.
  std::set<FileIdentity> read;
  llvm::StringMap<FileIdentity> found;
  for (const Fact& fact : execution.facts) {
    if (fact.kind == FactKind::Content)
      read.insert(fact.identity);
    if (isPathState(fact.kind))
      found[fact.subject] = fact.identity;
  }
  llvm::erase_if(execution.facts, [&](const Fact& fact) {
    return fact.kind == FactKind::Size && read.contains(found.lookup(fact.subject));
  });
}

Error StoredModules::commit() {
  return space_.pending.empty() ? Error::success()
                                : space_.store.commit(std::exchange(space_.pending, {}));
}

} // namespace cairn
