#pragma once

#include "runtime/child.h"
#include "support/file.h"

#include <condition_variable>

namespace cairn::jit {

/// A running command that leads to an agent. Its end kills the command.
class AgentCommand {
public:
  /// `spec` gets its stdin and stdout here. `name` is for messages.
  static Expected<std::unique_ptr<AgentCommand>> start(runtime::Child::Spec spec, std::string name);

  /// Connected to the command's stdin and stdout.
  int socket() const { return socket_.get(); }
  void send(StringRef bytes) const;
  /// Passes over output up to the first of `marks` that appears, and gives its index. Nothing if
  /// the output ends first.
  std::optional<size_t> awaitMark(ArrayRef<StringRef> marks) const;
  /// "NAME exited with status 255", once its output has ended.
  std::string describeEnd();

private:
  std::string name_;
  Fd socket_;
  std::mutex mutex_;
  std::condition_variable hasEnded_;
  std::optional<int> status_;
  runtime::Child child_;
};

} // namespace cairn::jit
