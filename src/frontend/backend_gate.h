// Stands between clang's front end and its back end. If the module is one that the back end has
// seen before, it hands over an empty one instead, and the stored output takes the result's place.
#pragma once

#include "frontend/host.h"

namespace llvm {
class Module;
} // namespace llvm

namespace cairn {

class BackendGate {
public:
  /// `options` is a digest of all but the module that the back end's output depends on.
  /// `maskedTexts` are sources whose checksums may differ: the output must then be an ELF object
  /// with an uncompressed line table.
  void pass(llvm::Module& module, const Digest& options, ArrayRef<StringRef> maskedTexts,
            CompileHost& host, bool mayReuse);

  /// `undisturbed` says that since `pass` nothing was read or printed, and that the main output is
  /// the back end's only one.
  void report(Execution& execution, bool undisturbed);

private:
  std::optional<BackendInput> input_;
  std::optional<std::string> reusedOutput_;
  FileTime passedAt_ = 0;
  bool hasDiagnosed_ = false;
};

} // namespace cairn
