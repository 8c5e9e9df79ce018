// Runs programs on this machine.
#pragma once

#include "runtime/host.h"

#include <array>

namespace cairn::runtime {

/// The socket that images in `folder` connect to, or -1 with errno set. It closes on exec.
int listenIn(const std::string& folder);

/// Writes a file that can be run, in place of any that is running. False with errno set.
bool placeFile(const std::string& folder, const Launch::File& file);

/// What a host's own programs start with.
struct Surroundings {
  std::array<int, 3> streams{0, 1, 2};
  std::vector<std::string> emulator; ///< The path of qemu-user and its options, if it is needed.
  std::optional<int> door; ///< Becomes `doorDescriptor`. The listener is then its other end.
};

/// Takes over `listener`. It also serves programs that others start from `folder`, such as those
/// that connected before now; `ended` is called only for its own, which is killed with the host.
std::unique_ptr<Host> makeLocalHost(const std::string& folder, int listener,
                                    Host::Observer& observer, Surroundings surroundings = {});

} // namespace cairn::runtime
