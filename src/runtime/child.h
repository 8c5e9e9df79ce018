// A process that does not outlive this one.
#pragma once

#include "runtime/system.h"

#include <functional>
#include <mutex>
#include <vector>

namespace cairn::runtime {

class Child {
public:
  struct Redirect {
    int from; ///< A descriptor of this process.
    int to;   ///< Its number in the new one. Redirects are applied in order.
  };

  struct Spec {
    std::string program;
    std::vector<std::string> arguments; ///< With argv[0].
    std::vector<Redirect> redirects;
    bool keepsEnvironment = true;
  };

  Child() = default;
  Child(const Child&) = delete;
  /// Kills the process.
  ~Child();

  /// The process before must have ended. `ended` gets the status of waitpid, on another thread, and
  /// may start the next. Gives the cause of a failure.
  std::optional<std::string> start(const Spec& spec, std::function<void(int)> ended);
  /// Does nothing once the process has ended.
  void signal(int number);

private:
  int reap(pid_t process);

  std::mutex mutex_;
  pid_t process_ = 0;
  std::thread parent_; ///< The kernel kills the process when the thread that started it ends.
};

} // namespace cairn::runtime
