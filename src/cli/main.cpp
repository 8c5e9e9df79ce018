// The launcher: `cairn COMPILER ARGS...`, a link named like a compiler, or a subcommand.
#include "cli/launch.h"
#include "cli/subcommands.h"

#include <llvm/Support/Path.h>

int main(int argc, char** argv) {
  using namespace cairn;
  if (argc > 0 && !llvm::sys::path::filename(argv[0]).starts_with("cairn"))
    return launch({argv, argv + argc});
  if (argc < 2 || isSubcommand(argv[1]))
    return runSubcommand(argc, argv);
  return launch({argv + 1, argv + argc});
}
