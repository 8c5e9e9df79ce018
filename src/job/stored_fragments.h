// The launcher's side of function reuse: it finds and keeps fragments for the embedded compiler,
// which never opens the store.
//
//   fragment key and the compiler's identity -> the fragment's bytes
//   list key (of an object's content id)     -> FragmentList
#pragma once

#include "job/schema.h"
#include "job/spare_cores.h"
#include "job/workspace.h"

namespace cairn {

template <> inline constexpr StringRef schemaTag<FragmentList> = "cairn fragments\n";
inline std::vector<ObjectId> referencesOf(const FragmentList&) { return {}; }

class StoredFragments final : public FragmentHost {
public:
  /// Unless `mayReuse`, it finds nothing.
  StoredFragments(Workspace& space, bool mayReuse) : space_(space), mayReuse_(mayReuse) {}

  /// Call before finding or keeping a fragment.
  void setCompiler(ArrayRef<ProgramFile> files);

  std::vector<std::optional<std::string>> findFragments(ArrayRef<FragmentKey> keys) override;
  bool claimCore() override { return cores_.claim(); }
  void releaseCores() override { cores_.release(); }

  /// Moves the execution's fragments to `space.pending`.
  void keep(Execution& execution);

private:
  ActionKey entryOf(const FragmentKey& key) const;

  Workspace& space_;
  bool mayReuse_;
  std::optional<Digest> compiler_;
  std::vector<ActionKey> used_;
  SpareCores cores_;
};

/// Nothing unless these bytes were assembled from fragments.
std::optional<FragmentList> findFragmentList(Store& store, const ObjectId& object);

} // namespace cairn
