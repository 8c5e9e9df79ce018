#include "server/server.h"

#include "daemon/address.h"
#include "server/checkpoint_table.h"
#include "server/compiler_files.h"
#include "server/runner.h"
#include "server/worker_launch.h"
#include "support/memory.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>

#include <csignal>
#include <thread>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;
using Clock = CheckpointTable::Clock;

constexpr std::chrono::milliseconds idleLimit = 1h;
constexpr size_t usualServerCount = 3;
constexpr auto housekeepingInterval = 2000ms;
/// For a process that has begun a message, or that should be reading one.
constexpr auto stallLimit = 500ms;
/// How long after the last job the build counts as over.
constexpr auto settleDelay = 30ms;
constexpr size_t maxSparesAtOnce = 4;

/// A job, from its arrival until its runner has ended.
struct Job {
  Channel client;
  Assignment assignment;
  Lineage lineage;
  Channel runner;
  pid_t checkpoint = 0; ///< The one that the runner came from, if any.

  Interest interest() const {
    const CompileRequest& request = assignment.job.compile;
    const auto isSource = [&](const Edit& edit) {
      return llvm::is_contained(request.command.arguments, edit.path);
    };
    if (request.edits.empty())
      return checkpoint != 0 ? Interest::SourceEdited : Interest::Built;
    return llvm::any_of(request.edits, isSource) ? Interest::SourceEdited : Interest::HeaderEdited;
  }
};

/// Gives the channel to the new runner, or none.
Channel spawnRunner(const Checkpoint& checkpoint, Spawn spawn) {
  auto ends = orNothing(Channel::makePair());
  if (!ends || llvm::errorToBool(checkpoint.control.send(spawn, ends->second.fd())))
    return {};
  ends->first.limitStalls(stallLimit);
  return std::move(ends->first);
}

bool killIfSuspended(pid_t process) {
  const bool isSuspended = stateOf(process) == ProcessState::Suspended;
  if (isSuspended)
    killDaemon(process);
  return isSuspended;
}

/// Gives the channel to the checkpoint's spare or to a new runner, or none.
Channel takeRunner(Checkpoint& checkpoint) {
  std::optional<Checkpoint::Spare> spare = std::exchange(checkpoint.spare, std::nullopt);
  if (spare && killIfSuspended(spare->pid))
    spare.reset();
  if (killIfSuspended(checkpoint.pid))
    return {};
  return spare ? std::move(spare->channel) : spawnRunner(checkpoint, {.isSpare = false});
}

void decline(const Channel& client) {
  client.limitStalls(stallLimit);
  llvm::consumeError(client.send(WorkerMessage(CompileOutcome(Declined{}))));
}

/// Each is a process with a descriptor in the server, however small. Half are left for jobs.
size_t maxCheckpoints() {
  constexpr long most = 2000;
  return std::min(::sysconf(_SC_OPEN_MAX) / 2, most);
}

class Server {
public:
  Server(Fd listener, const std::string& storeFolder, ArrayRef<ProgramFile> compiler)
      : listener_(std::move(listener)), storeFolder_(storeFolder), compiler_(compiler) {}

  void run() {
    for (lookAround(); !isStopping_; lookAround()) {
      handleEvents();
      while (::waitpid(-1, nullptr, WNOHANG) > 0) {
      }
    }
    shutDown();
  }

private:
  /// Handles at most one event, since a handler may change any of the lists.
  void handleEvents() {
    std::vector<pollfd> watched;
    std::vector<std::function<void()>> handlers;
    const auto watch = [&](int fd, std::function<void()> handler) {
      watched.push_back({.fd = fd, .events = POLLIN});
      handlers.push_back(std::move(handler));
    };
    for (auto job = jobs_.begin(); job != jobs_.end(); ++job)
      watch(job->runner.fd(), [this, job] { hearRunner(job); });
    for (auto client = newcomers_.begin(); client != newcomers_.end(); ++client)
      watch(client->fd(), [this, client] { hearClient(client); });
    watch(listener_.get(), [this] { admit(); });
    for (Checkpoint& checkpoint : table_.all()) {
      watch(checkpoint.control.fd(), [this, pid = checkpoint.pid] { table_.remove(pid); });
      if (checkpoint.spare)
        watch(checkpoint.spare->channel.fd(), [this, &checkpoint] { hearSpare(checkpoint); });
    }
    const auto timeout = unsettled_.empty() ? housekeepingInterval : settleDelay;
    if (::poll(watched.data(), watched.size(), static_cast<int>(timeout.count())) == 0)
      return settle();
    for (const auto [event, handler] : llvm::zip_equal(watched, handlers))
      if (event.revents != 0)
        return handler();
  }

