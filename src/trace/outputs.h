// What a compile left behind, worked out by playing its writes, renames and removals in order.
#pragma once

#include "job/execution.h"
#include "trace/trace.h"

namespace cairn {

struct Effects {
  std::vector<OutputFile> outputs;
  std::vector<std::string> removed;
};

/// Also takes out of `events` the look-ups of the compile's own files, which are no inputs.
Effects takeEffects(std::vector<Event>& events, FactRecorder& recorder);

} // namespace cairn
