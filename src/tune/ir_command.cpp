#include "tune/ir_command.h"

#include "job/driver_options.h"
#include "recipe/respell.h"
#include "support/file.h"

#include <llvm/Support/Path.h>

namespace cairn::tune {
namespace {

using namespace clang::options;

StringRef levelOf(const Command& compile) {
  for (StringRef word : llvm::reverse(compile.arguments))
    if (word.consume_front("-O"))
      return word;
  return "0";
}

/// GCC's own options, an earlier profile, and what only concerns messages or the object's form.
bool isLeftOut(const llvm::opt::Arg& option) {
  return option.getOption().hasFlag(Unsupported) ||
         isAny(option, {OPT_UNKNOWN, OPT_w, OPT_W_Group, OPT_pedantic_Group, OPT_specs_EQ,
                        OPT_fprofile_use_EQ, OPT_fprofile_instr_use, OPT_fprofile_instr_use_EQ,
                        OPT_fprofile_sample_use_EQ, OPT_fembed_bitcode_EQ});
}

bool isByClang(const Command& compile) {
  const std::string program = realPath(compile.program).value_or(compile.program);
  return llvm::sys::path::filename(program).contains("clang");
}

} // namespace

Expected<Command> irCommand(const Command& compile, const std::string& tools) {
  CAIRN_ASSIGN(const Command bare, bareCompile(compile));
  CAIRN_ASSIGN(Command command, withoutOptions(bare, isLeftOut));
  const bool isCxx = llvm::sys::path::filename(compile.program).contains("++");
  command.program = command.arguments.front() = tools + (isCxx ? "/clang++" : "/clang");
  // Only clang's optimizer binds a library's calls within a file. A later flag overrides this one.
  if (!isByClang(compile) || levelOf(compile) == "0")
    command.arguments.insert(command.arguments.begin() + 1, "-fsemantic-interposition");
  // Code that was never optimized may not keep the rules of aliasing and overflow.
  if (llvm::is_contained({"", "0", "1", "g"}, levelOf(compile)))
    llvm::append_values(command.arguments, "-O2", "-fno-strict-aliasing", "-fno-strict-overflow");
  llvm::append_values(command.arguments, "-DCAIRN_TUNING", "-Wno-everything", "-emit-llvm",
                      "-Xclang", "-disable-llvm-passes");
  // What clang would skip may change the meaning, as `scalar_storage_order` does.
  if (!isByClang(compile))
    llvm::append_values(command.arguments, "-Werror=unknown-attributes", "-Werror=unknown-pragmas");
  return command;
}

bool needsGcc(const Command& compile) {
  return !isByClang(compile) &&
         findFlag(compile,
                  {"-fopenmp", "-fopenacc", "-fgnu-tm", "-fnon-call-exceptions", "-fsso-struct",
                   "-fcall-", "-ffixed-", "-fplugin", "-fsingle-precision-constant",
                   "-funsigned-bitfields", "-fno-signed-bitfields", "-fwide-exec-charset",
                   "-fabi-version", "-fsignaling-nans", "-ffloat-store",
                   "-mincoming-stack-boundary", "-fno-toplevel-reorder"});
}

bool asksForO3(const Command& compile) {
  return llvm::is_contained({"3", "4", "fast"}, levelOf(compile));
}

std::optional<std::string> findInstrumentation(const Command& command) {
  return findFlag(command, {"-fsanitize=", "-fsanitize-coverage=", "--coverage", "-coverage",
                            "-fprofile-arcs", "-fprofile-generate", "-fcs-profile-generate",
                            "-fprofile-instr-generate"});
}

} // namespace cairn::tune
