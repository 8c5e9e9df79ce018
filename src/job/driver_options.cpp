#include "job/driver_options.h"

#include "job/bypass.h"

namespace cairn {

Expected<llvm::opt::InputArgList> parseDriverOptions(ArrayRef<std::string> arguments) {
  llvm::SmallVector<const char*, 64> words;
  for (const std::string& word : arguments.drop_front())
    words.push_back(word.c_str());
  unsigned incompleteIndex = 0, missingValues = 0;
  llvm::opt::InputArgList options = clang::getDriverOptTable().ParseArgs(
      words, incompleteIndex, missingValues, llvm::opt::Visibility(clang::options::ClangOption));
  if (missingValues != 0)
    return bypassError(BypassReason::BadCommand,
                       Twine(words[incompleteIndex]) + " lacks its value");
  return options;
}

} // namespace cairn
