// Finding a stored result whose facts hold.
#pragma once

#include "job/compile_plan.h"
#include "job/schema.h"
#include "job/workspace.h"

namespace cairn {

struct Match {
  ActionKey job;
  JobEntry entry;
  StoredResult result;
};

struct QuickLookup {
  std::optional<Match> match;
  /// Without a match: how the world differs from that of the newest job under the key.
  std::vector<Change> changes;
  std::optional<FactList> newestFacts;
};

QuickLookup findByQuickKey(Workspace& space, const ActionKey& key);

/// Those of the lookup's changes that are edits of sources. None if there are many.
std::vector<Edit> findEdits(Store& store, const QuickLookup& lookup);

/// Whether the file's contents are among a few changes.
bool isEdited(StringRef path, const QuickLookup& lookup);

/// An earlier job, restated for a command that differs only in ways that cannot show.
struct Adoption {
  std::vector<Fact> facts;
  StoredResult result;
  JobRecord record;
  uint64_t microseconds = 0;
};

/// Instead of scanning the source again, this shows that no name that the earlier compile
/// searched for exists in a search folder that was added or removed.
std::optional<Adoption> findByContentKey(Workspace& space, const ActionKey& key,
                                         const CompilePlan& plan);

/// Nothing if a file of the compiler has changed since it was loaded.
std::optional<ActionKey> backendKeyFor(Workspace& space, const BackendInput& input,
                                       ArrayRef<ProgramFile> compiler);

/// What the back end made of this input before, if the store still has it.
std::optional<BackendResult> findBackendResult(Workspace& space, const BackendInput& input,
                                               ArrayRef<ProgramFile> compiler);

} // namespace cairn
