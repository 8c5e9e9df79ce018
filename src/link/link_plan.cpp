#include "link/link_plan.h"

#include "job/compiler.h"
#include "job/driver_options.h"
#include "job/flags.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

using namespace clang::options;
using llvm::opt::Arg;
using llvm::opt::InputArgList;

enum class Effect : uint8_t {
  Unsupported, ///< It reports on the run itself, or leaves files that are no function of the
               ///< inputs.
  Plugin,
  Random,         ///< The plain linker does not repeat its bytes.
  ChangesLoading, ///< Later objects may not be loaded, or later members all are.
};

struct LinkerFlag {
  StringRef prefix; ///< Without dashes, since linkers take one or two.
  Effect effect;
};

// The first match counts.
constexpr auto linkerFlags = std::to_array<LinkerFlag>({
    {"stats", Effect::Unsupported},
    {"perf", Effect::Unsupported},
    {"time-trace", Effect::Unsupported},
    {"repro", Effect::Unsupported},
    {"save-temps", Effect::Unsupported},
    {"thinlto-cache-dir", Effect::Unsupported},
    {"plugin-opt=cache-dir", Effect::Unsupported},
    {"plugin-opt=save-temps", Effect::Unsupported},
    {"error-handling-script", Effect::Unsupported},
    {"plugin=", Effect::Plugin},
    {"load-pass-plugin", Effect::Plugin},
    {"plugin-opt=load-pass-plugin", Effect::Plugin},
    {"build-id=uuid", Effect::Random},
    {"shuffle-sections", Effect::Random},
    {"start-lib", Effect::ChangesLoading},
    {"whole-archive", Effect::ChangesLoading},
    {"just-symbols", Effect::ChangesLoading},
    {"R", Effect::ChangesLoading},
    {"b=", Effect::ChangesLoading},
    {"format", Effect::ChangesLoading},
    {"@", Effect::ChangesLoading},
});

std::optional<Effect> effectOf(StringRef word) {
  if (!word.starts_with("-") && !word.starts_with("@"))
    return std::nullopt;
  const std::string name = (word.ltrim('-') + "=").str();
  for (const auto& [prefix, effect] : linkerFlags)
    if (StringRef(name).starts_with(prefix))
      return effect;
  return std::nullopt;
}

Error applyLinkerFlags(const InputArgList& options, LinkPlan& plan) {
  for (const Arg* option : options.filtered(OPT_Wl_COMMA, OPT_Xlinker)) {
    for (const StringRef word : option->getValues()) {
      const std::optional<Effect> effect = effectOf(word);
      if (effect == Effect::Unsupported)
        return bypassError(BypassReason::UnsupportedFlag, word);
      if (effect == Effect::Plugin)
        return bypassError(BypassReason::Plugin, word);
      if (effect == Effect::ChangesLoading)
        plan.loadsAsUsual = false;
      plan.driver.repeatable &= effect != Effect::Random;
      plan.driver.usesCpu |= traitsOf(word).usesCpu;
    }
  }
  return Error::success();
}

} // namespace

bool isSource(StringRef name) {
  constexpr auto extensions = std::to_array<StringRef>(
      {".c",   ".cc",   ".cp",  ".cpp",  ".cxx",  ".c++", ".i",   ".ii",  ".s",   ".sx",
       ".h",   ".hh",   ".hp",  ".hpp",  ".hxx",  ".h++", ".tcc", ".m",   ".mi",  ".mm",
       ".mii", ".cppm", ".ccm", ".cxxm", ".c++m", ".iim", ".pcm", ".pch", ".gch", ".ast",
       ".ll",  ".bc",   ".cu",  ".hip",  ".cl",   ".f",   ".for", ".f90", ".f95"});
  return name == "-" || llvm::is_contained(extensions, llvm::sys::path::extension(name).lower());
}

Linking linkingOf(ArrayRef<std::string> arguments) {
  if (llvm::is_contained(arguments, "-c") || llvm::is_contained(arguments, "-cc1"))
    return Linking::No;
  const auto options = orNothing(parseDriverOptions(arguments));
  if (!options ||
      options->hasArg(OPT_c, OPT_S, OPT_E, OPT_M, OPT_MM, OPT_fsyntax_only, OPT__precompile,
                      OPT__analyze, OPT_emit_ast) ||
      !options->hasArg(OPT_INPUT, OPT_l, OPT_Wl_COMMA, OPT_Xlinker))
    return Linking::No;
  return options->hasArg(OPT_x, OPT__DASH_DASH) ||
                 llvm::any_of(options->filtered(OPT_INPUT),
                              [](const Arg* input) { return isSource(input->getValue()); })
             ? Linking::AfterCompiling
             : Linking::Only;
}

Expected<LinkPlan> planLink(const Command& command) {
  LinkPlan plan;
  CompilePlan& driver = plan.driver;
  CAIRN_ASSIGN(driver.family, identifyCompiler(command.program));
  CAIRN_ASSIGN(const InputArgList options, parseDriverOptions(command.arguments));
  for (const Arg* option : options) {
    if (option->getOption().matches(OPT_INPUT)) {
      plan.inputs.emplace_back(option->getValue());
      continue;
    }
    const StringRef flag = options.getArgString(option->getIndex());
    const FlagTraits traits = traitsOf(flag);
    if (traits.bypass)
      return bypassError(*traits.bypass, flag);
    driver.usesCpu |= traits.usesCpu;
    driver.namesOptionsFile |= traits.namesOptionsFile;
    driver.repeatable &= driver.family != CompilerFamily::Gcc || !traits.seedsGcc;
  }
  CAIRN_TRY(applyLinkerFlags(options, plan));
  driver.output = options.getLastArgValue(OPT_o, "a.out");
  if (driver.output == "-")
    return bypassError(BypassReason::StandardStream, "-o -");
  if (isKernelPath(driver.output))
    return bypassError(BypassReason::SpecialOutput, driver.output);
  return plan;
}

} // namespace cairn
