#include "job/portable_command.h"

#include "job/driver_options.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

using namespace clang::options;
using llvm::opt::Arg;

/// No argument can hold it.
constexpr StringRef rootMark("\0root", 5);

/// These put paths, or hashes of them, into instrumentation, bitcode, names or compressed data.
constexpr auto tyingPrefixes = std::to_array<StringRef>({"-fsanitize",
                                                         "-fprofile",
                                                         "-fcs-profile",
                                                         "-fauto-profile",
                                                         "-fcoverage",
                                                         "-ftest-coverage",
                                                         "--coverage",
                                                         "-coverage",
                                                         "-fmemory-profile",
                                                         "-fpseudo-probe",
                                                         "-fxray",
                                                         "-flto",
                                                         "-ffat-lto",
                                                         "-emit-llvm",
                                                         "-fembed",
                                                         "-gembed",
                                                         "-gsplit-dwarf",
                                                         "-gmodules",
                                                         "-gcodeview",
                                                         "-funique-internal",
                                                         "-fopenmp",
                                                         "-fopenacc",
                                                         "-fjmc",
                                                         "-frecord",
                                                         "-grecord-command",
                                                         "-fmessage-length",
                                                         "-fdiagnostics-absolute",
                                                         "-fdiagnostics-format",
                                                         "-fmodule",
                                                         "-Xclang",
                                                         "-mllvm",
                                                         "-Xassembler",
                                                         "-Wa,",
                                                         "-Xpreprocessor",
                                                         "-ffile-reproducible",
                                                         "-finstrument-functions-exclude",
                                                         "--warning-suppression",
                                                         "-fdebug-macro"});

constexpr auto harmlessFlags = std::to_array<StringRef>({"-Wa,--noexecstack", "-fopenmp-simd"});

/// Flags with a list of values, up to a path that only names a file.
constexpr auto pathLists =
    std::to_array<StringRef>({"-Wl,--version-script=", "-Wl,--version-script,",
                              "-Wl,--dynamic-list=", "-Wl,-rpath-link,", "-Wp,-MD,", "-Wp,-MMD,"});

/// The linker's flags that name a file for it to write.
constexpr auto linkerOutputs = std::to_array<StringRef>({"--dependency-file=", "-Map=", "--Map="});

std::optional<PrefixMap> asPrefixMap(const Arg& option) {
  const bool mapsMacros = isAny(option, {OPT_ffile_prefix_map_EQ, OPT_fmacro_prefix_map_EQ});
  const bool mapsDebugInfo = isAny(option, {OPT_ffile_prefix_map_EQ, OPT_fdebug_prefix_map_EQ});
  if (!mapsMacros && !mapsDebugInfo)
    return std::nullopt;
  const auto [from, to] = StringRef(option.getValue()).split('=');
  return PrefixMap{from.str(), to.str(), mapsMacros, mapsDebugInfo};
}

/// That of the file which the option makes the compiler write beside its output, if any.
StringRef extensionFor(const Arg& option, const llvm::opt::ArgList& options) {
  if (isAny(option, {OPT_MD, OPT_MMD}) && !options.hasArg(OPT_MF))
    return "d";
  if (isAny(option, {OPT_gsplit_dwarf, OPT_gsplit_dwarf_EQ}))
    return "dwo";
  if (isAny(option, {OPT_coverage, OPT_ftest_coverage}))
    return "gcno";
  if (isAny(option, {OPT_fstack_usage}))
    return "su";
  return isAny(option, {OPT_fmodule_output}) ? "pcm" : "";
}

void noteOutputs(const Arg& option, std::vector<std::string>& outputs) {
  if (isAny(option, {OPT_MF, OPT_MJ, OPT__serialize_diags, OPT_fmodule_output_EQ}))
    outputs.emplace_back(option.getValue());
  const ArrayRef<const char*> values = option.getValues();
  if (forwardsDepfile(option))
    outputs.emplace_back(values.back());
  if (isAny(option, {OPT_Wl_COMMA}) && values.size() == 2 && StringRef(values.front()) == "-Map")
    outputs.emplace_back(values.back());
  if (isAny(option, {OPT_Wl_COMMA, OPT_Xlinker}))
    for (StringRef value : values)
      if (llvm::any_of(linkerOutputs, [&](StringRef flag) { return value.consume_front(flag); }))
        outputs.push_back(value.str());
}

/// What the root is replaced in: the start of the option's value, which ends its last word.
void markRoot(const Arg& option, StringRef root, std::string& lastWord) {
  for (const StringRef flag : pathLists) {
    if (StringRef path = lastWord;
        path.consume_front(flag) && rebase::isUnder(path, root) && !path.contains(',')) {
      lastWord.replace(flag.size(), root.size(), rootMark);
      return;
    }
  }
  StringRef path;
  if (asPrefixMap(option))
    path = StringRef(option.getValue()).split('=').first;
  else if (isAny(option, {OPT_INPUT, OPT_o, OPT_I, OPT_isystem, OPT_iquote, OPT_idirafter,
                          OPT_include, OPT_imacros, OPT_MF, OPT_MT, OPT_MQ, OPT_L, OPT_T}))
    path = option.getValue();
  if (rebase::isUnder(path, root) && StringRef(lastWord).ends_with(option.getValue()))
    lastWord.replace(lastWord.size() - StringRef(option.getValue()).size(), root.size(), rootMark);
}

} // namespace

Expected<PortableCommand> makePortable(const Command& command, const CompilePlan& plan,
                                       StringRef root) {
  PortableCommand portable{command};
  portable.command.directory = rebase::Move{root.str(), rootMark.str()}(command.directory);
  if (plan.family == CompilerFamily::Clang)
    portable.command.responseFiles = {};
  portable.namedOutputs.push_back(plan.output);
  if (skipsDriver(command)) {
    portable.tyingFlag = "-cc1";
    return portable;
  }

  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(command.arguments));
  portable.preprocessing = {command.arguments.front(), "-E", "-P"};
  for (auto [option, words] : withSpellings(options, ArrayRef(command.arguments).drop_front())) {
    while (words.size() > 1 && words.back().empty())
      words = words.drop_back();
    const StringRef flag = words.front();
    markRoot(option, root, portable.command.arguments[option.getIndex() + words.size()]);
    noteOutputs(option, portable.namedOutputs);
    if (const StringRef extension = extensionFor(option, options); !extension.empty()) {
      llvm::SmallString<128> beside(plan.output);
      llvm::sys::path::replace_extension(beside, extension);
      portable.namedOutputs.emplace_back(beside);
    }
    if (auto map = asPrefixMap(option))
      portable.prefixMaps.push_back(std::move(*map));
    if (isAny(option, {OPT_fdebug_compilation_dir_EQ, OPT_ffile_compilation_dir_EQ}))
      portable.compilationFolders.emplace_back(option.getValue());
    portable.compresses |= flag.starts_with("-gz") || flag.contains("compress-debug-sections");
    if (!portable.tyingFlag && !llvm::is_contained(harmlessFlags, flag) &&
        llvm::any_of(tyingPrefixes, [&](StringRef prefix) { return flag.starts_with(prefix); }))
      portable.tyingFlag = flag;
    if (!isAny(option, {OPT_o, OPT_c, OPT_S, OPT_M_Group}) && !forwardsDepfile(option))
      llvm::append_range(portable.preprocessing, words);
  }
  return portable;
}

} // namespace cairn
