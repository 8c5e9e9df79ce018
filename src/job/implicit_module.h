// With `-fmodules`, a compile builds the modules that it needs on its way. These are kept in the
// store like results, each with the facts of its own build. Here is what the embedded compiler and
// the launcher say to each other about them.
#pragma once

#include "job/fact.h"

namespace cairn {

struct ImplicitModule {
  std::string path; ///< Where clang believes it to be, in its module cache.
  ObjectId content;
  ObjectId facts; ///< A FactList, without the facts of the modules that it imports.

  static auto fields(auto& self) { return std::tie(self.path, self.content, self.facts); }
};

/// A module that another imports, directly or not.
struct ModuleImport {
  ImplicitModule module;
  /// Whether the compile had it before it began on the importer. The importer's own build might
  /// have come by the module map under another name, and so have made other bytes.
  bool wasPresent = false;

  static auto fields(auto& self) { return std::tie(self.module, self.wasPresent); }
};

struct ModuleQuery {
  Digest options; ///< Of all that the build starts from, but files and the compiler.
  std::vector<ImplicitModule> present;

  static auto fields(auto& self) { return std::tie(self.options, self.present); }
};

struct LoadedModule {
  ImplicitModule module;
  std::string bytes; ///< Empty for a module whose build prints something.

  static auto fields(auto& self) { return std::tie(self.module, self.bytes); }
};

struct BuiltModule {
  Digest options;
  std::string path;
  std::string bytes;
  std::vector<Fact> facts;
  std::vector<ModuleImport> imports;

  static auto fields(auto& self) {
    return std::tie(self.options, self.path, self.bytes, self.facts, self.imports);
  }
};

/// Where a compile's implicit modules are kept.
class ModuleKeeper {
public:
  virtual ~ModuleKeeper() = default;

  /// The module, after those of its imports that are not present; or none, if it must be built.
  virtual std::vector<LoadedModule> findModule(const ModuleQuery& query) = 0;
  /// Nothing if it could not be stored.
  virtual std::optional<ImplicitModule> keepModule(BuiltModule module) = 0;
  /// The subject of a fact of `modules` that no longer holds.
  virtual std::optional<std::string> findChange(const std::vector<ImplicitModule>& modules) = 0;
};

} // namespace cairn