  void admit() {
    Channel client = admitClient(listener_);
    if (!client && errno == EMFILE) {
      isStopping_ = table_.all().empty();
      table_.trim(budget_, table_.all().size() / 2);
    }
    if (client)
      newcomers_.push_back(std::move(client));
  }

  void hearClient(std::list<Channel>::iterator newcomer) {
    Channel client = std::move(*newcomer);
    newcomers_.erase(newcomer);
    client.limitStalls(stallLimit);
    std::optional<ClientMessage> message = orNothing(client.receive<ClientMessage>());
    client.limitStalls(0ms);
    if (!message)
      return;
    if (auto* request = std::get_if<JobRequest>(&*message))
      return begin(std::move(client), std::move(*request));
    if (std::holds_alternative<StatusRequest>(*message))
      return llvm::consumeError(client.send(
          ServerStatus{::getpid(), jobCount_, table_.all().size(), table_.totalBytes(), budget_}));
    if (std::holds_alternative<StopRequest>(*message)) {
      isStopping_ = true;
      ::dup(client.fd()); // The client waits for this copy to close, at the exit.
    }
  }

  void begin(Channel client, JobRequest request) {
    if (!areUnchanged(compiler_)) {
      isStopping_ = true;
      return;
    }
    ++jobCount_;
    lastJobAt_ = Clock::now();
    budget_ = request.memoryBudget;
    request.compile.usesCheckpoints &= budget_ != 0;
    const Lineage lineage = lineageOf(request.compile);
    const Refusal why{budget_ == 0 || table_.wasEvicted(lineage) ? CheckpointUse::Evicted
                                                                 : CheckpointUse::NoneYet};
    jobs_.push_back({std::move(client), {std::move(request), why}, lineage});
    assign(std::prev(jobs_.end()));
  }

  void assign(std::list<Job>::iterator job) {
    if (resume(*job))
      return;
    if (job->assignment.job.onlyResumes)
      decline(job->client);
    else if (forkRunner(*job))
      return;
    jobs_.erase(job);
  }

  /// Hands the job to the deepest checkpoint that answers, and drops those that do not.
  bool resume(Job& job) {
    if (!job.assignment.job.mayResume || !job.assignment.job.compile.usesCheckpoints)
      return false;
    for (Checkpoint* checkpoint : table_.of(job.lineage)) {
      job.checkpoint = checkpoint->pid;
      job.runner = takeRunner(*checkpoint);
      if (job.runner && !llvm::errorToBool(job.runner.send(job.assignment, job.client.fd())))
        return true;
      table_.remove(job.checkpoint);
    }
    return false;
  }

  bool forkRunner(Job& job) const {
    auto ends = orNothing(Channel::makePair());
    const pid_t runner = ends ? ::fork() : -1;
    if (runner < 0)
      return false;
    if (runner == 0) {
      closeAllBut({job.client.fd(), ends->second.fd()});
      runAssignment(std::move(job.assignment), std::move(job.client), std::move(ends->second),
                    compiler_);
    }
    job.checkpoint = 0;
    job.runner = std::move(ends->first);
    return true;
  }

  void hearRunner(std::list<Job>::iterator job) {
    Fd passed;
    std::optional<RunnerMessage> message = orNothing(job->runner.receive<RunnerMessage>(&passed));
    if (!message) {
      end(job);
    } else if (auto* refusal = std::get_if<Refusal>(&*message)) {
      table_.remove(job->checkpoint);
      job->assignment.whyNotResumed = std::move(*refusal);
      assign(job);
    } else if (auto* parked = std::get_if<Parked>(&*message)) {
      Channel control(std::move(passed));
      control.limitStalls(stallLimit);
      table_.add({job->lineage, std::move(parked->place), parked->pid, std::move(control),
                  residentAnonymousMemoryOf(parked->pid)},
                 ownBudget());
      table_.markUsed(job->lineage, job->interest(), Clock::now());
      trim();
    }
  }

