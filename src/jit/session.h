// One `cairn run`: the current program, and the boards of all that were started from it.
#pragma once

#include "jit/builder.h"
#include "jit/instance.h"
#include "jit/promoter.h"
#include "jit/protocol.h"

namespace cairn::jit {

/// The time between two calls of `Session::tidy`.
constexpr int tidyMilliseconds = 1000;

/// The host's threads use it as an observer. All else is for one other thread.
class Session final : public runtime::Host::Observer {
public:
  /// What became of the program that the host started.
  struct Fate {
    std::optional<int> status;
    std::optional<std::string> loss; ///< Why the host is out of reach.
  };

  struct Reload {
    std::vector<std::string> sources; ///< Those that have changed.
    std::optional<std::string> obstacle;
  };

  Session(const Invocation& invocation, const Settings& settings, Workspace& space);

  /// Notes a source's product. With `isNew` it is made ready for a link at once.
  void take(SourceIndex source, Product product, bool isNew);
  /// Makes the program of the products so far the current one, and gives its files.
  Expected<std::vector<runtime::Launch::File>> build(const std::optional<ImageRecord>& stored);
  /// The same for an image that has been started already.
  void adopt(const ImageRecord& stored, runtime::Launch::File image);
  /// Puts those products into the running program, unless it gives an obstacle. It fails if they
  /// do not link.
  Expected<Reload> reload();

  /// Readable when a program has ended or left, or the host is lost.
  int bell() const { return bell_.get(); }
  /// Silences the bell, and forgets what it gives.
  Fate takeFate();
  bool hasBoards();
  /// Work for when the program has run for a while.
  void tidy();
  /// Stores an image with all that has been compiled, for the next run.
  void bake();
  /// Finishes the hot functions that wait. True if there were any.
  bool finishPromotions();

  void attached(const std::shared_ptr<runtime::Board>& board) override;
  void rang(runtime::Board& board) override;
  void detached(runtime::Board& board) override;
  void ended(int status) override;
  void lost(const std::string& cause) override;

private:
  void promote(const std::shared_ptr<Version>& version, StringRef name);
  Expected<std::optional<std::string>> tryLink(const Findings& findings);

  const Invocation& invocation_;
  Workspace& space_;
  Shelf shelf_;
  Fd bell_;

  std::mutex mutex_; ///< For all below.
  Workshop workshop_{invocation_.plan, shelf_};
  Repertoire repertoire_{workshop_};
  Builder builder_;
  Versions versions_;
  std::shared_ptr<Program> program_;
  std::map<runtime::Board*, Instance> instances_;
  bool hasStarted_ = false; ///< Whether the current program has had a board.
  Fate fate_;

  Promoter promoter_{shelf_};
};

} // namespace cairn::jit
