#include "recipe/compiles.h"

#include "job/claim.h"
#include "job/counters.h"
#include "job/keys.h"
#include "job/lookup.h"
#include "job/outputs.h"
#include "recipe/scratch.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/Threading.h>

#include <deque>

#include <poll.h>
#include <unistd.h>

namespace cairn {

struct Compiles::Running {
  size_t index;
  std::string output;
  Fd claim; ///< On the output's name, which another process may want for the same compile.
  pid_t process;
  Fd ending; ///< Readable once it has ended.
};

Command Compiles::withOutput(Command command) const {
  const std::string name = quickKey(command).digest.hex().substr(0, 24);
  llvm::append_values(command.arguments, "-o", workFolderOf(settings_.folder) + "/" + name + ".o");
  command.prefix = settings_.prefix;
  return command;
}

std::optional<Product> Compiles::findHit(const Command& command, Messages messages) {
  // These are about jobs as the launcher runs them.
  if (settings_.disable || settings_.recache || settings_.verify || settings_.remarks ||
      !settings_.log.empty())
    return std::nullopt;
  const ActionKey key = quickKey(command);
  const auto visit = orNothing(Visit::to(command.directory));
  const auto match = visit ? findByQuickKey(space_, key).match : std::nullopt;
  if (!match || match->result.outputs.size() != 1)
    return std::nullopt;
  space_.store.markUsed({key, match->job});
  if (messages == Messages::All)
    printStreams(match->result.out, match->result.err, 0);
  return Product{match->result.outputs.front().content};
}

Expected<Compiles::Running> Compiles::start(const Command& command, size_t index, Fd claim) const {
  CAIRN_ASSIGN(const Fd nothing, openFile("/dev/null", O_RDONLY));
  ProcessSpec spec = throughCairn(launcher_, command);
  spec.redirects = {{nothing.get(), STDIN_FILENO}};
  CAIRN_ASSIGN(const pid_t process, spawn(spec));
  Fd ending = watchEnd(process);
  if (!ending)
    return systemError("cannot watch a compile");
  return Running{index, command.arguments.back(), std::move(claim), process, std::move(ending)};
}

Expected<bool> Compiles::run(ArrayRef<Command> commands, Messages messages,
                             function_ref<Error(size_t, Product)> take) {
  const size_t cores = llvm::hardware_concurrency().compute_thread_count();
  std::deque<std::pair<size_t, Command>> waiting;
  std::vector<Running> running;
  const llvm::scope_exit reap([&] {
    for (const Running& job : running)
      llvm::consumeError(waitFor(job.process).takeError());
  });
  const auto startSome = [&]() -> Error {
    while (!waiting.empty() && running.size() < cores) {
      const auto& [index, command] = waiting.front();
      auto claim = claimWork(settings_.folder, {Digest::of(command.arguments.back())});
      if (!claim)
        break;
      CAIRN_ASSIGN(Running job, start(command, index, std::move(*claim)));
      running.push_back(std::move(job));
      waiting.pop_front();
    }
    return Error::success();
  };

  // A claim that fails must mean that somebody has it.
  CAIRN_TRY(openFile(Counters::pathIn(settings_.folder), O_RDWR | O_CREAT).takeError());
  ::mkdir(workFolderOf(settings_.folder).c_str(), S_IRWXU);
  uint64_t hits = 0;
  for (const auto& [index, bare] : llvm::enumerate(commands)) {
    Command command = withOutput(bare);
    if (auto product = findHit(command, messages)) {
      ++hits;
      CAIRN_TRY(take(index, std::move(*product)));
    } else {
      waiting.emplace_back(index, std::move(command));
      CAIRN_TRY(startSome());
    }
  }
  llvm::consumeError(Counters::update(
      settings_.folder, [&](Counters& counters) { counters.count(Total::Hits, hits); }));

  bool succeeded = true;
  while (!waiting.empty() || !running.empty()) {
    std::vector<pollfd> endings;
    endings.reserve(running.size());
    for (const Running& job : running)
      endings.push_back({.fd = job.ending.get(), .events = POLLIN});
    ::poll(endings.data(), endings.size(), running.empty() ? 2 : -1);
    const auto ended = llvm::find_if(endings, [](const pollfd& each) { return each.revents != 0; });
    if (ended == endings.end()) {
      CAIRN_TRY(startSome());
      continue;
    }
    const auto position = running.begin() + (ended - endings.begin());
    Running job = std::move(*position);
    running.erase(position);
    CAIRN_ASSIGN(const ExitStatus status, waitFor(job.process));
    std::optional<std::string> bytes;
    if (status.succeeded()) {
      CAIRN_ASSIGN(bytes, readFile(job.output));
    }
    ::unlink(job.output.c_str());
    job.claim.reset();
    CAIRN_TRY(startSome());
    succeeded &= bytes.has_value();
    if (bytes)
      CAIRN_TRY(take(job.index, {objectId(*bytes), std::move(bytes)}));
  }
  return succeeded;
}

std::optional<FactList> Compiles::factsOf(const Command& command) {
  const ActionKey key = quickKey(withOutput(command));
  awaitBackground(settings_.folder, key);
  const auto visit = orNothing(Visit::to(command.directory));
  const auto match = visit ? findByQuickKey(space_, key).match : std::nullopt;
  const auto record = match ? load<JobRecord>(space_.store, match->entry.record) : std::nullopt;
  return record ? load<FactList>(space_.store, record->facts) : std::nullopt;
}

Expected<std::string> bytesOf(Store& store, Product product) {
  if (product.bytes)
    return std::move(*product.bytes);
  return loadContent(store, product.content);
}

} // namespace cairn
