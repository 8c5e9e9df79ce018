// Decides whether a job's facts still hold, with one `stat` for each file and about one for each
// folder.
//
// After a full check, a hint keeps two stamps for each folder of the list: a checksum of its
// files' `stat` data, and one of its own. While the first is unchanged so are the files' contents,
// and while the second is, whatever was absent from the folder still is, and its files have their
// real paths. A stamp is kept only if the file system and the age of the files make that inference
// safe. A list that has no stamps yet borrows those that an equal group earned in another.
#pragma once

#include "job/fact_list.h"
#include "job/file_digests.h"

namespace cairn {

/// A fact that does not hold.
struct Change {
  FactKind kind = FactKind::Absent;
  std::string subject;

  bool operator==(const Change&) const = default;
  static auto fields(auto& self) { return std::tie(self.kind, self.subject); }
};

class FactChecker {
public:
  /// Fresh stamps go into `pending`.
  FactChecker(Store& store, FileDigests& digests, Batch& pending)
      : store_(store), digests_(digests), pending_(pending) {}

  /// The facts that do not hold, but no more than `limit`. `owner` names the stamps. Lists that are
  /// versions of one another should share it.
  std::vector<Change> findChanges(const FactList& facts, const ActionKey& owner, size_t limit = 1);

private:
  class Pass;

  Store& store_;
  FileDigests& digests_;
  Batch& pending_;
  /// Files that failed an earlier list, with what they hold now. They refute others at once.
  std::map<std::string, ObjectId> suspects_;
};

} // namespace cairn
