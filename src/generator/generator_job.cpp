#include "generator/generator_job.h"

#include "generator/program_files.h"
#include "job/outputs.h"
#include "support/depfile.h"
#include "trace/attended_run.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <thread>

#include <unistd.h>

namespace cairn {
namespace {

using llvm::sys::path::parent_path;

/// Shells set these for their own use, and differently from one call to the next.
constexpr std::array shellVariables{"_", "OLDPWD", "SHLVL"};

/// With these, TableGen and `cmake -E` leave an output alone if it would stay the same.
constexpr auto sparingWords =
    std::to_array<StringRef>({"--write-if-changed", "-write-if-changed", "copy_if_different"});

/// "NAME=digest" for each variable but cairn's own. The store keeps no value: it may be a secret.
std::vector<std::string> describeEnvironment() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto [name, value] = StringRef(*variable).split('=');
    if (name.starts_with("CAIRN_"))
      continue;
    Hasher hasher("variable");
    // Where make's job slots are is new in each build.
    for (const StringRef word : llvm::split(value, ' '))
      if ((name != "MAKEFLAGS" && name != "MFLAGS") || !word.starts_with("--jobserver-auth="))
        hasher.add(word);
    variables.push_back((name + "=" + hasher.finish().hex().substr(0, 32)).str());
  }
  llvm::sort(variables);
  return variables;
}

/// A time before which every earlier write is stamped, and no later one. The kernel stamps files by
/// a coarse clock, so this waits for its next tick.
FileTime awaitTick() {
  using namespace std::chrono_literals;
  for (const FileTime now = currentFileTime();; std::this_thread::sleep_for(250us)) {
    timespec time{};
    ::clock_gettime(CLOCK_REALTIME_COARSE, &time);
    if (const FileTime coarse = time.tv_sec * 1'000'000'000 + time.tv_nsec;
        coarse > now || currentFileTime() < now)
      return coarse;
  }
}

class GeneratorJob : public Job {
public:
  GeneratorJob(const JobContext& context, Command command, const Generator& generator)
      : Job(context, std::move(command)), generator_(generator), written_(generator.outputs) {
    if (generator.depfile && !llvm::is_contained(written_, *generator.depfile))
      written_.push_back(*generator.depfile);
  }

protected:
  Expected<CompilePlan> makePlan() override {
    for (const std::string& path : written_) {
      if (isKernelPath(path))
        return bypassError(BypassReason::SpecialOutput, path);
      CAIRN_TRY(checkOutputPath(path));
    }
    return CompilePlan{.output = written_.front()};
  }

  /// The folders that the generator found are facts, so it made any that is missing.
  Error deliver(const StoredResult& result) override {
    // Only the generator knows whether it writes in place, which would keep a mode or another name.
    for (const StoredOutput& output : result.outputs) {
      struct stat old;
      const mode_t mode =
          modeOfNewFile(output.mode == WriteMode::Replace ? dataPermissions : programPermissions);
      if (::lstat(output.path.c_str(), &old) == 0 && (old.st_nlink > 1 || old.st_mode != mode))
        return makeError(output.path + " has another mode or name");
    }
    for (const StoredOutput& output : result.outputs)
      makeFoldersAbove(output.path);
    StoredResult needed;
    llvm::copy_if(result.outputs, std::back_inserter(needed.outputs),
                  [&](const StoredOutput& output) { return !wouldLeaveAlone(output); });
    return Job::deliver(needed);
  }

  Expected<Execution> execute() override { return generate(currentStreams()); }

  /// What a run printed to one stream alone is served wherever the streams lead.
  Expected<Execution> executePlainly() override {
    const bool wasApart = lookup_.match && !lookup_.match->result.err.empty();
    return generate(wasApart ? Streams::Apart : currentStreams());
  }

private:
  /// How much of a folder is an input. To make, it is only the names.
  enum class Depth : uint8_t { Names, Whole };

  Expected<Execution> generate(Streams streams) {
    recorder_ = {};
    Execution execution{.applied = true};
    CAIRN_ASSIGN(execution.programFiles, findProgramFiles(generator_.program, recorder_));
    std::vector<std::optional<FileStat>> before;
    for (const std::string& path : written_) {
      before.push_back(statPath(path));
      recordFolderAbove(path);
    }
    startedAt_ = awaitTick();
    CAIRN_ASSIGN(CapturedRun run, runAttended({generator_.program, generator_.arguments}, streams));
    execution.exitCode = shellStatus(run.status);
    execution.out = std::move(run.out);
    execution.err = std::move(run.err);
    if (execution.exitCode != 0)
      return execution;

    if (!execution.out.empty() && (streams != Streams::Apart || !execution.err.empty()))
      recorder_.add({FactKind::Streams, "", digestOf(streams)});
    for (const auto [path, old] : llvm::zip_equal(written_, before))
      takeOutput(path, old, execution);
    for (const std::string& path : generator_.inputs)
      recordInput(path, Depth::Whole);
    if (generator_.depfile)
      recordDepfile(*generator_.depfile);
    execution.facts = recorder_.facts();
    execution.spoiled = recorder_.spoiled();
    return execution;
  }

  /// Set once this command has been seen to leave the output untouched.
  HintKey sparingKey(StringRef path) const {
    return {Hasher("spared output").add(keys_.quick).add(path).finish()};
  }

