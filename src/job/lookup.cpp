#include "job/lookup.h"

#include "job/keys.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace cairn {
namespace {

/// More changed files than this are a checkout or a generator at work, not a person.
constexpr size_t maxEdits = 8;

std::optional<Match> loadMatch(Store& store, const ActionKey& job) {
  const auto entry = find<JobEntry>(store, job);
  auto result = entry ? load<StoredResult>(store, entry->result) : std::nullopt;
  if (!result)
    return std::nullopt;
  return Match{job, *entry, std::move(*result)};
}

/// Records that `folder` holds none of `names`. False if it might.
bool recordUnused(const std::string& folder, ArrayRef<std::string> names, FactRecorder& recorder) {
  recorder.lookUp(folder);
  const auto status = statPath(folder);
  if (!status)
    return errno == ENOENT;
  // To clang a file would be a header map.
  return status->isFolder() && llvm::none_of(names, [&](const std::string& name) {
           return llvm::sys::path::is_relative(name) && recorder.lookUp(folder + "/" + name);
         });
}

/// Records why the two search paths resolve `names` alike. False if they may not.
bool recordSameSearch(std::vector<SearchFolder> before, std::vector<SearchFolder> after,
                      ArrayRef<std::string> names, FactRecorder& recorder) {
  std::set<std::string> differing;
  for (const SearchFolder& folder : llvm::concat<SearchFolder>(before, after))
    if (llvm::count(before, folder) != llvm::count(after, folder))
      differing.insert(folder.path);
  const auto differs = [&](const SearchFolder& folder) { return differing.contains(folder.path); };
  llvm::erase_if(before, differs);
  llvm::erase_if(after, differs);
  return before == after && llvm::all_of(differing, [&](const std::string& folder) {
           return recordUnused(folder, names, recorder);
         });
}

/// Gives the outputs this command's names. False if one has a name made from another's.
bool renameOutputs(StoredResult& result, const CompilePlan& before, const CompilePlan& after) {
  for (StoredOutput& output : result.outputs) {
    if (output.path == before.output)
      output.path = after.output;
    else if (output.path == before.depfile && after.depfile)
      output.path = *after.depfile;
    else if (before.output != after.output || before.depfile != after.depfile)
      return false;
  }
  // Without a name the output goes to stdout, and a message may quote one.
  const auto canRename = [&](StringRef from, StringRef to) {
    return from == to || (!from.empty() && !to.empty() && !StringRef(result.err).contains(from));
  };
  return canRename(before.output, after.output) &&
         canRename(before.depfile.value_or(""), after.depfile.value_or(""));
}

std::optional<Adoption> adopt(Workspace& space, const Candidates::Candidate& candidate,
                              const ActionKey& stamps, const CompilePlan& plan) {
  const auto facts = load<FactList>(space.store, candidate.facts);
  if (!facts || !space.checker.findChanges(*facts, stamps).empty())
    return std::nullopt;
  auto match = loadMatch(space.store, candidate.job);
  auto record = match ? load<JobRecord>(space.store, match->entry.record) : std::nullopt;
  if (!record || !record->searchedNames)
    return std::nullopt;
  const auto earlier = orNothing(planCompile(record->command));
  if (!earlier || !renameOutputs(match->result, *earlier, plan))
    return std::nullopt;

  std::set<FileIdentity> overwritten;
  for (const StoredOutput& output : match->result.outputs)
    if (const auto status = statPath(output.path))
      overwritten.insert(status->identity);

  // Real identities, so that a new folder that is another name of a known one shows as such.
  FactRecorder recorder;
  for (Fact& fact : facts->expand()) {
    if (fact.identity != FileIdentity{})
      fact.identity = statPath(fact.subject).value_or(FileStat()).identity;
    if (overwritten.contains(fact.identity))
      return std::nullopt; // An output would land on an input, which only the compiler may judge.
    recorder.add(std::move(fact));
  }
  if (!recordSameSearch(earlier->searchFolders, plan.searchFolders, *record->searchedNames,
                        recorder) ||
      recorder.spoiled())
    return std::nullopt;
  return Adoption{recorder.facts(), std::move(match->result), std::move(*record),
                  match->entry.microseconds};
}

} // namespace

QuickLookup findByQuickKey(Workspace& space, const ActionKey& key) {
  QuickLookup lookup;
  for (const auto& candidate : find<Candidates>(space.store, key).value_or(Candidates()).all) {
    auto facts = load<FactList>(space.store, candidate.facts);
    if (!facts)
      continue;
    const bool isNewest = !lookup.newestFacts;
    auto changes = space.checker.findChanges(*facts, key, isNewest ? maxEdits + 1 : 1);
    if (changes.empty()) {
      // If it has been evicted, that is the cause of the miss, and no change is.
      lookup = {.match = loadMatch(space.store, candidate.job)};
      if (lookup.match)
        break;
    } else if (isNewest) {
      lookup.changes = std::move(changes);
      lookup.newestFacts = std::move(facts);
    }
  }
  return lookup;
}

std::vector<Edit> findEdits(Store& store, const QuickLookup& lookup) {
  std::vector<Edit> edits;
  if (lookup.changes.size() > maxEdits)
    return edits;
  for (const Change& change : lookup.changes) {
    const FactList::Entry* entry = lookup.newestFacts->stateOf(change.subject);
    // Nobody edits a precompiled header or a module, and they are large.
    if (change.kind != FactKind::Content || entry == nullptr || isPrecompiled(change.subject))
      continue;
    const auto id = orNothing(decode<ObjectId>(entry->value));
    const auto before = id ? orNothing(loadContent(store, *id)) : std::nullopt;
    const auto after = before ? orNothing(readFile(change.subject)) : std::nullopt;
    if (after)
      edits.push_back({change.subject, static_cast<uint64_t>(llvm::mismatch(*before, *after).first -
                                                             before->begin())});
  }
  return edits;
}

bool isEdited(StringRef path, const QuickLookup& lookup) {
  return lookup.changes.size() <= maxEdits &&
         llvm::any_of(lookup.changes, [&](const Change& change) {
           return change.kind == FactKind::Content && change.subject == path;
         });
}

std::optional<Adoption> findByContentKey(Workspace& space, const ActionKey& key,
                                         const CompilePlan& plan) {
  const Candidates candidates = find<Candidates>(space.store, key).value_or(Candidates());
  for (const auto& candidate : candidates.all)
    if (auto adoption = adopt(space, candidate, candidates.quick.value_or(candidate.job), plan))
      return adoption;
  return std::nullopt;
}

std::optional<ActionKey> backendKeyFor(Workspace& space, const BackendInput& input,
                                       ArrayRef<ProgramFile> compiler) {
  const auto contents = contentsOf(compiler, space.digests);
  return contents ? std::optional(backendKey(input, *contents)) : std::nullopt;
}

std::optional<BackendResult> findBackendResult(Workspace& space, const BackendInput& input,
                                               ArrayRef<ProgramFile> compiler) {
  const auto key = backendKeyFor(space, input, compiler);
  auto stored = key ? find<StoredBackend>(space.store, *key) : std::nullopt;
  auto output = stored ? orNothing(loadContent(space.store, stored->output)) : std::nullopt;
  if (!output)
    return std::nullopt;
  BackendInput before{input.digest, restoreChecksums(stored->checksums, *output),
                      stored->microseconds};
  return BackendResult{std::move(before), std::move(*output)};
}

} // namespace cairn
