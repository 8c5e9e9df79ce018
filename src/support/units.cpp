#include "support/units.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>

#include <cmath>

namespace cairn {
namespace {

constexpr StringRef prefixes = "KMGT";

} // namespace

Expected<uint64_t> parseSize(StringRef text) {
  const StringRef digits =
      text.trim().take_while([](char c) { return llvm::isDigit(c) || c == '.'; });
  StringRef unit = text.trim().drop_front(digits.size()).ltrim();
  unit.consume_back_insensitive("b");
  double scale = 1;
  if (const size_t power = unit.empty() ? StringRef::npos : prefixes.find_insensitive(unit.front());
      power != StringRef::npos) {
    unit = unit.drop_front();
    scale = std::pow(unit.consume_front_insensitive("i") ? 1024 : 1000, power + 1);
  }
  double number = 0;
  if (digits.empty() || !unit.empty() || !llvm::to_float(digits, number) ||
      number * scale >= 0x1p63)
    return makeError("'" + text + "' is not a size; write it like 500M or 5G");
  return static_cast<uint64_t>(std::llround(number * scale));
}

std::string formatSize(uint64_t bytes) {
  if (bytes < 1000)
    return std::to_string(bytes) + " B";
  double number = static_cast<double>(bytes) / 1000;
  size_t power = 0;
  for (; number >= 999.95 && power + 1 < prefixes.size(); ++power)
    number /= 1000;
  return llvm::formatv("{0:F1} {1}B", number, prefixes[power]);
}

std::string formatDuration(std::chrono::microseconds duration) {
  const int64_t milliseconds = duration.count() / 1000;
  const int64_t seconds = milliseconds / 1000;
  if (seconds == 0)
    return llvm::formatv("{0} ms", milliseconds);
  if (seconds < 60)
    return llvm::formatv("{0:F1} s", static_cast<double>(milliseconds) / 1000);
  if (seconds < 3600)
    return llvm::formatv("{0} min {1} s", seconds / 60, seconds % 60);
  return llvm::formatv("{0} h {1} min", seconds / 3600, seconds / 60 % 60);
}

} // namespace cairn