  void end(std::list<Job>::iterator job) {
    lastJobAt_ = Clock::now();
    table_.markUsed(job->lineage, job->interest(), lastJobAt_);
    if (job->interest() == Interest::SourceEdited)
      unsettled_.push_back(job->lineage);
    jobs_.erase(job);
  }

  /// Makes spares for the files just edited, once the build has left the processor alone.
  void settle() {
    if (!jobs_.empty())
      return;
    for (const Lineage& lineage : llvm::ArrayRef(unsettled_).take_back(maxSparesAtOnce))
      for (Checkpoint* checkpoint : table_.of(lineage))
        if (!checkpoint->spare && checkpoint->place.isInSource && checkpoint->bytes < budget_ / 4)
          if (Channel spare = spawnRunner(*checkpoint, {.isSpare = true}))
            checkpoint->spare = {.channel = std::move(spare), .bytes = checkpoint->bytes};
    unsettled_.clear();
    trim();
  }

  void hearSpare(Checkpoint& checkpoint) {
    const auto message = orNothing(checkpoint.spare->channel.receive<RunnerMessage>());
    if (const auto* ready = message ? std::get_if<SpareReady>(&*message) : nullptr)
      checkpoint.spare = {std::move(checkpoint.spare->channel), ready->pid,
                          residentAnonymousMemoryOf(ready->pid)};
    else
      checkpoint.spare.reset();
    trim();
  }

  uint64_t ownBudget() const { return budget_ / serverCount_; }
  void trim() { table_.trim(ownBudget(), maxCheckpoints()); }

  /// A store's servers split the budget. Where each job has a sandbox of its own, each starts a
  /// server that no other can reach, and those must not pile up.
  void lookAround() {
    if (Clock::now() - lookedAroundAt_ < housekeepingInterval)
      return;
    lookedAroundAt_ = Clock::now();
    serverCount_ = std::max<size_t>(listAddresses(Daemon::Server, storeFolder_).size(), 1);
    trim();
    isStopping_ |= statPath(storeFolder_).value_or(FileStat()).identity != storeIdentity_;
    const bool isOneOfMany = serverCount_ > usualServerCount && jobCount_ <= 1;
    isStopping_ |= jobs_.empty() &&
                   Clock::now() - lastJobAt_ >= (isOneOfMany ? housekeepingInterval : idleLimit);
  }

  /// Jobs that are running finish by themselves.
  void shutDown() {
    listener_.reset();
    newcomers_.clear();
    jobs_.clear();
    table_.all().clear();
    for (const auto deadline = Clock::now() + 2s;
         ::waitpid(-1, nullptr, WNOHANG) >= 0 && Clock::now() < deadline;)
      std::this_thread::sleep_for(200us);
  }

  Fd listener_;
  std::string storeFolder_;
  FileIdentity storeIdentity_ = statPath(storeFolder_).value_or(FileStat()).identity;
  std::vector<ProgramFile> compiler_;
  std::list<Channel> newcomers_;
  std::list<Job> jobs_;
  CheckpointTable table_;
  std::vector<Lineage> unsettled_;
  uint64_t budget_ = 0;
  uint64_t jobCount_ = 0;
  size_t serverCount_ = 1;
  Clock::time_point lookedAroundAt_;
  Clock::time_point lastJobAt_ = Clock::now();
  bool isStopping_ = false;
};

} // namespace

void serve(Fd listener, const std::string& storeFolder, ArrayRef<ProgramFile> compiler) {
  ::prctl(PR_SET_CHILD_SUBREAPER, 1); // Checkpoints outlive the runners that fork them.
  SoftLimits::highest().apply();
  Server(std::move(listener), storeFolder, compiler).run();
}

} // namespace cairn
