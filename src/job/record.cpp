#include "job/record.h"

#include "job/compiler.h"
#include "job/display.h"
#include "job/keys.h"
#include "job/producers.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

/// How many versions of its inputs one command can hit on: branches, and edits that get undone.
constexpr size_t maxCandidates = 24;

/// The objects of a command's last job, which those of its next job resemble.
class EarlierJob {
public:
  EarlierJob(Store& store, const ActionKey& quick) {
    const auto candidates = find<Candidates>(store, quick).value_or(Candidates()).all;
    const auto entry = candidates.empty() ? std::nullopt : find<JobEntry>(store, candidates[0].job);
    if (!entry)
      return;
    record_ = fromObject<JobRecord>(store.load(entry->record));
    outputs_ = load<StoredResult>(store, entry->result).value_or(StoredResult()).outputs;
  }

  Kinship facts() const {
    return {record_ ? std::optional(record_->facts) : std::nullopt, "facts"};
  }
  Kinship setup() const {
    return {record_ ? std::optional(record_->setup) : std::nullopt, "setup"};
  }
  Kinship includeTree() const { return {record_ ? record_->includeTree : std::nullopt, "tree"}; }
  Kinship output(const OutputFile& file) const {
    const auto same = std::ranges::find(outputs_, file.path, &StoredOutput::path);
    const bool isText = !StringRef(file.bytes).take_front(64).contains('\0');
    return {same != outputs_.end() ? std::optional(same->content) : std::nullopt,
            isText ? "text output" : "binary output"};
  }

private:
  std::optional<JobRecord> record_;
  std::vector<StoredOutput> outputs_;
};

/// Fails if a fact no longer holds. The embedded compiler's files are the very ones that it read,
/// whatever has become of them since.
Error checkAgain(Workspace& space, const JobKeys& keys, const FactList& facts,
                 const JobRecord& record) {
  for (const Change& change :
       space.checker.findChanges(facts, keys.quick, std::numeric_limits<size_t>::max()))
    if (!record.includeTree || !isPathState(change.kind))
      return bypassError(BypassReason::InputChanged, change.subject);
  return Error::success();
}

/// Files `record` under both keys.
JobEntry addJob(Workspace& space, const JobKeys& keys, const EarlierJob& earlier,
                const FactList& facts, const StoredResult& result, JobRecord record,
                uint64_t microseconds) {
  record.facts = space.pending.add(ObjectKind::Metadata, toObject(facts), earlier.facts());
  const ActionKey job = jobKey(keys.quick, record.facts);

  const JobSetup setup{std::move(record.command), std::move(record.searchedNames)};
  record.setup = space.pending.add(ObjectKind::Metadata, toObject(setup), earlier.setup());
  record.result = space.pending.add(ObjectKind::Metadata, toObject(result));
  const JobEntry entry{space.pending.add(ObjectKind::Metadata, toObject(record)), record.result,
                       keys.content, microseconds};
  space.pending.entries.push_back({job, toObject(entry)});
  // Nothing starts from a depfile, and most are the same after an edit.
  for (const StoredOutput& output : result.outputs)
    if (&output == &result.outputs.front() || !StringRef(output.path).ends_with(".d"))
      addProducer(space.pending, output.content,
                  {placeOf(setup.command.directory, output.path), entry.record});
  addCandidate(space, keys.quick, {job, record.facts}, keys.quick);
  addCandidate(space, keys.content, {job, record.facts}, keys.quick);
  return entry;
}

bool isOptionsFile(const Fact& fact) {
  return fact.kind == FactKind::Content &&
         (StringRef(fact.subject).ends_with(".cfg") || StringRef(fact.subject).ends_with("specs"));
}

/// Files of options may include others under any name, so every file read is searched.
bool mentionsNative(ArrayRef<Fact> facts) {
  return llvm::any_of(facts, [](const Fact& fact) {
    return fact.kind == FactKind::Content &&
           StringRef(orNothing(readFile(fact.subject)).value_or("")).contains("=native");
  });
}

Expected<std::vector<Fact>> gatherFacts(Workspace& space, const Command& command,
                                        const CompilePlan& plan, Execution& execution) {
  // The plan has not seen the flags in clang's configuration files or GCC's specs.
  const bool hasUnseenFlags = plan.namesOptionsFile || llvm::any_of(execution.facts, isOptionsFile);
  const bool usesCpu = plan.usesCpu || (hasUnseenFlags && mentionsNative(execution.facts));
  if (hasUnseenFlags)
    execution.searchedNames.reset();

  FactRecorder recorder;
  if (execution.spoiled)
    recorder.spoil(execution.spoiled->reason, execution.spoiled->detail);
  for (Fact& fact : execution.facts)
    recorder.add(std::move(fact));
  recordProgramFiles(command, execution.programFiles, space.digests, recorder);

  if (usesCpu)
    recorder.observed(FactKind::Cpu);
  // A recorded `-cc1` line has the flags for colour and width in it.
  if (!execution.err.empty() || plan.recordsCc1 ||
      (execution.includeTree && !execution.searchedNames))
    recorder.observed(FactKind::Display, displaySubject(plan.family));
  if (const auto& spoiled = recorder.spoiled())
    return bypassError(*spoiled);
  return recorder.facts();
}