  /// Whether the generator writes this output only if it differs, and it does not. In doubt it is
  /// written: a build tool would run the rule for ever if it stayed older than its inputs.
  bool wouldLeaveAlone(const StoredOutput& output) {
    const bool isAsked =
        output.path != generator_.depfile && llvm::any_of(generator_.arguments, [](StringRef word) {
          return llvm::is_contained(sparingWords, word);
        });
    if (!isAsked && !space_.store.hint(sparingKey(output.path)))
      return false;
    const auto old = orNothing(space_.digests.of(output.path));
    return old && old->content == output.content;
  }

  void recordFolderAbove(StringRef path) {
    do
      path = parent_path(path);
    while (!path.empty() && !statPath(path));
    if (!path.empty())
      recorder_.lookUp(path);
  }

  void takeOutput(const std::string& path, const std::optional<FileStat>& old,
                  Execution& execution) {
    const auto status = statLink(path);
    if (!status)
      return recorder_.spoil(BypassReason::OutputError,
                             generator_.program + " did not write " + path);
    if (status == old && status == statFd(STDOUT_FILENO))
      return; // The caller has sent stdout there.
    // As under `--write-if-changed`. It is right only as long as the file is there, like an input.
    if (status == old) {
      space_.pending.hints.push_back({sparingKey(path), "1"});
      return recordInput(path, Depth::Names);
    }
    // It may have kept something of the old file, as `ar` does, so a clean build must not get it.
    if (old)
      recorder_.lookUp(path);
    const bool isData = status->mode == modeOfNewFile(dataPermissions);
    if (isData == (status->mode == modeOfNewFile(programPermissions)))
      return recorder_.spoil(BypassReason::SpecialOutput, path + " has unusual permissions");
    auto bytes = orNothing(readFile(path));
    if (!bytes || statLink(path) != status)
      return recorder_.spoil(BypassReason::OutputError, "cannot read " + path);
    execution.outputs.push_back(
        {path, isData ? WriteMode::Replace : WriteMode::ReplaceProgram, std::move(*bytes)});
  }

  void recordDepfile(const std::string& path) {
    auto inputs = prerequisitesIn(orNothing(readFile(path)).value_or(""));
    if (!inputs)
      return recorder_.spoil(BypassReason::UntrackedInput,
                             path + ": " + llvm::toString(inputs.takeError()));
    for (const std::string& input : *inputs) {
      // It was there when the generator read it, or this is not how its name is meant.
      if (!statPath(input))
        recorder_.spoil(BypassReason::UntrackedInput,
                        Twine(path) + " names " + input + ", which is absent");
      recordInput(input, Depth::Names);
    }
  }

  /// Only a file system that keeps fine times can show that a fresh file has held still.
  bool predatesRun(const std::string& path, const FileStat& status) const {
    return status.isSettled(startedAt_) ||
           (status.changed < startedAt_ && status.changed % 1'000'000'000 != 0 &&
            fileSystemOf(path) != FileSystemKind::Network);
  }

  void recordInput(const std::string& path, Depth depth) {
    if (isKernelPath(path))
      return recorder_.spoil(BypassReason::UntrackedInput, path);
    if (!recorder_.lookUp(path) || recorder_.spoiled())
      return;
    if (statPath(path).value_or(FileStat()).isFolder()) {
      recorder_.observed(FactKind::Listing, path);
      if (depth == Depth::Whole)
        for (const std::string& name :
             orNothing(listFolder(path)).value_or(std::vector<std::string>()))
          recordInput((Twine(path) + "/" + name).str(), depth);
    } else if (const auto digest = orNothing(space_.digests.of(path))) {
      recorder_.read(path, digest->status, digest->content);
    } else {
      recorder_.spoil(BypassReason::UntrackedInput, "cannot read " + path);
    }
    // A link that was made during the run may lead to an old file.
    for (const auto& status : {statPath(path), statLink(path)})
      if (!status || !predatesRun(path, *status))
        recorder_.spoil(BypassReason::InputChanged, path);
  }

  const Generator& generator_;
  std::vector<std::string> written_; ///< The outputs and the depfile.
  FactRecorder recorder_;
  FileTime startedAt_ = 0;
};

} // namespace

Error isolateGenerator() {
  for (const char* name : shellVariables)
    ::unsetenv(name);
  // A stdin that is really closed would lend its number to the first file that is opened.
  const int nothing = ::open("/dev/null", O_RDONLY);
  if (nothing < 0 || ::dup2(nothing, STDIN_FILENO) < 0)
    return systemError("cannot open /dev/null");
  if (nothing != STDIN_FILENO)
    ::close(nothing);
  return Error::success();
}

Expected<int> runGenerator(const JobContext& context, const Generator& generator) {
  CAIRN_ASSIGN(std::string directory, currentDirectory());
  context.report.output = canonicalOutput(directory, generator.outputs.front());
  Command command{.program = generator.program,
                  .arguments = context.givenArguments,
                  .directory = std::move(directory),
                  .variables = describeEnvironment()};
  // `cp` passes the bit on.
  for (const std::string& input : generator.inputs)
    if ((statPath(input).value_or(FileStat()).mode & S_IXUSR) != 0)
      command.variables.push_back("executable input " + input);
  return GeneratorJob(context, std::move(command), generator).run();
}

} // namespace cairn
