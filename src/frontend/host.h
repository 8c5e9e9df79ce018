// The interface between the embedded compiler and the worker's process that runs it.
#pragma once

#include "frontend/request.h"

namespace cairn {

/// Where the parser stands.
struct CheckpointPlace {
  std::string file;
  bool isInSource = false; ///< Rather than in a header.
  uint64_t line = 0;
  uint64_t textBytes = 0; ///< How much has been parsed, in all files.

  static auto fields(auto& self) {
    return std::tie(self.file, self.isInSource, self.line, self.textBytes);
  }
};

/// Why a checkpoint cannot serve a request.
struct Refusal {
  CheckpointUse use = CheckpointUse::InputChanged;
  std::string detail;

  static auto fields(auto& self) { return std::tie(self.use, self.detail); }
};

/// What the embedded compiler needs from the process around it. That process has one thread,
/// never opens the store, and ends after one compile, since clang leaves global state behind.
class CompileHost : public ModuleKeeper, public FragmentHost {
public:
  /// Forks a checkpoint, and returns nothing. Each time that the checkpoint is asked to resume,
  /// this returns again, in a new process, with the request; `accept` or `refuse` must follow.
  virtual std::optional<CompileRequest> park(const CheckpointPlace& place) = 0;
  virtual void accept() = 0;
  [[noreturn]] virtual void refuse(const Refusal& refusal) = 0;

  virtual std::optional<BackendResult> findBackendResult(const BackendInput& input) = 0;

  /// Answers the request and ends the process.
  [[noreturn]] virtual void finish(CompileOutcome outcome) = 0;
};

} // namespace cairn
