#include "jit/supervisor.h"

#include "jit/image_folder.h"
#include "jit/remote_host.h"
#include "jit/signals.h"
#include "jit/watcher.h"
#include "job/outputs.h"
#include "recipe/scratch.h"
#include "runtime/local_host.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <poll.h>
#include <sys/wait.h>

namespace cairn::jit {
namespace {

constexpr int failed = W_EXITCODE(failureStatus, 0);

/// The messages of a linker, which name it themselves.
void printFailure(Error error) {
  printError(StringRef(toString(std::move(error))).rtrim().str() + "\n");
}

class Supervisor {
public:
  Supervisor(const Invocation& invocation, const Settings& settings, Workspace& space,
             Session& session, Scratch scratch)
      : invocation_(invocation), settings_(settings), space_(space), session_(session),
        scratch_(std::move(scratch)) {}

  Expected<int> run() {
    if (plan_.isWatched) {
      CAIRN_ASSIGN(watcher_, Watcher::create());
      for (const Plan::Source& source : plan_.sources)
        watcher_->addFile(source.path());
    }
    CAIRN_ASSIGN(const bool isCompiled, compile(Compiles::Messages::All));
    if (!isCompiled && !watcher_)
      return failed;
    CAIRN_ASSIGN(host_, makeHost());
    CAIRN_ASSIGN(signals_, catchSignals());
    if (isCompiled)
      CAIRN_TRY(start());
    if (!isRunning_ && !watcher_)
      return failed;
    if (watcher_)
      CAIRN_TRY(followFacts(isCompiled));
    while (isRunning_ || (watcher_ && !isEnding_))
      CAIRN_TRY(awaitEvent());

    // Forks that outlive the program still need their compiler.
    while (invocation_.place.isHere() && !isEnding_ && session_.hasBoards())
      CAIRN_TRY(awaitEvent());
    host_.reset();
    if (!isEnding_)
      session_.finishPromotions();
    session_.bake();
    return status_;
  }

private:
  Expected<std::unique_ptr<runtime::Host>> makeHost() {
    const AgentSource agent{invocation_.privateFolder, scratch_.path(), plan_.foreignDriver, space_,
                            compiles_};
    if (!invocation_.place.on.empty())
      return connectHost(invocation_.place.on, agent, session_);
    if (invocation_.place.sandbox) {
      CAIRN_ASSIGN(const std::string directory, currentDirectory());
      return makeSandbox(directory, directory, {settings_.folder}, agent, session_);
    }
    CAIRN_ASSIGN(Fd listener, listenForPrograms(scratch_.path()));
    return runtime::makeLocalHost(scratch_.path(), listener.release(), session_);
  }

  Expected<bool> compile(Compiles::Messages messages) {
    compileStart_ = currentFileTime();
    const bool isCold =
        messages == Compiles::Messages::All && !find<ImageRecord>(space_.store, invocation_.image);
    return compiles_.run(commands_, messages, [&](size_t source, Product product) {
      contents_[source] = product.content;
      session_.take(source, std::move(product), isCold);
      return Error::success();
    });
  }

  /// If the link fails it says why, and nothing runs.
  Error start() {
    auto files = session_.build(findImage(space_, settings_, plan_, invocation_.image));
    if (!files) {
      printFailure(files.takeError());
      return Error::success();
    }
    runtime::Launch launch{std::move(*files), {""}};
    llvm::append_range(launch.arguments, invocation_.arguments);
    if (const std::optional<std::string> cause = host_->start(launch))
      return makeError(*cause);
    isRunning_ = true;
    return Error::success();
  }

  /// Watches what the compiles have read.
  Error followFacts(bool isCompiled) {
    bool isKnown = isCompiled, mayHaveMissed = false;
    for (const Command& command : commands_) {
      const auto facts = compiles_.factsOf(command);
      isKnown &= facts.has_value();
      mayHaveMissed |= facts && watcher_->addFacts(*facts, command.directory);
    }
    mayHaveMissed &= isCompiled;
    const bool hadTrees = watcher_->hasTrees();
    watcher_->forgetTrees();
    if (!isKnown) {
      std::set<std::string> folders{"."};
      for (const Plan::Source& source : plan_.sources)
        folders.insert(llvm::sys::path::parent_path(source.path()).str());
      for (const std::string& folder : folders)
        mayHaveMissed |= watcher_->addTree(folder, compileStart_) && !hadTrees;
    }
    return mayHaveMissed ? takeEdits(/*isSaved=*/!isCompiled) : Error::success();
  }

