// What tuning did to a program, as text and as a page.
#pragma once

#include "tune/heat.h"
#include "tune/optimizer.h"

namespace cairn::tune {

struct Report {
  struct Side {
    std::string path;
    uint64_t textBytes = 0;
    std::optional<Heat> heat; ///< Nothing for a stripped file.
  };
  struct Figure {
    std::string name;
    std::string before;
    std::string after;
  };

  Side before;
  Side after;
  bool isTrained = false;
  std::vector<Specialization> specializations;
  std::vector<std::string> untouched;
  uint64_t splitBytes = 0; ///< Cold code from functions that are not cold.
  uint32_t splitFunctions = 0;
  uint64_t coldBytes = 0; ///< Whole functions.
  uint32_t coldFunctions = 0;

  /// Takes all but the paths, `isTrained` and `untouched` from the two linked files.
  Error measure(StringRef original, StringRef tuned, const Optimized& optimized);

  std::vector<Figure> figures() const;
  std::string movedCode() const;
};

/// "sort(_, _, 8, byAge)"
std::string signatureOf(const Specialization& specialization);
std::string reasonFor(const Specialization& specialization);

std::string toText(const Report& report);
std::string toHtml(const Report& report);

} // namespace cairn::tune
