// The messages between the launcher and the worker's processes. Both ends are always of one build.
//
//   launcher --ClientMessage--> server --Assignment, with the connection--> runner
//   launcher <--WorkerMessage-- runner --RunnerMessage--> server --Spawn--> checkpoint
//
// A runner is a process that does one compile. The server forks it, or has a checkpoint fork it.
// Without a server the launcher starts the worker as its own runner.
#pragma once

#include "daemon/limits.h"
#include "frontend/host.h"

namespace cairn {

struct JobRequest {
  CompileRequest compile;
  SoftLimits limits;
  uint64_t memoryBudget = 0;
  bool mayResume = false;
  bool onlyResumes = false; ///< If no checkpoint can serve it, it is Declined.

  static auto fields(auto& self) {
    return std::tie(self.compile, self.limits, self.memoryBudget, self.mayResume, self.onlyResumes);
  }
};

struct StatusRequest {
  static auto fields(auto&) { return std::tie(); }
};

struct StopRequest {
  static auto fields(auto&) { return std::tie(); }
};

using ClientMessage = std::variant<JobRequest, ReplayRequest, StatusRequest, StopRequest>;

struct Started {
  int32_t pid = 0;
  std::vector<ProgramFile> programFiles;

  static auto fields(auto& self) { return std::tie(self.pid, self.programFiles); }
};

struct ServerStatus {
  int32_t pid = 0;
  uint64_t jobs = 0;
  uint64_t checkpoints = 0;
  uint64_t memoryBytes = 0;
  uint64_t memoryBudget = 0;

  static auto fields(auto& self) {
    return std::tie(self.pid, self.jobs, self.checkpoints, self.memoryBytes, self.memoryBudget);
  }
};

/// A call of a ModuleKeeper, by its argument. It wants the call's result back.
using ModuleMessage = std::variant<ModuleQuery, BuiltModule, std::vector<ImplicitModule>>;

enum class CoreCall : uint8_t { Claim, Release };
constexpr CoreCall lastOf(CoreCall) { return CoreCall::Release; }

/// A call of a FragmentHost. It wants the call's result back, or `true` if there is none.
using FragmentMessage = std::variant<std::vector<FragmentKey>, CoreCall>;

/// A job is answered by Started, any ModuleMessage or FragmentMessage, any BackendInput (which
/// wants an optional<BackendResult> back), and the outcome.
using WorkerMessage =
    std::variant<Started, ModuleMessage, FragmentMessage, BackendInput, CompileOutcome>;

struct Assignment {
  JobRequest job;
  /// What to report if the compile does not resume from a checkpoint.
  Refusal whyNotResumed;

  static auto fields(auto& self) { return std::tie(self.job, self.whyNotResumed); }
};

/// Comes with the channel to the new checkpoint.
struct Parked {
  int32_t pid = 0;
  CheckpointPlace place;

  static auto fields(auto& self) { return std::tie(self.pid, self.place); }
};

struct SpareReady {
  int32_t pid = 0;

  static auto fields(auto& self) { return std::tie(self.pid); }
};

using RunnerMessage = std::variant<Refusal, Parked, SpareReady>;

/// Asks a checkpoint for a runner, and comes with the channel on which that will be assigned a job.
struct Spawn {
  bool isSpare = false; ///< No job is waiting yet, so there is time to take page faults ahead.

  static auto fields(auto& self) { return std::tie(self.isSpare); }
};

} // namespace cairn
