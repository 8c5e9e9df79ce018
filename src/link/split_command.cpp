#include "link/split_command.h"

#include "job/bypass.h"
#include "job/compiler.h"
#include "job/driver_options.h"
#include "job/flags.h"
#include "link/link_plan.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

using namespace clang::options;
using llvm::opt::Arg;

/// A driver that goes on to link names such things after the program, not after the object.
bool dependsOnOutputName(const Arg& option, StringRef flag, CompilerFamily family) {
  if (family == CompilerFamily::Clang && flag.starts_with("-flto"))
    return false;
  return traitsOf(flag).showsOutputName || flag.starts_with("-dump") ||
         flag.starts_with("-fdump") || flag.starts_with("-fcallgraph") ||
         isAny(option, {OPT_M_Group, OPT_Wp_COMMA, OPT_Xpreprocessor, OPT_fstack_usage,
                        OPT_fmodule_output, OPT_fmodule_output_EQ, OPT__serialize_diags});
}

/// An option of GCC's that clang does not know may take the next word, as -aux-info does. Those of
/// these families never do.
bool mayTakeNextWord(const Arg& option, StringRef flag) {
  return isAny(option, {OPT_UNKNOWN}) && !StringRef("fgmW").contains(flag.substr(1, 1));
}

bool keepsCommandWhole(const Arg& option, StringRef flag, CompilerFamily family) {
  // A file of options may hold any flag.
  return isAny(option, {OPT__DASH_DASH}) || traitsOf(flag).namesOptionsFile ||
         mayTakeNextWord(option, flag) || dependsOnOutputName(option, flag, family);
}

/// What each part starts from: the command with only its first word.
Expected<Command> withoutArguments(Command command, CompilerFamily family, BypassReason reason) {
  // The parser passes over empty words, and GCC splits response files in its own way.
  if (llvm::is_contained(command.arguments, "") ||
      (family == CompilerFamily::Gcc && command.responseFiles != Digest{}))
    return bypassError(reason, "its flags cannot all be known");
  if (variableOf(command, "RC_DEBUG_OPTIONS"))
    return bypassError(reason, "RC_DEBUG_OPTIONS may put the whole command into debug info");
  command.arguments.resize(1);
  command.responseFiles = {};
  return command;
}

bool becomesObject(StringRef source, StringRef language) {
  if (language != "none")
    return llvm::is_contained({"c", "c++", "assembler", "assembler-with-cpp"}, language);
  return llvm::is_contained(
      {".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C", ".i", ".ii", ".s", ".S"},
      llvm::sys::path::extension(source));
}

/// GCC refuses that, and would not see it in the link.
bool isOutput(StringRef source, const CompilePlan& link) {
  const auto input = statPath(source), output = statPath(link.output);
  return input && output && input->identity == output->identity;
}

} // namespace

Expected<SplitCommand> splitCommand(const Command& command, StringRef folder) {
  CAIRN_ASSIGN(const LinkPlan plan, planLink(command));
  const CompilerFamily family = plan.driver.family;
  CAIRN_ASSIGN(const Command bare, withoutArguments(command, family, BypassReason::Link));
  SplitCommand split{.link = bare};
  std::vector<std::string> flags;

  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(command.arguments));
  StringRef language = "none";
  bool isLanguageUsed = true;
  for (const auto& [option, words] :
       withSpellings(options, ArrayRef(command.arguments).drop_front())) {
    const StringRef word = words.front();
    if (isAny(option, {OPT_x})) {
      language = option.getValue();
      isLanguageUsed = false;
    } else if (!isAny(option, {OPT_INPUT})) {
      if (keepsCommandWhole(option, word, family))
        return bypassError(BypassReason::Link, word);
      llvm::append_range(split.link.arguments, words);
      if (!isAny(option, {OPT_o, OPT_l, OPT_L, OPT_Wl_COMMA, OPT_Xlinker}))
        llvm::append_range(flags, words);
    } else if (isLanguageUsed = true; language == "none" && !isSource(word)) {
      split.link.arguments.push_back(word.str());
    } else if (!becomesObject(word, language) || isOutput(word, plan.driver)) {
      return bypassError(BypassReason::Link, word);
    } else {
      const std::string object = (folder + "/" + llvm::sys::path::stem(word) + "-" +
                                  Twine(split.compiles.size() + 1) + ".o")
                                     .str();
      Command compile = bare;
      if (language != "none")
        llvm::append_values(compile.arguments, "-x", language.str());
      llvm::append_values(compile.arguments, "-c", word.str(), "-o", object);
      split.compiles.push_back(std::move(compile));
      split.link.arguments.push_back(object);
    }
  }
  if (!isLanguageUsed || split.compiles.empty())
    return bypassError(BypassReason::Link, "a -x has no source");

  // The flags for the link are of no use to a compile. One that is of no use to either still makes
  // the link warn.
  if (family == CompilerFamily::Clang)
    flags.emplace_back("-Qunused-arguments");
  for (Command& compile : split.compiles)
    compile.arguments.insert(compile.arguments.begin() + 1, flags.begin(), flags.end());
  return split;
}

// A driver that finds fault with any source compiles none, but by then the earlier parts would have
// written their objects. So all sources must exist, and be of one kind: the first shows the fault.
Expected<std::vector<Command>> splitSources(const Command& command) {
  constexpr BypassReason reason = BypassReason::SeveralSources;
  CAIRN_ASSIGN(const CompilerFamily family, identifyCompiler(command.program));
  CAIRN_ASSIGN(Command flagsSoFar, withoutArguments(command, family, reason));
  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(command.arguments));
  const StringRef kind = llvm::sys::path::extension(options.getLastArgValue(OPT_INPUT));
  std::vector<Command> compiles;
  for (const auto& [option, words] :
       withSpellings(options, ArrayRef(command.arguments).drop_front())) {
    const StringRef word = words.front();
    if (isAny(option, {OPT_INPUT})) {
      if (!becomesObject(word, "none") || llvm::sys::path::extension(word) != kind ||
          !statPath(word).value_or(FileStat()).isRegular())
        return bypassError(reason, word);
      compiles.emplace_back(flagsSoFar).arguments.push_back(word.str());
      continue;
    }
    // With these alone, each source has a depfile of its own.
    if (!isAny(option, {OPT_MD, OPT_MMD, OPT_MP}) &&
        (isAny(option, {OPT_o, OPT_x}) || keepsCommandWhole(option, word, family)))
      return bypassError(reason, word);
    llvm::append_range(flagsSoFar.arguments, words);
    for (Command& compile : compiles)
      llvm::append_range(compile.arguments, words);
  }
  if (compiles.empty())
    return bypassError(reason);
  return compiles;
}

} // namespace cairn
