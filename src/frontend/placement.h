// Where in a file a checkpoint is worth most. These are guesses from the raw text: a bad one costs
// time, never correctness.
#pragma once

#include "support/error.h"

namespace clang {
class LangOptions;
} // namespace clang

namespace cairn {

/// The end of the last `#include` line, `import` or module declaration before the first function
/// body, or 0. One that follows both code and `edit` does not count. `text` has a zero after it.
size_t findEndOfIncludes(StringRef text, const clang::LangOptions& language,
                         std::optional<size_t> edit);

/// The end of the last whole line that looks like an `#include`, or 0.
size_t findEndOfLastInclude(StringRef text);

/// The offset of the last `}` before `edit` that seems to close a definition at file or namespace
/// scope.
std::optional<size_t> findEndOfDefinitionBefore(StringRef text, size_t edit);

} // namespace cairn
