#include "job/display.h"

#include "support/process.h"

#include <sys/ioctl.h>
#include <unistd.h>

namespace cairn {
namespace {

constexpr std::array displayVariables{
    "TERM",       "COLORTERM", "COLUMNS",   "NO_COLOR",
    "GCC_COLORS", "GCC_URLS",  "TERM_URLS", "GCC_EXTRA_DIAGNOSTIC_OUTPUT",
    "LANG",       "LANGUAGE",  "LC_ALL",    "LC_CTYPE",
    "LC_MESSAGES"};

uint32_t columnsOf(int fd) {
  winsize size{};
  return ::ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

} // namespace

Display currentDisplay() {
  Display display{.isTerminal = ::isatty(STDERR_FILENO) != 0};
  if (display.isTerminal) {
    display.columns = columnsOf(STDERR_FILENO);
    display.inputColumns = columnsOf(STDIN_FILENO);
    display.outputColumns = columnsOf(STDOUT_FILENO);
  }
  display.variables = variablesNamed(displayVariables);
  return display;
}

bool isDisplayVariable(StringRef name) { return llvm::is_contained(displayVariables, name); }

} // namespace cairn
