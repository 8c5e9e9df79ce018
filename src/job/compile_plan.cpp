// An option that clang's table does not know leaves its value looking like a second source, and so
// leads to a bypass.
#include "job/compile_plan.h"

#include "job/compiler.h"
#include "job/driver_options.h"
#include "job/flags.h"
#include "support/process.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

using namespace clang::options;
using llvm::opt::Arg;
using llvm::opt::InputArgList;

constexpr StringRef nullDevice = "/dev/null";

/// The traits of every flag together, those handed on to the compiler proper included.
Expected<FlagTraits> gatherTraits(const InputArgList& options) {
  FlagTraits all;
  for (const Arg* option : options) {
    if (option->getOption().matches(OPT_INPUT))
      continue;
    // As it was typed, for GCC's own flags; and in clang's spelling, with its value joined.
    llvm::SmallVector<std::string, 4> flags{options.getArgString(option->getIndex())};
    if (option->getNumValues() == 1 && !option->getOption().matches(OPT_UNKNOWN))
      flags.push_back((option->getSpelling() + option->getValue()).str());
    for (const ID forwarder : {OPT_Xclang, OPT_Xpreprocessor, OPT_Wp_COMMA})
      if (option->getOption().matches(forwarder))
        llvm::append_range(flags, option->getValues());
    for (const StringRef flag : flags) {
      const FlagTraits traits = traitsOf(flag);
      if (traits.bypass)
        return bypassError(*traits.bypass, flag);
      all.showsOutputName |= traits.showsOutputName;
      all.showsSearchPath |= traits.showsSearchPath;
      all.recordsCc1 |= traits.recordsCc1;
      all.namesOptionsFile |= traits.namesOptionsFile;
      all.usesCpu |= traits.usesCpu;
      all.usesOpenMp |= traits.usesOpenMp;
      all.comparesTimes |= traits.comparesTimes;
      all.seedsGcc |= traits.seedsGcc;
    }
  }
  return all;
}

enum class Language : uint8_t { Preprocessable, Preprocessed, Header, Other };

/// The value of the -x that applies to `source`.
StringRef namedLanguageOf(const InputArgList& options, const Arg& source) {
  StringRef named = "none";
  for (const Arg* option : options.filtered(OPT_x))
    if (option->getIndex() < source.getIndex())
      named = option->getValue();
  return named;
}

Language languageOf(const InputArgList& options, const Arg& source) {
  const StringRef named = namedLanguageOf(options, source);
  return llvm::StringSwitch<Language>(
             named == "none" ? llvm::sys::path::extension(source.getValue()) : named)
      .Cases({"c", "c++", "assembler-with-cpp", ".c", ".cc", ".cp", ".cpp", ".cxx", ".c++", ".C",
              ".CC", ".CPP", ".CXX", ".C++", ".S", ".sx"},
             Language::Preprocessable)
      .Cases({"c++-module", ".cppm", ".ccm", ".cxxm", ".c++m"}, Language::Preprocessable)
      .Cases({"cpp-output", "c++-cpp-output", "assembler", ".i", ".ii", ".iim", ".s"},
             Language::Preprocessed)
      .Cases({"pcm", "precompiled-header", ".pcm", ".pch"}, Language::Preprocessed)
      .EndsWith("-header", Language::Header)
      .Cases({".h", ".hh", ".hpp", ".hxx", ".H"}, Language::Header)
      .Default(Language::Other);
}

/// The one source of a command that stops before linking.
Expected<const Arg*> findSource(const InputArgList& options) {
  const auto sources = llvm::to_vector(options.filtered(OPT_INPUT));
  if (sources.empty())
    return bypassError(BypassReason::NoCompile);
  const Language language = languageOf(options, *sources.front());
  const StringRef name = sources.front()->getValue();
  if (const Arg* stop = options.getLastArg(OPT_E, OPT_fsyntax_only, OPT__analyze, OPT_emit_ast);
      stop != nullptr && !options.hasArg(OPT_M, OPT_MM))
    return bypassError(BypassReason::Preprocess, stop->getSpelling());
  const auto isHeader = [&](const Arg* input) {
    return languageOf(options, *input) == Language::Header;
  };
  if (!options.hasArg(OPT_c, OPT_S, OPT_M, OPT_MM, OPT__precompile) &&
      !llvm::all_of(sources, isHeader))
    return bypassError(BypassReason::Link);
  if (sources.size() > 1 || options.hasArg(OPT__DASH_DASH))
    return bypassError(BypassReason::SeveralSources);
  if (name == "-")
    return bypassError(BypassReason::StandardStream, "the source is stdin");
  if (language == Language::Other)
    return bypassError(BypassReason::UnsupportedLanguage, name);
  return sources.front();
}

