#include "jit/plan.h"

#include "jit/loose_sources.h"
#include "job/compile_plan.h"
#include "job/driver_options.h"
#include "job/keys.h"
#include "recipe/respell.h"
#include "runtime/board.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

namespace cairn::jit {
namespace {

using namespace clang::options;
using llvm::opt::Arg;
using llvm::opt::InputArgList;
using Words = std::vector<std::string>;

/// Their work is done by clang's passes or its code generator, and is not written in the IR.
constexpr auto backendFlags = std::to_array<StringRef>({"-fsanitize=",
                                                        "-fsanitize-coverage",
                                                        "-fprofile-",
                                                        "-fcs-profile-",
                                                        "-fcoverage-mapping",
                                                        "--coverage",
                                                        "-coverage",
                                                        "-ftest-coverage",
                                                        "-fmemory-profile",
                                                        "-pg",
                                                        "-finstrument-function",
                                                        "-fxray-",
                                                        "-fpass-plugin",
                                                        "-fsplit-stack",
                                                        "-femulated-tls",
                                                        "-fsjlj-exceptions",
                                                        "-fno-integrated-as",
                                                        "-fembed-bitcode",
                                                        "-fbasic-block-",
                                                        "-fpatchable-function-entry",
                                                        "-fveclib",
                                                        "-mllvm",
                                                        "-mcmodel",
                                                        "-Wa,",
                                                        "-Xassembler"});

/// With these a name may stand for something other than the symbol of that name.
constexpr auto renamingFlags = std::to_array<StringRef>({"wrap", "defsym", "script", "T"});

/// An image keeps its symbols and all of its libraries.
constexpr auto droppedLinkerFlags = std::to_array<StringRef>(
    {"s", "strip-all", "x", "discard-all", "S", "strip-debug", "as-needed", "pie"});

Level levelOf(const InputArgList& options) {
  const Arg* flag = options.getLastArg(OPT_O_Group);
  if (flag == nullptr)
    return Level::Tiered;
  return llvm::StringSwitch<Level>(options.getArgString(flag->getIndex()))
      .Case("-O0", Level::O0)
      .Cases({"-O", "-O1", "-Og"}, Level::O1)
      .Case("-O2", Level::O2)
      .Case("-Os", Level::Os)
      .Case("-Oz", Level::Oz)
      .Default(Level::O3);
}

bool isUnderDebugger() {
  const std::string status = orNothing(readFile("/proc/self/status")).value_or("");
  pid_t tracer = 0;
  if (StringRef rest = StringRef(status).split("TracerPid:").second.ltrim();
      rest.consumeInteger(10, tracer) || tracer == 0)
    return false;
  const std::string name = orNothing(readFile("/proc/" + Twine(tracer) + "/comm")).value_or("");
  return StringRef(name).contains("gdb") || StringRef(name).contains("lldb");
}

class Planner {
public:
  Planner(Workspace& space, const Request& request) : space_(space), request_(request) {}

  Expected<Plan> run() {
    Words words{request_.clang};
    llvm::append_range(words, request_.words);
    CAIRN_ASSIGN(const Command driver, captureCommand(request_.clang, words));
    CAIRN_ASSIGN(const InputArgList options, parseDriverOptions(driver.arguments));
    // A debugger would stop in a function's stub, where there is nothing to see.
    const bool isDebugged = isUnderDebugger();
    plan_.isWhole = isDebugged && !request_.watch;
    plan_.isWatched = request_.watch;
    const Arg* debug = options.getLastArg(OPT_g_Group);
    wantsVariables_ = isDebugged || (debug && !isAny(*debug, {OPT_g0, OPT_gline_tables_only}));
    clang_ = statPath(request_.clang).value_or(FileStat()).identity;

    CAIRN_ASSIGN(const Recipe recipe, recipeOf(space_, driver));
    CAIRN_TRY(chooseTarget(recipe.link));
    CAIRN_TRY(addLink(recipe, /*isProgram=*/true).takeError());
    return std::move(plan_);
  }

private:
  Error chooseTarget(const Command& link) {
    CAIRN_ASSIGN(const InputArgList options, parseDriverOptions(link.arguments));
    const StringRef target = options.getLastArgValue(OPT_target, "x86_64-linux");
    architecture_ = target.split('-').first.str();
    if (!target.contains("linux") || (architecture_ != "x86_64" && architecture_ != "aarch64") ||
        options.hasArg(OPT_m32, OPT_mx32))
      return makeError("'cairn run' supports only 64-bit programs for Linux on x86_64 and aarch64");
    if (architecture_ == "x86_64")
      return Error::success();
    CAIRN_ASSIGN(plan_.foreignDriver, withoutOptions(link, [](const Arg& option) {
                   return !isAny(option, {OPT_target, OPT__sysroot_EQ, OPT_gcc_toolchain,
                                          OPT_gcc_install_dir_EQ, OPT_gcc_triple_EQ});
                 }));
    plan_.foreignDriver.program = plan_.foreignDriver.arguments.front() = request_.clang;
    return Error::success();
  }

