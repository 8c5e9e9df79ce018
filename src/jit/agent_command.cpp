#include "jit/agent_command.h"

#include "support/process.h"

#include <llvm/ADT/STLExtras.h>

#include <sys/socket.h>

namespace cairn::jit {

Expected<std::unique_ptr<AgentCommand>> AgentCommand::start(runtime::Child::Spec spec,
                                                            std::string name) {
  int ends[2];
  if (::socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return systemError("cannot run " + name);
  const Fd far(ends[1]);
  auto command = std::make_unique<AgentCommand>();
  command->name_ = std::move(name);
  command->socket_.reset(ends[0]);
  spec.redirects.insert(spec.redirects.begin(),
                        {{far.get(), STDIN_FILENO}, {far.get(), STDOUT_FILENO}});
  if (const auto failure = command->child_.start(spec, [&self = *command](int status) {
        const std::scoped_lock lock(self.mutex_);
        self.status_ = status;
        self.hasEnded_.notify_all();
      }))
    return makeError(*failure);
  return command;
}

void AgentCommand::send(StringRef bytes) const {
  // A command that has gone is noticed by the end of its output.
  runtime::startQuietThread([&] { runtime::writeFully(socket(), bytes); }).join();
}

std::optional<size_t> AgentCommand::awaitMark(ArrayRef<StringRef> marks) const {
  std::string line;
  for (char next = 0; runtime::readSome(socket(), &next, 1) == 1;) {
    line += next;
    if (next != '\n')
      continue;
    for (const auto [index, mark] : llvm::enumerate(marks))
      if (StringRef(line).ends_with(mark))
        return index;
    line.clear();
  }
  return std::nullopt;
}

std::string AgentCommand::describeEnd() {
  std::unique_lock lock(mutex_);
  if (!hasEnded_.wait_for(lock, std::chrono::seconds(1), [&] { return status_.has_value(); }))
    return name_ + " stopped answering";
  return name_ + " " + ExitStatus{*status_}.describe();
}

} // namespace cairn::jit