std::string outputOf(const InputArgList& options, const Arg& input, CompilerFamily family) {
  const StringRef source = input.getValue();
  if (options.hasArg(OPT_M, OPT_MM))
    return options.getLastArgValue(OPT_MF, options.getLastArgValue(OPT_o)).str();
  if (options.hasArg(OPT_o))
    return options.getLastArgValue(OPT_o).str();
  if (options.hasArg(OPT__precompile, OPT_fmodule_header, OPT_fmodule_header_EQ))
    return (llvm::sys::path::stem(source) + ".pcm").str();
  if (languageOf(options, input) == Language::Header)
    return (source + (family == CompilerFamily::Gcc ? ".gch" : ".pch")).str();
  const bool isIr = options.hasArg(OPT_emit_llvm);
  const char* extension = options.hasArg(OPT_S) ? (isIr ? ".ll" : ".s") : (isIr ? ".bc" : ".o");
  return (llvm::sys::path::stem(source) + extension).str();
}

Error refuseStreams(const InputArgList& options) {
  for (const Arg* option : options.filtered(OPT_o, OPT_MF, OPT_MJ)) {
    const StringRef path = option->getValue();
    if (path == "-" && !options.hasArg(OPT_M, OPT_MM))
      return bypassError(BypassReason::StandardStream, option->getAsString(options));
    if (isKernelPath(path))
      return bypassError(BypassReason::SpecialOutput, path);
  }
  return Error::success();
}

/// Whether the depfile's name or its target is made from the name after -o.
bool depfileFollowsOutput(const InputArgList& options) {
  if (options.hasArg(OPT_M, OPT_MM, OPT_Wp_COMMA, OPT_Xpreprocessor))
    return true;
  return options.hasArg(OPT_MD, OPT_MMD) &&
         !(options.hasArg(OPT_MF) && options.hasArg(OPT_MT, OPT_MQ));
}

/// Whether the option only adds a folder to the search path, ahead of the compiler's own, and names
/// it with no sysroot.
bool addsSearchFolder(const Arg& option) {
  return isAny(option, {OPT_I, OPT_isystem, OPT_iquote}) && !StringRef(option.getValue()).empty() &&
         !StringRef("=$").contains(*option.getValue());
}

void splitContentArguments(const InputArgList& options, ArrayRef<std::string> words,
                           const FlagTraits& traits, CompilePlan& plan) {
  // The parser passes over empty words, and GCC does not.
  plan.contentArguments.resize(llvm::count(words, ""));
  for (const auto& [option, spelling] : withSpellings(options, words)) {
    if (addsSearchFolder(option) && !traits.showsSearchPath) {
      plan.searchFolders.push_back({isAny(option, {OPT_I})        ? SearchChain::Angled
                                    : isAny(option, {OPT_iquote}) ? SearchChain::Quoted
                                                                  : SearchChain::System,
                                    option.getValue()});
    } else if (isAny(option, {OPT_o}) && !traits.showsOutputName) {
      plan.contentArguments.emplace_back("-o");
    } else if (isAny(option, {OPT_MF}) && !traits.showsOutputName) {
      plan.depfile = option.getValue();
      plan.contentArguments.emplace_back("-MF");
    } else {
      llvm::append_range(plan.contentArguments, spelling);
    }
  }
}

