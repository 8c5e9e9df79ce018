// Settings, from the environment and $XDG_CONFIG_HOME/cairn/config.toml. The environment wins.
#pragma once

#include "job/mode.h"
#include "job/remote_spec.h"

#include <string>
#include <vector>

namespace cairn {

struct Settings {
  std::string folder; ///< Absolute.
  uint64_t maxSize = 5'000'000'000;
  std::optional<uint64_t> memory; ///< Unset: a tenth of the usable RAM.
  Mode mode = Mode::Exact;
  bool tickets = false;
  std::vector<RemoteSpec> remotes;
  std::vector<std::string> prefix; ///< A program and its arguments.
  bool server = true;
  bool verify = false;
  bool remarks = false;
  bool recache = false;
  bool disable = false;
  std::string log;

  /// What was wrong with the first setting that could not be read. It keeps its default.
  std::optional<std::string> problem;

  uint64_t memoryBudget() const;
};

Settings loadSettings();

/// For `cairn config`.
struct SettingsListing {
  struct Row {
    std::string key;
    std::string value;
    std::string source; ///< "default", a variable's name, or the file's path.
  };

  std::string file;
  std::vector<Row> rows;
  std::vector<std::string> unknownKeys;
};

SettingsListing listSettings();

} // namespace cairn
