#include "job/verify.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

/// An output of `some` that `others` does not have with the same contents.
std::optional<std::string> findUnmatched(const StoredResult& some, const StoredResult& others) {
  for (const StoredOutput& output : some.outputs) {
    const auto isTwin = [&](const StoredOutput& other) {
      return other.content == output.content && realPath(other.path) == realPath(output.path);
    };
    if (llvm::none_of(others.outputs, isTwin))
      return output.path;
  }
  return std::nullopt;
}

} // namespace

Delivery Delivery::of(const Execution& execution) {
  Delivery delivery{execution.exitCode, {execution.out, execution.err}};
  for (const OutputFile& output : execution.outputs)
    delivery.result.outputs.push_back({output.path, output.mode, objectId(output.bytes)});
  return delivery;
}

std::optional<std::string> findDifference(const Delivery& ours, const Delivery& plain) {
  if (ours.exitCode != plain.exitCode)
    return "the exit status";
  if (ours.result.out != plain.result.out)
    return "stdout";
  if (ours.result.err != plain.result.err)
    return "stderr";
  if (auto path = findUnmatched(ours.result, plain.result))
    return path;
  return findUnmatched(plain.result, ours.result);
}

} // namespace cairn
