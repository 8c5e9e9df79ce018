#include "trace/prefix_executor.h"

#include "job/outputs.h"
#include "job/portable_command.h"
#include "trace/assembler_reads.h"
#include "trace/programs.h"
#include "trace/traced_executor.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

/// The beginnings of flags with which the compiler proper or the assembler reads or writes a file
/// of its own or describes the machine that it runs on, or with which macros stay unexpanded.
constexpr auto localFlags = std::to_array<StringRef>({"-B",
                                                      "-MJ",
                                                      "-Wa,",
                                                      "-Xassembler",
                                                      "-Xclang",
                                                      "-Xpreprocessor",
                                                      "-mllvm",
                                                      "-cc1",
                                                      "-coverage",
                                                      "--coverage",
                                                      "--precompile",
                                                      "--serialize-diagnostics",
                                                      "-serialize-diagnostics",
                                                      "-aux-info",
                                                      "-dM",
                                                      "-gsplit-dwarf",
                                                      "-fauto-profile",
                                                      "-fbasic-block-sections=list",
                                                      "-fbranch-probabilities",
                                                      "-fcallgraph-info",
                                                      "-fcs-profile",
                                                      "-fdirectives-only",
                                                      "-fdump",
                                                      "-fmemory-profile",
                                                      "-fmodule",
                                                      "-fopt-info",
                                                      "-foptimization-record",
                                                      "-fpch",
                                                      "-fprebuilt",
                                                      "-fprofile",
                                                      "-frewrite",
                                                      "-fsave-optimization",
                                                      "-fstack-usage",
                                                      "-ftest-coverage",
                                                      "-fthin"});

bool mustStayLocal(StringRef argument) {
  if (llvm::any_of(localFlags, [&](StringRef flag) { return argument.starts_with(flag); }))
    return true;
  // The second preprocessing would write its depfile again. Only -Wp,-MD,FILE is left out there.
  if (argument.starts_with("-Wp,") && argument.contains(",-M") && argument.count(',') != 2)
    return true;
  // As in -fsanitize-ignorelist=FILE.
  const auto named = argument.starts_with("-f") || argument.starts_with("--")
                         ? statPath(argument.split('=').second)
                         : std::nullopt;
  return named && named->isRegular();
}

bool hasCompleteFacts(const Task& task, const Execution& execution) {
  bool hasSource = false;
  for (const Fact& fact : execution.facts) {
    if (fact.kind != FactKind::Content)
      continue;
    hasSource |= fact.subject == task.plan.source; // Not so in distcc's pump mode.
    if (isPrecompiled(fact.subject)) // A worker would need it, or might use a copy of its own.
      return false;
  }
  return hasSource;
}

/// The prefix does not show what it sent, so the source is preprocessed once more. That must come
/// after the prefix's run: the facts are checked again later, which ties both to the same inputs.
bool workerMayHaveRead(const Task& task) {
  const auto command = orNothing(makePortable(task.command, task.plan, task.root));
  const auto run = command ? orNothing(runCaptured({task.command.program, command->preprocessing}))
                           : std::nullopt;
  return !run || !run->status.succeeded() || run->out.empty() || mayMakeAssemblerRead(run->out);
}

/// Takes the prefix's own messages, such as "distcc[12] Warning: ...", out of `text`.
std::string takeNotices(std::string& text) {
  std::string notices, rest;
  for (StringRef left = text; !left.empty();) {
    const StringRef line = left.take_front(left.split('\n').first.size() + 1);
    const bool isNotice = llvm::any_of(std::array{"distcc[", "distccd[", "ICECC["},
                                       [&](StringRef name) { return line.starts_with(name); });
    (isNotice ? notices : rest) += line;
    left = left.drop_front(line.size());
  }
  text = std::move(rest);
  return notices;
}

/// Leaves the events of the compiler's processes. False if one of them started another program than
/// its own parts, or the prefix ran some other compiler.
bool keepCompilerEvents(std::vector<Event>& events, const Task& task) {
  std::map<uint32_t, Tool> tools = toolsOf(events);
  std::erase_if(events, [&](const Event& event) { return tools[event.process] == Tool::Unknown; });
  const FileIdentity compiler = statPath(task.command.program).value_or(FileStat()).identity;
  int drivers = 0, unexplained = 0;
  for (const Event& event : events) {
    if (event.call == Call::Start && unexplained == 0 && event.status.identity == compiler)
      ++drivers;
    else if (event.call == Call::Start)
      --unexplained;
    else if (event.startsProgram())
      unexplained += event.failed() ? -1 : 1;
  }
  return drivers != 0 && unexplained == 0;
}

/// The object is the prefix's to write, unless it ran the compiler here.
Error addObject(const std::string& path, FileTime startedAt, Execution& execution) {
  if (llvm::is_contained(llvm::map_range(execution.outputs, std::mem_fn(&OutputFile::path)), path))
    return Error::success();
  const auto status = statLink(path);
  if (!status || !status->isRegular() || status->isSettled(startedAt))
    return makeError("the prefix did not write " + path);
  CAIRN_ASSIGN(std::string bytes, readFile(path));
  execution.outputs.push_back({path, WriteMode::Replace, std::move(bytes)});
  return Error::success();
}

Expected<Execution> tracePrefix(const Task& task, const std::string& shimPath) {
  std::vector<std::string> arguments = task.command.prefix;
  llvm::append_range(arguments, task.command.arguments);
  const auto program = findProgram(arguments.front());
  if (!program)
    return makeError("there is no " + arguments.front());

  const FileTime startedAt = currentFileTime();
  CAIRN_ASSIGN(Trace trace, Trace::create(startedAt));
  CAIRN_ASSIGN(CapturedRun run,
               runPreloaded(*program, arguments, {shimPath, {{traceVariable, trace.fd()}}}));
  CAIRN_ASSIGN(std::vector<Event> events, trace.events());
  if (!run.status.succeeded() || !keepCompilerEvents(events, task))
    return makeError("the compile failed, or could not be followed");

  Execution execution{.out = std::move(run.out), .err = std::move(run.err), .applied = true};
  describeTrace(std::move(events), task, Stage::Compile, startedAt, execution);
  // The names of the folders and of the output may show in what a worker makes.
  execution.searchedNames.reset();
  CAIRN_TRY(addObject(task.plan.output, startedAt, execution));
  return execution;
}

} // namespace

bool canDistribute(const Task& task) {
  const CompilePlan& plan = task.plan;
  const ArrayRef<std::string> arguments = task.command.arguments;
  return !task.command.prefix.empty() && task.command.mode == Mode::Exact && !plan.usesCpu &&
         !plan.usesOpenMp && !plan.namesOptionsFile && !plan.comparesTimes &&
         llvm::is_contained(arguments, "-c") && !isPrecompiled(plan.output) &&
         llvm::is_contained({".c", ".cc", ".cpp", ".cxx", ".c++", ".C"},
                            llvm::sys::path::extension(plan.source)) &&
         llvm::none_of(arguments, mustStayLocal);
}

std::optional<Execution> runThroughPrefix(const Task& task, const std::string& shimPath) {
  std::optional<Execution> execution = orNothing(tracePrefix(task, shimPath));
  if (!execution || !hasCompleteFacts(task, *execution) || workerMayHaveRead(task))
    return std::nullopt;
  // They are about this run, so a hit must not repeat them.
  printError(takeNotices(execution->err));
  return execution;
}

} // namespace cairn
