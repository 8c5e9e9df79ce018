#include "job/bypass.h"

#include "job/wording.h"

namespace cairn {
namespace {

constexpr auto wordings = makeWordings<BypassReason>({
    {"link", "the command compiles and links, and cannot be run in steps"},
    {"no_compile", "the command compiles nothing"},
    {"preprocess", "the command only preprocesses or checks"},
    {"several_sources", "the command compiles several sources, and cannot be run in steps"},
    {"standard_stream", "the source is a pipe or a device, or an output is stdout"},
    {"special_output", "an output is not an ordinary, writable file"},
    {"unsupported_language", "the source is not C, C++ or assembly"},
    {"unsupported_flag", "a flag has effects that cannot be replayed"},
    {"unsupported_variable", "a variable has effects that cannot be replayed"},
    {"modules", "the compile must use clang's own module cache, or GCC's mapper service"},
    {"plugin", "the command loads a plugin"},
    {"bad_command", "the command lacks a file or a value"},
    {"unknown_compiler", "the program is not a clang or GCC that cairn can follow"},
    {"clock", "the result depends on the time"},
    {"untracked_input", "the result depends on something that cannot be recorded"},
    {"input_changed", "an input changed during the job"},
    {"output_error", "an output could not be written"},
    {"store_error", "the store could not be used"},
    {"worker_error", "the compiler crashed, or a part of cairn could not finish"},
    {"bad_setting", "a setting is invalid"},
});

class BypassInfo : public llvm::ErrorInfo<BypassInfo> {
public:
  static char ID; // NOLINT(readability-identifier-naming): llvm::ErrorInfo names it.
  Bypass bypass;

  explicit BypassInfo(Bypass bypass) : bypass(std::move(bypass)) {}
  void log(llvm::raw_ostream& out) const override {
    out << describe(bypass.reason) << (bypass.detail.empty() ? "" : ": ") << bypass.detail;
  }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};
char BypassInfo::ID;

} // namespace

StringRef nameOf(BypassReason reason) { return wordings[reason].name; }

StringRef describe(BypassReason reason) { return wordings[reason].description; }

Error bypassError(BypassReason reason, const Twine& detail) {
  return bypassError(Bypass{reason, detail.str()});
}

Error bypassError(const Bypass& bypass) { return llvm::make_error<BypassInfo>(bypass); }

Bypass toBypass(Error error, BypassReason otherwise) {
  Bypass bypass;
  llvm::handleAllErrors(
      std::move(error), [&](const BypassInfo& info) { bypass = info.bypass; },
      [&](const llvm::ErrorInfoBase& info) { bypass = {otherwise, info.message()}; });
  return bypass;
}

} // namespace cairn
