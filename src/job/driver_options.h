// Splits a command line with clang's own option table, which knows GCC's options as well.
#pragma once

#include "support/error.h"

#include <clang/Options/Options.h>
#include <llvm/Option/ArgList.h>

namespace cairn {

/// `arguments` begin with argv[0], and must outlive the list, whose indices leave it out. Fails
/// with a bypassError if the last option lacks its value.
Expected<llvm::opt::InputArgList> parseDriverOptions(ArrayRef<std::string> arguments);
/// The same for the words of the compiler proper, where "-cc1" stands for argv[0].
Expected<llvm::opt::InputArgList> parseCc1Options(ArrayRef<std::string> arguments);

struct SpelledOption {
  const llvm::opt::Arg& option;
  ArrayRef<std::string> words; ///< Those that it takes up, and any empty ones after them.
};

/// `words` are the parsed arguments without argv[0].
std::vector<SpelledOption> withSpellings(const llvm::opt::InputArgList& options,
                                         ArrayRef<std::string> words);

/// Whether the option is one of these, or in one of these groups.
inline bool isAny(const llvm::opt::Arg& option, std::initializer_list<clang::options::ID> ids) {
  return llvm::any_of(ids, [&](clang::options::ID id) { return option.getOption().matches(id); });
}

/// As in -Wp,-MD,FILE.
bool forwardsDepfile(const llvm::opt::Arg& option);

} // namespace cairn