  SourceIndex add(Plan::Source source) {
    const auto [known, isNew] =
        indices_.try_emplace(quickKey(source.compile), plan_.sources.size());
    if (isNew)
      plan_.sources.push_back(std::move(source));
    return known->second;
  }

  Expected<SourceIndex> addSource(const LinkedPart::Compile& recorded, bool mayBeLazy) {
    CAIRN_ASSIGN(Command compile, bareCompile(recorded.command));
    const Words given = compile.arguments;
    CAIRN_ASSIGN(const InputArgList options, parseDriverOptions(given));
    Plan::Source source{.name = options.getLastArgValue(OPT_INPUT).str(),
                        .level = levelOf(options)};
    // Its importers read the module that the build made.
    if (findFlag(recorded.command, {"-fmodule-output"}))
      if (const auto changed = findChangedSource(space_, recorded))
        return makeError(*changed + " is part of a module's interface and has changed; build the "
                                    "program again first");

    const bool isOurs = statPath(compile.program).value_or(FileStat()).identity == clang_;
    const bool isAssembly = llvm::sys::path::extension(source.name).equals_insensitive(".s") ||
                            options.getLastArgValue(OPT_x).starts_with("assembler");
    if (isOurs)
      compile.arguments.emplace_back("-Qunused-arguments");
    if (mayBeLazy && isOurs && !isAssembly && !findFlag(compile, backendFlags)) {
      source.form = request_.watch && !wantsVariables_ ? Form::SurveyedBitcode : Form::Bitcode;
      // These would put a checksum of the file, and numbers that run through it, into each key.
      llvm::append_values(compile.arguments, "-emit-llvm", "-Xclang", "-disable-llvm-passes",
                          "-gdwarf-4", "-gno-key-instructions",
                          request_.watch || wantsVariables_ ? "-g" : "-gline-tables-only");
    } else if (!options.hasArg(OPT_g_Group)) {
      compile.arguments.emplace_back(wantsVariables_ ? "-g" : "-g1");
    }
    source.compile = std::move(compile);
    return add(std::move(source));
  }

  /// Gives its index. A library that several links need is linked once.
  Expected<uint32_t> addLink(const Recipe& recipe, bool isProgram) {
    Plan::Link link{llvm::sys::path::filename(mainOutputOf(recipe.link.arguments)).str()};
    // Those with a dot are the marks beside an image.
    if (link.name.empty() || link.name.front() == '.')
      link.name.insert(0, "program");
    std::map<std::string, Words> replacements;
    for (const Recipe::Input& input : recipe.inputs) {
      replacements[input.path] = {Plan::placeholder(link.inputs.size())};
      if (input.kind == Recipe::InputKind::SharedLibrary) {
        if (!libraries_.contains(input.content)) {
          CAIRN_ASSIGN(const uint32_t index, addLink(input.library.front(), false));
          libraries_[input.content] = index;
        }
        link.inputs.emplace_back(Plan::Library{libraries_[input.content]});
        continue;
      }
      Plan::Archive archive{input.path};
      for (const LinkedPart& part : input.parts) {
        archive.members.push_back({part.member});
        if (part.compile) {
          CAIRN_ASSIGN(archive.members.back().source, addSource(*part.compile, isProgram));
        }
      }
      if (input.kind == Recipe::InputKind::Archive)
        link.inputs.emplace_back(std::move(archive));
      else
        link.inputs.emplace_back(*archive.members.front().source);
    }
    CAIRN_ASSIGN(link.command, bareLink(recipe, replacements));
    CAIRN_TRY(adapt(link.command, recipe.link));
    // Unlike RUNPATH, RPATH comes before LD_LIBRARY_PATH, which may lead to the build's libraries.
    if (!libraries_.empty())
      link.command.arguments.emplace_back("-Wl,--disable-new-dtags");
    if (isProgram)
      makeImage(link);
    plan_.links.push_back(std::move(link));
    return plan_.links.size() - 1;
  }

