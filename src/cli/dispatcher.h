// Sends a compile through CAIRN_PREFIX, unless a checkpoint can finish it sooner here, or its
// source is being edited and should get one. Any other goes to the embedded clang.
#pragma once

#include "job/settings.h"
#include "server/embedded_executor.h"

namespace cairn {

class Dispatcher : public Executor {
public:
  explicit Dispatcher(const Settings& settings);

  Expected<std::optional<Execution>> run(const Task& task) override;

private:
  const Settings& settings_;
  EmbeddedExecutor embedded_;
};

} // namespace cairn
