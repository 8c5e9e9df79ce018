// One module, with what it takes to run LLVM's passes on it and to compile it.
#pragma once

#include "support/error.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class OptimizationLevel;
class Pass;
class PassBuilder;
} // namespace llvm

namespace cairn::tune {

class Session {
public:
  /// `profile` is what a pass finds at `profilePath`.
  static Expected<Session> read(StringRef bitcode, StringRef profile = {});
  static constexpr StringRef profilePath = "/profile";
  Session(Session&&) noexcept;
  ~Session();

  llvm::Module& module() const;
  llvm::PassBuilder& builder() const;
  llvm::FunctionAnalysisManager& analyses() const;

  /// No analysis outlives the run, so the module may be changed by hand between two.
  void run(llvm::ModulePassManager passes) const;
  /// The passes are spelled as for `opt -passes`.
  Error run(StringRef passes) const;
  void readProfile() const;

  std::string bitcode() const;
  /// `module` must share this one's context. `splitter` runs where LLVM's own would.
  Expected<std::string> compile(llvm::Module& module, llvm::Pass* splitter = nullptr) const;

private:
  struct State;
  explicit Session(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

} // namespace cairn::tune