  /// Makes a link one by lld, whose output finds the other outputs beside it.
  Error adapt(Command& link, const Command& original) {
    const std::string origin =
        llvm::sys::path::parent_path(pathFrom(original.directory, mainOutputOf(original.arguments)))
            .str();
    const auto respelling = [&](const Arg& option) -> std::optional<Words> {
      if (isAny(option, {OPT_s, OPT_static, OPT_static_pie, OPT_static_libgcc, OPT_pie, OPT_flto,
                         OPT_flto_EQ, OPT_fuse_ld_EQ, OPT_ld_path_EQ}))
        return Words();
      // Only a link can take the helpers of compiler-rt that code turns out to need.
      plan_.isWhole |=
          isAny(option, {OPT_T_Group}) ||
          (isAny(option, {OPT_rtlib_EQ}) && StringRef(option.getValue()) == "compiler-rt");
      if (!isAny(option, {OPT_Xlinker}))
        return std::nullopt;
      std::string word = option.getValue();
      const StringRef flag = word.starts_with("-") ? StringRef(word).ltrim('-') : "";
      plan_.isWhole |= llvm::is_contained(renamingFlags, flag.split('=').first);
      if (llvm::is_contained(droppedLinkerFlags, flag))
        return Words();
      for (const StringRef name : {"$ORIGIN", "${ORIGIN}"})
        for (size_t at = 0; (at = word.find(name, at)) != std::string::npos; at += origin.size())
          word.replace(at, name.size(), origin);
      return Words{"-Xlinker", word};
    };
    CAIRN_ASSIGN(link, respell(link, respelling));
    const std::string tools = llvm::sys::path::parent_path(request_.clang).str();
    link.arguments.insert(link.arguments.begin() + 1,
                          {"-B" + tools, "-fuse-ld=lld", "-Wl,--no-as-needed,-rpath,$ORIGIN"});
    llvm::append_values(link.arguments, "-w", "-Wl,--undefined-version");
    return Error::success();
  }

  /// Adds the resident, which must come first, and the layout that it counts on.
  void makeImage(Plan::Link& link) {
    Words resident;
    if (plan_.foreignDriver.program.empty())
      resident = {"-Wl,--whole-archive", request_.privateFolder + "/libcairn-resident.a",
                  "-Wl,--no-whole-archive"};
    else
      for (const std::string& part : Words{"attach", "requests", "unwind", architecture_}) {
        Plan::Source source{request_.privateFolder + "/runtime/resident_" + part + ".cpp",
                            plan_.foreignDriver};
        llvm::append_values(source.compile.arguments, "-std=c++20", "-O2", "-fno-builtin",
                            "-fno-exceptions", "-fno-stack-protector", "-mno-outline-atomics",
                            "-I" + request_.privateFolder, "-c", source.name);
        resident.push_back(Plan::placeholder(link.inputs.size()));
        link.inputs.emplace_back(add(std::move(source)));
      }
    Words& words = link.command.arguments;
    const auto front = llvm::find(words, "-fuse-ld=lld") + 2;
    resident.emplace_back("-lgcc_s");
    words.insert(front, resident.begin(), resident.end());
    llvm::append_values(
        words, "-no-pie", "-Wl,--image-base=" + std::to_string(runtime::imageBase),
        "-Wl,--export-dynamic-symbol=_Unwind_Find_FDE,--icf=none,-z,nostart-stop-gc");
  }

  Workspace& space_;
  const Request& request_;
  Plan plan_;
  std::map<ActionKey, SourceIndex> indices_;
  std::map<ObjectId, uint32_t> libraries_;
  FileIdentity clang_;
  std::string architecture_;
  bool wantsVariables_ = false;
};

} // namespace

std::string Plan::Source::tag() const { return "s" + quickKey(compile).digest.hex().substr(0, 12); }

std::string Plan::Source::path() const { return pathFrom(compile.directory, name); }

std::vector<Command> Plan::compiles() const {
  std::vector<Command> commands;
  commands.reserve(sources.size());
  for (const Source& source : sources)
    commands.push_back(source.compile);
  return commands;
}

Expected<Plan> makePlan(Workspace& space, const Request& request) {
  return Planner(space, request).run();
}

} // namespace cairn::jit
