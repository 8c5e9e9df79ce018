// What a driver's command line asks of the linker, as far as cairn must know before running it.
#pragma once

#include "job/compile_plan.h"

namespace cairn {

enum class Linking : uint8_t {
  No,
  AfterCompiling, ///< The command names sources too.
  Only,
};

/// A driver hands the linker every file whose extension it does not know.
bool isSource(StringRef name);

/// Quick for a compile.
Linking linkingOf(ArrayRef<std::string> arguments);

struct LinkPlan {
  CompilePlan driver;              ///< It has no source.
  std::vector<std::string> inputs; ///< The files that the command names.
  /// Whether the linker loads every object, and of an archive the members that it needs.
  bool loadsAsUsual = true;
};

/// Fails with a bypassError if it cannot be stored.
Expected<LinkPlan> planLink(const Command& command);

} // namespace cairn
