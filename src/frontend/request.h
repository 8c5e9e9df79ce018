// What the embedded compiler is asked, and what it can answer. Nothing here needs clang.
#pragma once

#include "job/command.h"
#include "job/display.h"
#include "job/execution.h"

#include <variant>

namespace cairn {

struct CompileRequest {
  Command command;
  FileIdentity directory; ///< What `command.directory` must lead to.
  std::vector<std::string> environment;
  Display display;
  std::vector<Edit> edits;
  bool usesCheckpoints = false;
  bool reusesBackend = false;
  std::string root; ///< Of the checkout.

  static auto fields(auto& self) {
    return std::tie(self.command, self.directory, self.environment, self.display, self.edits,
                    self.usesCheckpoints, self.reusesBackend, self.root);
  }
};

/// To compile again from stored bytes, reading no file.
struct ReplayRequest {
  std::string directory;
  Mode mode = Mode::Exact;
  IncludeTree tree;
  std::vector<std::string> contents; ///< One for each of the tree's inputs.

  static auto fields(auto& self) {
    return std::tie(self.directory, self.mode, self.tree, self.contents);
  }
};

/// The compiler must run as a process of its own: the job is more than one `-cc1`, or went wrong
/// in a way that only the real driver reports rightly.
struct Declined {
  static auto fields(auto&) { return std::tie(); }
};

/// The result would show the room that was reserved for edits. Ask again without checkpoints.
struct NeedsPlainLocations {
  std::string cause;

  static auto fields(auto& self) { return std::tie(self.cause); }
};

using CompileOutcome = std::variant<Declined, Execution, Bypass, NeedsPlainLocations>;

} // namespace cairn
