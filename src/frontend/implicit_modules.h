// The modules that a `-fmodules` compile builds on its way. The result is that of clang with an
// empty module cache, but each module comes from the store if its facts hold.
//
// When clang finds a module missing, it takes a lock to build it. That is the hook: the module is
// fetched, or built here with a recording file system of its own, and clang is told that another
// process has done the work. The job is declined if it needs the real module cache, or if a
// module's build prints anything, since then the state of that cache shows.
#pragma once

#include "frontend/module_folder.h"
#include "frontend/surroundings.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cairn {

class ImplicitModules {
public:
  ImplicitModules(const CompileRequest& request, CompileHost& host, ModuleFolder& folder,
                  const Surroundings& surroundings)
      : request_(request), host_(host), folder_(folder), surroundings_(surroundings) {}

  /// Call before any module is looked for.
  void prepare(clang::CompilerInstance& compiler);
  /// Puts the module that clang wants at `path` into the folder. False if the job must be
  /// declined.
  bool provide(StringRef path);

private:
  class Build;

  const CompileRequest& request_;
  CompileHost& host_;
  ModuleFolder& folder_;
  const Surroundings& surroundings_;
  std::vector<clang::CompilerInstance*> importers_; ///< The one that is parsing comes last.
};

} // namespace cairn