/// For `clang -cc1`, which is how clang-scan-deps spells the commands of an explicit module build.
/// Every word of it stays in the content key.
Expected<CompilePlan> planCompilerProper(ArrayRef<std::string> words) {
  CAIRN_ASSIGN(const InputArgList options, parseCc1Options(words));
  const auto sources = llvm::to_vector(options.filtered(OPT_INPUT));
  const Arg* action = options.getLastArg(OPT_Action_Group);
  if (sources.empty() || action == nullptr || !options.hasArg(OPT_o))
    return bypassError(BypassReason::NoCompile);
  if (!llvm::is_contained({OPT_emit_obj, OPT_S, OPT_emit_pch, OPT_emit_module,
                           OPT_emit_module_interface, OPT_emit_reduced_module_interface,
                           OPT_emit_header_unit, OPT_emit_llvm, OPT_emit_llvm_bc},
                          action->getOption().getID()))
    return bypassError(BypassReason::Preprocess, action->getSpelling());
  if (sources.size() > 1)
    return bypassError(BypassReason::SeveralSources);
  if (StringRef(sources.front()->getValue()) == "-")
    return bypassError(BypassReason::StandardStream, "the source is stdin");
  CAIRN_ASSIGN(const FlagTraits traits, gatherTraits(options));
  CAIRN_TRY(refuseStreams(options));
  return CompilePlan{.source = sources.front()->getValue(),
                     .output = options.getLastArgValue(OPT_o).str(),
                     .contentArguments = words,
                     .usesOpenMp = traits.usesOpenMp,
                     .comparesTimes = traits.comparesTimes};
}

} // namespace

Expected<CompilePlan> planCompile(const Command& command) {
  const auto words = ArrayRef(command.arguments).drop_front();
  CompilePlan plan;
  CAIRN_ASSIGN(plan.family, identifyCompiler(command.program));
  if (plan.family == CompilerFamily::Clang && skipsDriver(command))
    return planCompilerProper(words);
  CAIRN_ASSIGN(const InputArgList options, parseDriverOptions(command.arguments));
  CAIRN_ASSIGN(const Arg* source, findSource(options));
  CAIRN_ASSIGN(FlagTraits traits, gatherTraits(options));
  plan.isProbe = source->getValue() == nullDevice && options.getLastArgValue(OPT_o) == nullDevice;
  if (!plan.isProbe || options.hasArg(OPT_M_Group, OPT_MJ))
    CAIRN_TRY(refuseStreams(options));
  if (const auto mapper = environmentValue("CXX_MODULE_MAPPER");
      mapper && plan.family == CompilerFamily::Gcc &&
      traitsOf(("-fmodule-mapper=" + *mapper).str()).bypass)
    return bypassError(BypassReason::Modules, "CXX_MODULE_MAPPER");

  plan.source = source->getValue();
  plan.searchesForSource = options.hasArg(OPT_fmodule_header_EQ) ||
                           llvm::is_contained({"c++-system-header", "c++-user-header"},
                                              namedLanguageOf(options, *source));
  plan.output = outputOf(options, *source, plan.family);
  if (plan.output == "-" || plan.isProbe)
    plan.output.clear();
  plan.recordsCc1 = traits.recordsCc1;
  plan.namesOptionsFile = traits.namesOptionsFile;
  plan.usesCpu = traits.usesCpu;
  plan.usesOpenMp = traits.usesOpenMp;
  plan.comparesTimes = traits.comparesTimes;
  // GCC's precompiled header is an image of its memory.
  plan.repeatable = plan.family != CompilerFamily::Gcc ||
                    (!traits.seedsGcc && languageOf(options, *source) != Language::Header);
  plan.repeatable &= command.prefix.empty(); // A worker's bytes are its own.
  traits.showsOutputName |= depfileFollowsOutput(options);
  // The driver warns of each -I that such a source has no use for.
  traits.showsSearchPath |= languageOf(options, *source) == Language::Preprocessed;
  // GCC merges the last -iquote with the first -I if they are one folder.
  traits.showsSearchPath |= plan.family == CompilerFamily::Gcc && options.hasArg(OPT_iquote);
  splitContentArguments(options, words, traits, plan);
  return plan;
}

bool isPrecompiled(StringRef path) {
  return llvm::is_contained({".gch", ".pch", ".gcm", ".pcm", ".bmi"},
                            llvm::sys::path::extension(path)) ||
         path.contains(".gch/");
}

std::string mainOutputOf(ArrayRef<std::string> arguments) {
  const auto parsed = orNothing(parseDriverOptions(arguments));
  if (!parsed)
    return "";
  const InputArgList& options = *parsed;
  const Arg* source = options.getLastArg(OPT_INPUT);
  if (source != nullptr && options.hasArg(OPT_c, OPT_S, OPT_M, OPT_MM))
    return outputOf(options, *source, CompilerFamily::Clang);
  return options.getLastArgValue(OPT_o).str();
}

} // namespace cairn
