#include "server/embedded_executor.h"

#include "daemon/address.h"
#include "job/header_origin.h"
#include "server/stored_modules.h"
#include "support/process.h"

#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;

/// How often a silent process is looked at.
constexpr auto glance = 200ms;
/// How long a server that is not suspended gets to start a job.
constexpr auto patience = 3s;

/// Waits for a message, and kills `process` if it is suspended or outlasts `limit`.
Expected<WorkerMessage> await(const Channel& channel, pid_t process,
                              std::optional<std::chrono::milliseconds> limit) {
  // Ctrl-Z stops a worker of our own with us, and it may be continued a moment after us.
  int suspensions = 0;
  for (auto waited = glance; !channel.waitForInput(glance); waited += glance) {
    const ProcessState state = process == 0 ? ProcessState::Alive : stateOf(process);
    // A server that is stopped keeps the connection of a runner that has died open.
    if (state == ProcessState::Ended && !limit && !channel.waitForInput(0ms))
      return makeError("the worker has ended");
    suspensions = state == ProcessState::Suspended ? suspensions + 1 : 0;
    if (suspensions == 2 || (limit && waited >= *limit)) {
      killDaemon(process);
      return makeError("the worker is stuck");
    }
  }
  return channel.receive<WorkerMessage>();
}

Error answer(const Channel& channel, ModuleMessage message, ModuleKeeper& keeper) {
  if (const auto* query = std::get_if<ModuleQuery>(&message))
    return channel.send(keeper.findModule(*query));
  if (auto* built = std::get_if<BuiltModule>(&message))
    return channel.send(keeper.keepModule(std::move(*built)));
  return channel.send(keeper.findChange(std::get<std::vector<ImplicitModule>>(message)));
}

/// Without a host, nothing is found or granted.
Error answer(const Channel& channel, const FragmentMessage& message, FragmentHost* host) {
  if (const auto* keys = std::get_if<std::vector<FragmentKey>>(&message))
    return channel.send(host != nullptr ? host->findFragments(*keys)
                                        : std::vector<std::optional<std::string>>(keys->size()));
  if (std::get<CoreCall>(message) == CoreCall::Claim)
    return channel.send(host != nullptr && host->claimCore());
  if (host != nullptr)
    host->releaseCores();
  return channel.send(true);
}

enum class Peer : uint8_t { Server, OwnRunner };

/// `hear` gets each message that comes ahead of the outcome, and answers it if need be.
Expected<CompileOutcome> converse(const Channel& channel, Peer peer, const ClientMessage& request,
                                  function_ref<Error(WorkerMessage&)> hear) {
  channel.limitStalls(patience);
  CAIRN_TRY(channel.send(request));
  for (pid_t runner = 0;;) {
    CAIRN_ASSIGN(WorkerMessage message,
                 peer == Peer::Server && runner == 0
                     ? await(channel, ownPeerOf(channel).value_or(0), patience)
                     : await(channel, runner, std::nullopt));
    if (auto* outcome = std::get_if<CompileOutcome>(&message))
      return std::move(*outcome);
    if (const auto* started = std::get_if<Started>(&message))
      runner = started->pid;
    CAIRN_TRY(hear(message));
  }
}

/// Has the worker compile, and serves it from the store meanwhile.
Expected<CompileOutcome> attend(const Channel& channel, Peer peer, const JobRequest& job,
                                const Task& task, const std::string& storeFolder) {
  StoredModules modules(*task.store, storeFolder, static_cast<bool>(task.findBackendResult));
  std::vector<ProgramFile> compiler;
  const auto hear = [&](WorkerMessage& message) -> Error {
    if (auto* call = std::get_if<ModuleMessage>(&message))
      return answer(channel, std::move(*call), modules);
    if (const auto* call = std::get_if<FragmentMessage>(&message))
      return answer(channel, *call, task.fragments);
    if (const auto* input = std::get_if<BackendInput>(&message))
      return channel.send(task.findBackendResult(*input, compiler));
    compiler = std::move(std::get<Started>(message).programFiles);
    if (task.whileWaiting)
      task.whileWaiting(compiler);
    modules.setCompiler(compiler);
    return Error::success();
  };
  CAIRN_ASSIGN(CompileOutcome outcome, converse(channel, peer, job, hear));
  if (auto* execution = std::get_if<Execution>(&outcome)) {
    execution->programFiles = std::move(compiler);
    modules.addFacts(*execution);
    restateByOrigin(*task.store, *execution);
  }
  return outcome;
}

