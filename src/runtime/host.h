// A host is where programs run: this machine, or the far end of a command. This folder uses only
// the standard library, since it is built for the program's architecture too.
#pragma once

#include "runtime/board.h"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace cairn::runtime {

/// The compiler's side of a board. Calls take effect in order. Once the program has gone they do
/// nothing, and reads may give zeros. What is read comes from the program, and may be anything.
class Board {
public:
  virtual ~Board() = default;

  virtual std::string read(Range range) = 0;
  virtual void write(uint64_t address, std::string_view bytes) = 0;
  /// Stores a slot or a link of a list in one step, after everything written before it.
  virtual void publish(uint64_t address, uint64_t value) = 0;
  /// Stores a mailbox's `mail` likewise, and wakes whoever waits for it.
  virtual void post(uint64_t address, Mail mail) = 0;
  /// Lets a program go on that waits at its start.
  virtual void release() = 0;
  /// For each range of code, whether a register or any memory of a process on this board points
  /// into it. Nothing if that cannot be told.
  virtual std::optional<std::vector<bool>> findInUse(std::span<const Range> ranges) = 0;
};

struct Launch {
  struct File {
    std::string name;
    std::string bytes;
  };

  std::vector<File> files;            ///< The image, and then libraries to go beside it.
  std::vector<std::string> arguments; ///< With argv[0]. If that is empty, it is the image's path.
};

class Host {
public:
  /// Called on the host's own threads, and for one board in order. A call may use any board.
  class Observer {
  public:
    virtual ~Observer() = default;

    virtual void attached(const std::shared_ptr<Board>& board) = 0;
    /// There may be new mail.
    virtual void rang(Board& board) = 0;
    virtual void detached(Board& board) = 0;
    /// The process that was started has ended, with this status of waitpid.
    virtual void ended(int status) = 0;
    /// The host can no longer be reached. Nothing follows.
    virtual void lost(const std::string& cause) = 0;
  };

  /// Waits for calls to the observer to return.
  virtual ~Host() = default;

  /// Starts a program on this process's streams, once the one before has ended. It waits at its
  /// start. Gives the cause of a failure.
  virtual std::optional<std::string> start(const Launch& launch) = 0;
  virtual void signal(int number) = 0;
  /// Kills the program, and every other process on a board.
  virtual void kill() = 0;
};

} // namespace cairn::runtime
