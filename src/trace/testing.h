// A fixture for tests that trace real compilers in a scratch folder.
#pragma once

#include "support/process.h"
#include "support/testing.h"
#include "trace/traced_executor.h"

#include <gmock/gmock.h>
#include <llvm/ADT/STLExtras.h>

#include <filesystem>

namespace cairn {

using Words = std::vector<std::string>;

/// Sets a variable while it lives.
class ScopedVariable {
public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const auto old = environmentValue(name))
      old_ = old->str();
    ::setenv(name, value.c_str(), 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

private:
  const char* name_;
  std::optional<std::string> old_;
};

class TracedCompile : public testing::Test {
protected:
  void SetUp() override {
    std::filesystem::create_directory(scratch_.path("work"));
    std::filesystem::current_path(scratch_.path("work"));
  }
  void TearDown() override { std::filesystem::current_path(home_); }

  /// Writes a file in the working directory, and gives its absolute path.
  std::string put(const Twine& name, StringRef bytes) {
    return scratch_.put("work/" + name, bytes);
  }
  std::string aside(const Twine& name) { return scratch_.path(name); }

  /// The first word is the compiler and the last one the source.
  Expected<std::optional<Execution>> tryTrace(const Words& words,
                                              const std::string& shim = CAIRN_TRACE_SHIM) {
    const Command command = must(captureCommand(findProgram(words.front()).value(), words));
    CompilePlan plan{.family = StringRef(words.front()).contains("clang") ? CompilerFamily::Clang
                                                                          : CompilerFamily::Gcc,
                     .source = words.back(),
                     .usesCpu = llvm::is_contained(words, "-march=native")};
    for (StringRef word : command.arguments)
      if (word.consume_front("-I"))
        plan.searchFolders.push_back({SearchChain::Angled, word.str()});
      else if (word.consume_front("-isystem"))
        plan.searchFolders.push_back({SearchChain::System, word.str()});
      else if (word.consume_front("-iquote"))
        plan.searchFolders.push_back({SearchChain::Quoted, word.str()});
    Batch pending;
    FileDigests digests(*store_, pending);
    return TracedExecutor(shim).run({command, plan, words, digests});
  }

  Execution trace(const Words& words) { return must(tryTrace(words)).value(); }

  /// Traces a compile that must succeed and be fit to store.
  Execution clean(const Words& words) {
    Execution execution = trace(words);
    EXPECT_EQ(execution.exitCode, 0) << execution.err;
    EXPECT_FALSE(execution.spoiled) << execution.spoiled->detail;
    return execution;
  }

  /// The name of the reason for which the compile is not stored, or "".
  std::string reasonFor(const Words& words) {
    auto execution = tryTrace(words);
    if (!execution)
      return nameOf(toBypass(execution.takeError(), BypassReason::StoreError).reason).str();
    const std::optional<Bypass>& spoiled = execution->value().spoiled;
    return spoiled ? nameOf(spoiled->reason).str() : "";
  }

  static CapturedRun plain(const Words& words) {
    return must(runCaptured({findProgram(words.front()).value(), words}));
  }

  static Words subjects(const Execution& execution, FactKind kind) {
    Words found;
    for (const Fact& fact : execution.facts)
      if (fact.kind == kind)
        found.push_back(fact.subject);
    return found;
  }

private:
  std::filesystem::path home_ = std::filesystem::current_path();
  ScratchFolder scratch_;
  std::unique_ptr<Store> store_ = must(Store::open(scratch_.path("store"), 0));
};

} // namespace cairn
