// The launcher's side of implicit modules: it finds and keeps them for the embedded compiler, which
// never opens the store.
//
//   module key (of the options and the compiler) -> Candidates ~> entry key -> StoredModule
//   StoredModule -> the bytes and the facts of the module and of its imports
//
// A module is stored as soon as it is built, and jobs that want it meanwhile wait for it.
#pragma once

#include "job/execution.h"
#include "job/workspace.h"

namespace cairn {

class StoredModules final : public ModuleKeeper {
public:
  /// Unless `mayReuse`, every module is built afresh.
  StoredModules(Store& store, std::string storeFolder, bool mayReuse)
      : space_(store), storeFolder_(std::move(storeFolder)), mayReuse_(mayReuse) {}

  /// Call before finding or keeping a module.
  void setCompiler(ArrayRef<ProgramFile> files) { compiler_ = files; }

  std::vector<LoadedModule> findModule(const ModuleQuery& query) override;
  std::optional<ImplicitModule> keepModule(BuiltModule module) override;
  std::optional<std::string> findChange(const std::vector<ImplicitModule>& modules) override;

  /// Adds the facts of the execution's modules to its own.
  void addFacts(Execution& execution);

private:
  std::optional<ActionKey> keyOf(const Digest& options);
  std::vector<LoadedModule> findUnder(const ActionKey& key, ArrayRef<ImplicitModule> present);
  std::vector<LoadedModule> loadAll(ArrayRef<ImplicitModule> modules);
  Error commit();

  Workspace space_;
  std::string storeFolder_;
  bool mayReuse_;
  std::vector<ProgramFile> compiler_;
  std::map<ActionKey, Fd> claims_; ///< For the modules that this job is building.
};

} // namespace cairn
