// The error that makes a module be compiled whole.
#pragma once

#include "job/fragments.h"

namespace cairn::fragments {

struct Obstacle {
  FragmentUse reason = FragmentUse::Construct;
  std::string detail;

  static auto fields(auto& self) { return std::tie(self.reason, self.detail); }
};

Error obstacleError(FragmentUse reason, const Twine& detail);

/// Any other error counts as a construct that cannot be cut.
Obstacle toObstacle(Error error);

} // namespace cairn::fragments
