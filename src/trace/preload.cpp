#include "trace/preload.h"

#include "job/bypass.h"
#include "trace/attended_run.h"

namespace cairn {

Expected<CapturedRun> runPreloaded(const std::string& program, ArrayRef<std::string> arguments,
                                   const Preload& preload) {
  ProcessSpec spec{.program = program, .arguments = arguments};
  std::vector<Fd> copies;
  // Gives a number that neither a shell nor make's jobserver uses.
  const auto handDown = [&](int fd) -> Expected<std::string> {
    constexpr int lowest = 32;
    const Fd& copy = copies.emplace_back(::fcntl(fd, F_DUPFD_CLOEXEC, lowest));
    if (!copy)
      return systemError("cannot pass a file to " + program);
    spec.redirects.push_back({copy.get(), copy.get()});
    return std::to_string(copy.get());
  };
  for (const auto& [variable, fd] : preload.descriptors) {
    CAIRN_ASSIGN(const std::string number, handDown(fd));
    spec.variables.push_back(variable + ("=" + number));
  }

  // LD_PRELOAD cannot quote a space, a colon or a dollar sign, so it names a descriptor.
  auto shim = openFile(preload.shimPath, O_RDONLY);
  if (!shim)
    return bypassError(BypassReason::WorkerError,
                       llvm::toString(shim.takeError()) + "; install cairn again");
  CAIRN_ASSIGN(const std::string number, handDown(shim->get()));
  std::string libraries = "LD_PRELOAD=/proc/self/fd/" + number;
  if (const auto others = environmentValue("LD_PRELOAD"))
    libraries += (":" + *others).str();
  spec.variables.push_back(std::move(libraries));
  return runAttended(std::move(spec));
}

} // namespace cairn