  Error takeEdits(bool isSaved) {
    const std::vector<ObjectId> before = contents_;
    CAIRN_ASSIGN(const bool isCompiled, compile(Compiles::Messages::OfMisses));
    if (isCompiled && isRunning_)
      CAIRN_TRY(reload());
    else if (isCompiled && (isSaved || before != contents_))
      CAIRN_TRY(restart());
    else if (isRunning_)
      printMessage("the program goes on as it was");
    return followFacts(isCompiled);
  }

  Error reload() {
    Expected<Session::Reload> outcome = session_.reload();
    if (!outcome) {
      printFailure(outcome.takeError());
      printMessage("the program goes on as it was");
    } else if (outcome->obstacle) {
      printMessage("restarting: " + *outcome->obstacle);
      return restart();
    } else if (!outcome->sources.empty()) {
      printMessage("reloaded " + llvm::join(outcome->sources, ", "));
    }
    return Error::success();
  }

  Error restart() {
    host_->kill();
    while (isRunning_) {
      pollfd bell{.fd = session_.bell(), .events = POLLIN};
      ::poll(&bell, 1, -1);
      CAIRN_TRY(takeFate());
    }
    session_.tidy();
    return start();
  }

  Error takeFate() {
    const Session::Fate fate = session_.takeFate();
    if (fate.status) {
      status_ = *fate.status;
      isRunning_ = false;
    }
    return fate.loss && !(fate.status && !watcher_) ? makeError(*fate.loss) : Error::success();
  }

  void pass(const Signal& signal) {
    if (isRunning_ && !(signal.isFromTerminal && invocation_.place.isHere()))
      host_->signal(signal.number);
    if (!signal.asksToEnd() || (isRunning_ && !watcher_))
      return;
    // Otherwise a program that ignores them would keep the watch from ever ending.
    if (std::exchange(isEnding_, true))
      host_->kill();
    if (!isRunning_)
      status_ = W_EXITCODE(0, signal.number);
  }

  Error awaitEvent() {
    std::array<pollfd, 3> events{{{.fd = session_.bell(), .events = POLLIN},
                                  {.fd = signals_.get(), .events = POLLIN},
                                  {.fd = watcher_ ? watcher_->fd() : -1, .events = POLLIN}}};
    ::poll(events.data(), events.size(), tidyMilliseconds);
    for (const Signal& signal : takeSignals(signals_.get()))
      pass(signal);
    const bool wasRunning = isRunning_;
    CAIRN_TRY(takeFate());
    if (wasRunning && !isRunning_ && watcher_ && !isEnding_) {
      printMessage("the program " + ExitStatus{status_}.describe() +
                   "; it runs again when a file is saved");
      session_.bake();
    }
    if (watcher_ && watcher_->takeChanges() && !isEnding_)
      CAIRN_TRY(takeEdits(/*isSaved=*/true));
    if (const auto now = std::chrono::steady_clock::now(); now >= nextTidy_) {
      session_.tidy();
      nextTidy_ = now + std::chrono::milliseconds(tidyMilliseconds);
    }
    return Error::success();
  }

  const Invocation& invocation_;
  const Plan& plan_ = invocation_.plan;
  const Settings& settings_;
  Workspace& space_;
  Session& session_;
  Scratch scratch_;
  Compiles compiles_{space_, settings_, invocation_.launcher};
  std::vector<Command> commands_ = plan_.compiles();
  std::vector<ObjectId> contents_{commands_.size()};
  FileTime compileStart_ = 0;
  std::optional<Watcher> watcher_;
  std::unique_ptr<runtime::Host> host_;
  Fd signals_;
  std::chrono::steady_clock::time_point nextTidy_ =
      std::chrono::steady_clock::now() + std::chrono::milliseconds(tidyMilliseconds);
  bool isRunning_ = false;
  bool isEnding_ = false;
  int status_ = failed;
};

} // namespace

Expected<int> supervise(const Invocation& invocation, const Settings& settings, Workspace& space,
                        Session& session) {
  CAIRN_ASSIGN(Scratch scratch, Scratch::create(settings.folder));
  return Supervisor(invocation, settings, space, session, std::move(scratch)).run();
}

} // namespace cairn::jit
