#include "cli/dispatcher.h"

#include "cli/installation.h"
#include "job/claim.h"
#include "job/counters.h"
#include "trace/prefix_executor.h"

#include <llvm/Support/Threading.h>

namespace cairn {
namespace {

/// A build through a prefix runs more jobs than this machine can, and a `git pull` looks like an
/// edit to each of them. So only a few at a time may stay.
std::optional<Fd> claimSeat(const std::string& storeFolder) {
  const unsigned cores = llvm::hardware_concurrency().compute_thread_count();
  for (uint64_t seat = 0; seat < (cores + 1) / 2; ++seat)
    if (auto claim = claimWork(storeFolder, {Hasher("seat").add(seat).finish()}))
      return claim;
  return std::nullopt;
}

std::optional<Execution> sendOut(const Task& task, const std::string& storeFolder) {
  std::optional<Execution> execution = runThroughPrefix(task, findTraceShim());
  llvm::consumeError(Counters::update(storeFolder, [&](Counters& counters) {
    counters.count(execution ? Total::PrefixCompiles : Total::PrefixFallbacks);
  }));
  return execution;
}

} // namespace

Dispatcher::Dispatcher(const Settings& settings)
    : settings_(settings), embedded_(settings, findWorkerPaths) {}

Expected<std::optional<Execution>> Dispatcher::run(const Task& task) {
  if (canDistribute(task)) {
    const std::optional<Fd> seat =
        task.isSourceEdited && settings_.server ? claimSeat(settings_.folder) : std::nullopt;
    CAIRN_ASSIGN(std::optional<Execution> execution,
                 seat ? embedded_.run(task) : embedded_.resume(task));
    if (!execution)
      execution = sendOut(task, settings_.folder);
    if (execution)
      return execution;
  }
  return embedded_.run(task);
}

} // namespace cairn
