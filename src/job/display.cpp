#include "job/display.h"

#include "support/process.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace cairn {
namespace {

constexpr std::array clangVariables{"TERM", "COLUMNS", "NO_COLOR"};
constexpr std::array gccVariables{
    "TERM",       "COLORTERM", "COLUMNS",   "NO_COLOR",
    "GCC_COLORS", "GCC_URLS",  "TERM_URLS", "GCC_EXTRA_DIAGNOSTIC_OUTPUT",
    "LANG",       "LANGUAGE",  "LC_ALL",    "LC_CTYPE",
    "LC_MESSAGES"};

uint32_t columnsOf(int fd) {
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

} // namespace

Display currentDisplay(CompilerFamily family) {
  const bool isGcc = family == CompilerFamily::Gcc;
  Display display{.isTerminal = ::isatty(STDERR_FILENO) != 0};
  if (display.isTerminal)
    display.columns = columnsOf(isGcc ? STDIN_FILENO : STDOUT_FILENO);
  if (isGcc || display.isTerminal)
    display.variables = isGcc ? variablesNamed(gccVariables) : variablesNamed(clangVariables);
  return display;
}

bool isClangDisplayVariable(StringRef name) { return llvm::is_contained(clangVariables, name); }
bool isGccDisplayVariable(StringRef name) { return llvm::is_contained(gccVariables, name); }

Streams currentStreams() {
  const auto out = statFd(STDOUT_FILENO), err = statFd(STDERR_FILENO);
  if (!out || !err || out->identity != err->identity)
    return Streams::Apart;
  if (!S_ISCHR(out->mode))
    return Streams::Joined;
  return ::isatty(STDOUT_FILENO) != 0 ? Streams::OneTerminal : Streams::Apart;
}

Digest digestOf(Streams streams) {
  return Hasher("streams").add(static_cast<uint64_t>(streams)).finish();
}

StringRef displaySubject(CompilerFamily family) {
  return family == CompilerFamily::Gcc ? "GCC's diagnostics" : "clang's diagnostics";
}

CompilerFamily familyOfDisplay(StringRef subject) {
  return subject == displaySubject(CompilerFamily::Gcc) ? CompilerFamily::Gcc
                                                        : CompilerFamily::Clang;
}

} // namespace cairn
