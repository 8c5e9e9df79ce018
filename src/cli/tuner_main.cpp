// The private tuner. Only the launcher starts it, for `cairn tune`:
//
//   cairn-tuner LAUNCHER LLVM_TOOLS REQUEST
#include "job/outputs.h"
#include "support/serial.h"
#include "tune/tune.h"

#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

Error work(ArrayRef<const char*> words) {
  std::string bytes;
  if (words.size() != 4 || !llvm::tryGetFromHex(words[3], bytes))
    return makeError("only cairn starts this program");
  CAIRN_ASSIGN(const auto request, decode<tune::Request>(bytes));
  const Settings settings = loadSettings();
  if (settings.problem)
    return makeError(*settings.problem);
  return tune::tuneProgram(request, settings, {words[1], words[2]});
}

} // namespace
} // namespace cairn

int main(int argc, const char** argv) {
  using namespace cairn;
  Error error = work({argv, argv + argc});
  const int status = error ? failureStatus : 0;
  llvm::logAllUnhandledErrors(std::move(error), llvm::errs(), "cairn: ");
  return status;
}
