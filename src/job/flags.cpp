#include "job/flags.h"

namespace cairn {
namespace {

struct Rule {
  StringRef pattern; ///< A `*` may stand at its start, its end, or both.
  FlagTraits traits;
};

constexpr FlagTraits query{.bypass = BypassReason::NoCompile};
constexpr FlagTraits unsupported{.bypass = BypassReason::UnsupportedFlag};
constexpr FlagTraits mapperService{.bypass = BypassReason::Modules};
constexpr FlagTraits times{.comparesTimes = true};
constexpr FlagTraits timesOrSeed{.comparesTimes = true, .seedsGcc = true};
constexpr FlagTraits plugin{.bypass = BypassReason::Plugin};
constexpr FlagTraits outputName{.showsOutputName = true};
constexpr FlagTraits seededOutputName{.showsOutputName = true, .seedsGcc = true};
constexpr FlagTraits searchPath{.showsSearchPath = true};
constexpr FlagTraits wholeCommand{.showsOutputName = true, .showsSearchPath = true};

constexpr FlagTraits cc1Line{.showsOutputName = true, .showsSearchPath = true, .recordsCc1 = true};

// The first match counts.
constexpr auto rules = std::to_array<Rule>({
    {"-D*", {}},
    {"-I-", searchPath},
    {"-I*", {}},
    {"-o*", {}},
    {"-###", query},
    {"--version", query},
    {"--help*", query},
    {"--target-help", query},
    {"-print-*", query},
    {"--print-*", query},
    {"-ccc-print-*", query},
    {"-dumpmachine", query},
    {"-dumpspecs", query},
    {"-dumpversion", query},
    {"-dumpfullversion", query},
    {"-fdriver-only", query},

    // These report on the run itself, or leave files that are not a function of the inputs.
    {"-v", unsupported},
    {"--verbose", unsupported},
    {"-Q", unsupported},
    {"-time*", unsupported},
    {"-ftime-*", unsupported},
    {"-fmem-report*", unsupported},
    {"-fproc-stat-report*", unsupported},
    {"-save-stats*", unsupported},
    {"--save-stats*", unsupported},
    {"-save-temps*", unsupported},
    {"--save-temps*", unsupported},
    {"-gen-cdb-fragment-path*", unsupported},
    {"-gen-reproducer*", unsupported},
    {"-fcompare-debug*", unsupported},
    {"-wrapper", unsupported},
    {"-working-directory*", unsupported},
    {"--driver-mode=cl", unsupported},
    {"--offload-*", unsupported},
    {"-fopenmp-targets=*", unsupported},
    {"-fsycl*", unsupported},

    // GCC's module mapper may be a program, a socket or a pair of descriptors, and not a file.
    {"-fmodule-mapper=|*", mapperService},
    {"-fmodule-mapper==*", mapperService},
    {"-fmodule-mapper=<*", mapperService},
    {"-fplugin*", plugin},
    {"-fpass-plugin=*", plugin},
    {"-load", plugin},

    {"-include-pch", times},
    {"-emit-pch", times},
    {"-fcxx-modules", times},
    {"-fimplicit-module-maps", times},
    {"-fmodule-map-file=*", times},
    {"-fmodules", timesOrSeed},
    {"-fmodules-ts", timesOrSeed},

    {"--coverage", seededOutputName},
    {"-coverage", seededOutputName},
    {"-ftest-coverage", seededOutputName},
    {"-fprofile-arcs", seededOutputName},
    {"-fprofile-generate*", seededOutputName},
    {"-flto*", seededOutputName},
    {"-fcondition-coverage", seededOutputName},
    {"-fpath-coverage", seededOutputName},
    {"-fsave-optimization-record*", seededOutputName},
    {"-fprofile-use*", outputName},
    {"-fbranch-probabilities", outputName},
    {"-fauto-profile*", outputName},
    {"-gsplit-dwarf*", outputName},
    {"*missing-include-dirs", searchPath},
    {"*poison-system-directories", searchPath},
    {"-Weverything", searchPath},

    {"-remap", searchPath},
    {"-frecord-command-line", wholeCommand},
    {"-frecord-gcc-switches", wholeCommand},
    {"-grecord-command-line", wholeCommand},
    {"-grecord-gcc-switches", wholeCommand},
    {"-gcodeview*", cc1Line},
    {"*-windows*", cc1Line}, // As a target, it may imply -gcodeview.
    {"*-win32", cc1Line},
    {"*-uefi", cc1Line},
    {"-fembed-bitcode*", cc1Line},
    {"-fverbose-asm", wholeCommand},
    {"-fdiagnostics-format=*", wholeCommand},
    {"-MJ*", wholeCommand},
    {"--config*", {.namesOptionsFile = true}},
    {"-specs*", {.namesOptionsFile = true}},
    {"--specs*", {.namesOptionsFile = true}},

    {"*=native*", {.usesCpu = true}},
    {"-fopenmp*", {.usesOpenMp = true}},
});

bool matches(StringRef pattern, StringRef flag) {
  const bool anyStart = pattern.consume_front("*");
  const bool anyEnd = pattern.consume_back("*");
  if (anyStart)
    return anyEnd ? flag.contains(pattern) : flag.ends_with(pattern);
  return anyEnd ? flag.starts_with(pattern) : flag == pattern;
}

} // namespace

FlagTraits traitsOf(StringRef flag) {
  if (flag.starts_with("-fmodule-mapper=") && flag.contains(':')) // A host and a port.
    return mapperService;
  for (const Rule& rule : rules)
    if (matches(rule.pattern, flag))
      return rule.traits;
  return {};
}

} // namespace cairn