void noteStoredSources(Workspace& space, ArrayRef<ObjectId> ids) {
  const std::vector<bool> held = space.store.containsAll(ids);
  for (size_t i = 0; i < ids.size(); ++i)
    if (held[i])
      space.storedSources.insert(ids[i]);
}

} // namespace

void addCandidate(Workspace& space, const ActionKey& key, const Candidates::Candidate& candidate,
                  const std::optional<ActionKey>& quick) {
  Candidates candidates = find<Candidates>(space.store, key).value_or(Candidates());
  llvm::erase_if(candidates.all, [&](const auto& other) { return other.job == candidate.job; });
  addNewest(candidates.all, candidate, maxCandidates);
  candidates.quick = quick;
  space.pending.entries.push_back({key, toObject(candidates)});
}

void prepareToRecord(Workspace& space, const std::optional<FactList>& earlier) {
  std::vector<ObjectId> ids;
  for (const Fact& fact : earlier ? earlier->expand() : std::vector<Fact>())
    if (fact.kind == FactKind::Content)
      space.earlierSources[fact.subject] = ids.emplace_back(fact.value);
  noteStoredSources(space, ids);
}

// The compiler hashed what it read, so an equal id proves that these are the very same bytes.
Error recordSources(Workspace& space, const IncludeTree& tree) {
  std::vector<ObjectId> unknown = referencesOf(tree);
  llvm::erase_if(unknown, [&](const ObjectId& id) { return space.storedSources.contains(id); });
  noteStoredSources(space, unknown);
  for (const IncludeTree::Input& input : tree.inputs) {
    if (!input.content || space.storedSources.contains(*input.content))
      continue;
    Kinship kinship;
    if (const auto found = space.earlierSources.find(input.path);
        found != space.earlierSources.end())
      kinship.earlier = found->second;
    auto bytes = orNothing(readFile(input.path));
    if (!bytes ||
        space.pending.add(ObjectKind::Source, {{}, std::move(*bytes)}, kinship) != *input.content)
      return bypassError(BypassReason::InputChanged, input.path);
    space.storedSources.insert(*input.content);
  }
  return Error::success();
}

Expected<JobEntry> recordExecution(Workspace& space, const Command& command,
                                   const CompilePlan& plan, const JobKeys& keys,
                                   Execution execution, uint64_t microseconds) {
  if (execution.isBorrowed)
    space.pending.packing = Packing::Fast; // It is a hit, and should cost no more than one.
  else
    CAIRN_TRY(gatherFacts(space, command, plan, execution).moveInto(execution.facts));
  const FactList facts = FactList::from(execution.facts);
  const EarlierJob earlier(space.store, keys.quick);
  JobRecord record{.command = command, .searchedNames = std::move(execution.searchedNames)};
  if (execution.includeTree) {
    CAIRN_TRY(recordSources(space, *execution.includeTree));
    record.includeTree = space.pending.add(ObjectKind::Metadata, toObject(*execution.includeTree),
                                           earlier.includeTree());
  }
  const auto main = llvm::find_if(
      execution.outputs, [&](const OutputFile& output) { return output.path == plan.output; });
  if (main != execution.outputs.end())
    std::iter_swap(main, execution.outputs.begin());
  const std::optional<BackendInput>& input = execution.backendInput;
  StoredBackend backend;
  if (input)
    backend = {locateChecksums(input->checksums, execution.outputs.front().bytes),
               input->microseconds};
  StoredResult result{std::move(execution.out), std::move(execution.err)};
  for (OutputFile& output : execution.outputs) {
    const Kinship kinship = earlier.output(output);
    result.outputs.push_back(
        {std::move(output.path), output.mode,
         space.pending.add(ObjectKind::Output, {{}, std::move(output.bytes)}, kinship)});
  }
  if (!execution.isBorrowed)
    CAIRN_TRY(checkAgain(space, keys, facts, record));
  const JobEntry entry =
      addJob(space, keys, earlier, facts, result, std::move(record), microseconds);

  if (const auto key =
          input ? backendKeyFor(space, *input, execution.programFiles) : std::nullopt) {
    backend.output = result.outputs.front().content;
    space.pending.entries.push_back({*key, toObject(backend)});
  }
  return entry;
}

Expected<JobEntry> recordAdoption(Workspace& space, const Command& command, const JobKeys& keys,
                                  Adoption adoption) {
  adoption.record.command = command;
  const FactList facts = FactList::from(adoption.facts);
  CAIRN_TRY(checkAgain(space, keys, facts, adoption.record));
  return addJob(space, keys, EarlierJob(space.store, keys.quick), facts, adoption.result,
                std::move(adoption.record), adoption.microseconds);
}

} // namespace cairn
