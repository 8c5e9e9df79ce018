#include "trace/variables.h"

#include "job/display.h"
#include "support/process.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

/// These say where temporaries go and where make's job slots are.
constexpr std::array idleVariables{"TMPDIR", "TMP", "TEMP", "TEMPDIR", "MAKEFLAGS"};

/// Whether each search of PATH has left a Program fact. One with no folder to try leaves no trace,
/// and clang looks for Visual C++ in a way of its own (findVCToolChainViaEnvironment).
bool programsCoverPath(ArrayRef<Event> events) {
  return !environmentValue("PATH").value_or("").trim(':').empty() &&
         llvm::none_of(events, [](const Event& event) { return event.path.ends_with("/cl.exe"); });
}

/// The text of the specs files that use `%:getenv`, which can put any variable into a command.
std::string specsWithVariables(ArrayRef<Event> events) {
  std::string specs;
  for (const Event& event : events)
    if (event.process == 0 && event.reads() && event.status.isRegular() &&
        !isKernelPath(event.path))
      if (const auto text = orNothing(readFile(event.path));
          text && StringRef(*text).contains("%:getenv"))
        specs += *text;
  return specs;
}

} // namespace

void recordVariables(ArrayRef<Event> events, CompilerFamily family, FactRecorder& recorder) {
  const bool isGcc = family == CompilerFamily::Gcc;
  const std::string specs = isGcc ? specsWithVariables(events) : "";
  const bool pathIsCovered = programsCoverPath(events);
  for (const Event& event : events) {
    if (event.call != Call::Variable)
      continue;
    const StringRef name = event.path;
    const bool isLeftOut = isCommandVariable(name) || llvm::is_contained(idleVariables, name) ||
                           (isGcc ? isGccDisplayVariable(name) : isClangDisplayVariable(name)) ||
                           (name == "PATH" && pathIsCovered);
    if (!isLeftOut || StringRef(specs).contains(name))
      recorder.observed(FactKind::Variable, name);
  }
}

} // namespace cairn
