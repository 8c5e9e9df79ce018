#include "job/driver_options.h"

#include "job/bypass.h"

namespace cairn {
namespace {

Expected<llvm::opt::InputArgList> parse(ArrayRef<std::string> arguments, unsigned visibility) {
  llvm::SmallVector<const char*, 64> words;
  for (const std::string& word : arguments.drop_front())
    words.push_back(word.c_str());
  unsigned incompleteIndex = 0, missingValues = 0;
  llvm::opt::InputArgList options = clang::getDriverOptTable().ParseArgs(
      words, incompleteIndex, missingValues, llvm::opt::Visibility(visibility));
  if (missingValues != 0)
    return bypassError(BypassReason::BadCommand,
                       Twine(words[incompleteIndex]) + " lacks its value");
  return options;
}

} // namespace

Expected<llvm::opt::InputArgList> parseDriverOptions(ArrayRef<std::string> arguments) {
  return parse(arguments, clang::options::ClangOption);
}

Expected<llvm::opt::InputArgList> parseCc1Options(ArrayRef<std::string> arguments) {
  return parse(arguments, clang::options::CC1Option);
}

std::vector<SpelledOption> withSpellings(const llvm::opt::InputArgList& options,
                                         ArrayRef<std::string> words) {
  std::vector<SpelledOption> spelled;
  for (auto next = options.begin(); next != options.end();) {
    const llvm::opt::Arg& option = **next;
    const size_t end = ++next == options.end() ? words.size() : (*next)->getIndex();
    spelled.push_back({option, words.take_front(end).drop_front(option.getIndex())});
  }
  return spelled;
}

bool forwardsDepfile(const llvm::opt::Arg& option) {
  return isAny(option, {clang::options::OPT_Wp_COMMA}) && option.getNumValues() == 2 &&
         llvm::is_contained({"-MD", "-MMD"}, StringRef(option.getValue()));
}

} // namespace cairn
