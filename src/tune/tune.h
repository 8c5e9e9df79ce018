// `cairn tune`: builds a linked program again as one module, specialized, split and ordered.
#pragma once

#include "job/settings.h"

namespace cairn::tune {

struct Request {
  std::string program;
  std::string output;
  std::optional<std::string> training; ///< A shell command.
  std::optional<std::string> report;   ///< An HTML file.

  static auto fields(auto& self) {
    return std::tie(self.program, self.output, self.training, self.report);
  }
};

struct Installation {
  std::string launcher;
  std::string tools; ///< The folder of clang and ld.lld.
};

/// Prints progress to stderr and the report to stdout. It writes files only after every step has
/// succeeded.
Error tuneProgram(const Request& request, const Settings& settings,
                  const Installation& installation);

} // namespace cairn::tune
