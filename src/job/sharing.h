// Finds a job's result among those of other checkouts and in remote stores, and offers it there.
//
// The *portable key* is of the command with its checkout's root taken out, and of its main inputs.
// In the local store it leads to the jobs of every checkout, without keeping them from eviction.
#pragma once

#include "job/bundle.h"
#include "job/schema.h"
#include "job/workspace.h"

namespace cairn {

struct SharedResult {
  Execution execution; ///< As if the job had run here.
  std::string root;    ///< Of the checkout that made it.
  bool isRemote = false;
  uint64_t microseconds = 0;
};

class Sharing {
public:
  /// Nothing if the job cannot be shared. `inputs` are the files whose contents join the key.
  static std::optional<Sharing> start(Workspace& space, const std::string& storeFolder,
                                      Remotes* remotes, const Command& command,
                                      const CompilePlan& plan, ArrayRef<std::string> inputs);

  const std::string& root() const { return root_; }
  std::optional<SharedResult> find();
  /// After `find` gave nothing: a result that only its checkout's path kept from being used.
  const std::optional<TiedResult>& tied() const { return tied_; }

  /// Adds a job that ran here to `space.pending`.
  void offerLocally(const JobEntry& entry, PathReach reach);
  /// Once that job is in the store.
  void offerRemotely(const JobEntry& entry, PathReach reach);

private:
  Sharing(Workspace& space, Remotes* remotes, const CompilePlan& plan)
      : space_(space), remotes_(remotes), plan_(plan) {}

  std::optional<SharedResult> findLocally();
  std::optional<SharedResult> findIn(size_t remote);
  std::optional<SharedResult> take(const Provenance& provenance,
                                   function_ref<std::optional<JobProduct>()> loadProduct);
  template <class T> std::optional<T> fetch(size_t remote, const RemoteKey& key);
  std::optional<Provenance> loadProvenance(const JobEntry& entry, StringRef root, PathReach reach);
  std::optional<JobProduct> loadProduct(const JobEntry& entry);
  bool namesOutputs(const JobProduct& product) const;

  Workspace& space_;
  Remotes* remotes_;
  const CompilePlan& plan_;
  std::string storeFolder_;
  std::string root_;
  PortableCommand command_;
  Digest key_;
  ActionKey owner_; ///< Of the stamps of the facts that are checked.
  std::optional<TiedResult> tied_;
  std::map<size_t, Bundle> seen_; ///< What each remote had, which a new bundle takes over.
};

} // namespace cairn
