#include "cli/print_link.h"

#include <llvm/Support/Program.h>

namespace cairn {
namespace {

using llvm::outs;

void printCommand(const Command& command) {
  outs() << "in " << command.directory << ":";
  for (const std::string& word : command.arguments)
    llvm::sys::printArg(outs() << " ", word, /*Quote=*/false);
  outs() << "\n";
}

} // namespace

void printLinkRecord(Store& store, const LinkRecord& record) {
  outs() << "linked ";
  printCommand(record.command);
  for (const LinkRecord::Input& input : record.inputs) {
    size_t others = 0;
    for (const LinkedPart& part : partsOf(store, input)) {
      if (!part.compile) {
        ++others;
        continue;
      }
      outs() << "  " << input.path << (part.member.empty() ? "" : "(" + part.member + ")")
             << ": compiled ";
      printCommand(part.compile->command);
    }
    if (!input.parts)
      outs() << "  " << input.path << ": has a link record of its own\n";
    else if (others != 0)
      outs() << "  " << input.path << ": " << (others > 1 ? Twine(others) + " members " : Twine())
             << "not compiled through cairn\n";
  }
}

} // namespace cairn
