// The config file, of which settings.h says where it is.
#pragma once

#include "support/error.h"

#include <map>
#include <string>

namespace cairn {

/// By lower-case key, each value as it would be written in the environment.
using ConfigValues = std::map<std::string, std::string>;

/// Reads the top-level keys of a TOML file.
Expected<ConfigValues> readConfigFile(const std::string& path);

} // namespace cairn