bool namesEmbeddedClang(const Task& task, const WorkerPaths& paths) {
  const auto named = statPath(task.command.program), embedded = statPath(paths.clang);
  // By its real path too: a hard link elsewhere would look for its libraries there.
  return named && embedded && named->identity == embedded->identity &&
         realPath(task.command.program) == realPath(paths.clang);
}

CompileRequest makeRequest(const Task& task) {
  CompileRequest request{.command = task.command,
                         .directory = statPath(".").value_or(FileStat()).identity,
                         .display = currentDisplay(CompilerFamily::Clang),
                         .edits = task.edits,
                         .reusesBackend = static_cast<bool>(task.findBackendResult),
                         .root = task.root.str()};
  request.command.prefix.clear(); // A checkpoint serves the command with any prefix, or none.
  for (char** variable = environ; *variable != nullptr; ++variable)
    request.environment.emplace_back(*variable);
  return request;
}

} // namespace

Expected<CompileOutcome> EmbeddedExecutor::submit(const WorkerPaths& paths, JobRequest& job,
                                                  const Task& task) const {
  // A preloaded library, such as fakeroot's, would be missing from the server, or outstay its job.
  if (settings_.server && environmentValue("LD_PRELOAD").value_or("").empty())
    if (const auto server =
            orNothing((job.onlyResumes ? findServer : reachServer)(paths, settings_.folder)))
      if (auto outcome = orNothing(attend(*server, Peer::Server, job, task, settings_.folder)))
        return std::move(*outcome);
  if (job.onlyResumes)
    return Declined{};
  job.compile.usesCheckpoints = false;
  CAIRN_ASSIGN(const auto runner, startRunner(paths));
  return attend(runner->channel(), Peer::OwnRunner, job, task, settings_.folder);
}

Expected<std::optional<Execution>> EmbeddedExecutor::compile(const Task& task,
                                                             bool onlyResumes) const {
  if (task.plan.family != CompilerFamily::Clang)
    return std::nullopt;
  const WorkerPaths paths = findPaths_();
  if (!namesEmbeddedClang(task, paths))
    return std::nullopt;

  JobRequest job{makeRequest(task), SoftLimits::current(), settings_.memoryBudget()};
  job.compile.usesCheckpoints = true;
  job.mayResume = job.compile.reusesBackend;
  job.onlyResumes = onlyResumes;
  std::optional<CompileOutcome> outcome = orNothing(submit(paths, job, task));
  if (const auto* needs = outcome ? std::get_if<NeedsPlainLocations>(&*outcome) : nullptr) {
    const std::string cause = needs->cause;
    job.compile.usesCheckpoints = job.mayResume = false;
    outcome = orNothing(submit(paths, job, task));
    if (auto* execution = outcome ? std::get_if<Execution>(&*outcome) : nullptr)
      std::tie(execution->reuse.checkpoint, execution->reuse.detail) =
          std::pair(CheckpointUse::Unsupported, cause);
  }
  if (const auto* bypass = outcome ? std::get_if<Bypass>(&*outcome) : nullptr)
    return bypassError(bypass->reason, bypass->detail);
  if (auto* execution = outcome ? std::get_if<Execution>(&*outcome) : nullptr)
    return std::move(*execution);
  return std::nullopt;
}

Expected<Execution> replayInWorker(const WorkerPaths& paths, ReplayRequest request) {
  CAIRN_ASSIGN(const auto runner, startRunner(paths));
  const auto hear = [&](WorkerMessage& message) -> Error {
    if (const auto* call = std::get_if<FragmentMessage>(&message))
      return answer(runner->channel(), *call, /*host=*/nullptr);
    if (!std::holds_alternative<Started>(message))
      return makeError("the embedded compiler asked for more than the job's stored inputs");
    return Error::success();
  };
  CAIRN_ASSIGN(CompileOutcome outcome,
               converse(runner->channel(), Peer::OwnRunner, std::move(request), hear));
  if (auto* execution = std::get_if<Execution>(&outcome))
    return std::move(*execution);
  return makeError("the embedded compiler could not run the job");
}

} // namespace cairn
