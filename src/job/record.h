// Putting a finished job into the store.
#pragma once

#include "job/lookup.h"

namespace cairn {

struct JobKeys {
  ActionKey quick;
  ActionKey content;
};

/// Puts `candidate` first under `key`. `quick` is the key that its job key was made from, if any.
void addCandidate(Workspace& space, const ActionKey& key, const Candidates::Candidate& candidate,
                  const std::optional<ActionKey>& quick = std::nullopt);

/// Finds out ahead which of the files that the command read last time the store holds.
void prepareToRecord(Workspace& space, const std::optional<FactList>& earlier);

/// The part of `recordExecution` that cannot wait: it reads the sources that the store lacks.
Error recordSources(Workspace& space, const IncludeTree& tree);

/// Adds a successful compile to `space.pending`. Fails with a bypassError if it must not be
/// stored.
Expected<JobEntry> recordExecution(Workspace& space, const Command& command,
                                   const CompilePlan& plan, const JobKeys& keys,
                                   Execution execution, uint64_t microseconds);

/// Adds an adopted job under its new command, so that the quick key finds it next time.
Expected<JobEntry> recordAdoption(Workspace& space, const Command& command, const JobKeys& keys,
                                  Adoption adoption);

} // namespace cairn
