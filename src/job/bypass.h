// Every reason for which a job gets no help from the store, each with its counter's name.
#pragma once

#include "support/error.h"

#include <cstdint>
#include <string>
#include <tuple>

namespace cairn {

/// The numbers are stored, in counters and in the history: add new reasons at the end.
enum class BypassReason : uint8_t {
  Link,
  NoCompile,
  Preprocess,
  SeveralSources,
  StandardStream,
  SpecialOutput,
  UnsupportedLanguage,
  UnsupportedFlag,
  UnsupportedVariable,
  Modules,
  Plugin,
  BadCommand,
  UnknownCompiler,
  Clock,
  UntrackedInput,
  InputChanged,
  OutputError,
  StoreError,
  WorkerError,
  BadSetting,
};
constexpr BypassReason lastOf(BypassReason) { return BypassReason::BadSetting; }

/// As `stats` and the log spell it: "several_sources".
StringRef nameOf(BypassReason reason);
/// A phrase for people: "the command loads a plugin".
StringRef describe(BypassReason reason);

struct Bypass {
  BypassReason reason = BypassReason::Link;
  std::string detail; ///< The flag, file or error behind it.

  static auto fields(auto& self) { return std::tie(self.reason, self.detail); }
};

/// An error that says why the real command must run.
Error bypassError(BypassReason reason, const Twine& detail = "");
Error bypassError(const Bypass& bypass);
/// The reason in `error`, or `otherwise` with its message if it is not from bypassError.
Bypass toBypass(Error error, BypassReason otherwise);

} // namespace cairn
