#include "link/split_job.h"

#include "job/outputs.h"
#include "link/link_plan.h"
#include "link/split_command.h"
#include "support/process.h"
#include "trace/programs.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>

#include <sys/file.h>
#include <unistd.h>

namespace cairn {
namespace {

std::string objectFolderOf(const Command& command) {
  const StringRef variable = environmentValue("TMPDIR").value_or("");
  const Digest name =
      Hasher("objects").add(command.directory).add(mainOutputOf(command.arguments)).finish();
  return ((variable.starts_with("/") ? variable.rtrim('/') : "/tmp") + "/cairn-" +
          name.hex().substr(0, 16))
      .str();
}

/// Makes the folder, or takes over one that a killed job left. Anybody can foresee its name, so it
/// must prove to be private.
Expected<Fd> lockFolder(const std::string& path) {
  ::mkdir(path.c_str(), S_IRWXU);
  auto folder = orNothing(openFile(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
  struct stat status;
  if (!folder || ::flock(folder->get(), LOCK_EX | LOCK_NB) != 0 ||
      ::fstat(folder->get(), &status) != 0 || status.st_uid != ::geteuid() ||
      (status.st_mode & ACCESSPERMS) != S_IRWXU ||
      statLink(path).value_or(FileStat()).identity != FileStat::from(status).identity)
    return bypassError(BypassReason::Link, "cannot use " + path + " for its objects");
  return std::move(*folder);
}

/// Such as "clang++-22: warning: ...", in colour or not. The whole command would print it once, and
/// before any compile's messages.
bool hasDriverMessage(StringRef messages) {
  return llvm::any_of(llvm::split(messages, '\n'), [](StringRef line) {
    while (line.consume_front("\033["))
      line = line.drop_until(llvm::isAlpha).substr(1);
    const auto [speaker, rest] = line.split(':');
    return (rest.starts_with(" ") || rest.starts_with("\033")) && !speaker.contains(' ') &&
           toolOf(speaker) == Tool::Compiler && !isSource(speaker) && !speaker.starts_with("cc1");
  });
}

/// Makes `whole`, the last step's report, tell of an earlier compile too. The first step that was
/// no hit decides the outcome, unless a later one could not be stored.
void include(JobReport& whole, JobReport compile) {
  whole.savedMicroseconds += compile.savedMicroseconds;
  if (const auto* hit = std::get_if<HitReport>(&compile.outcome)) {
    if (auto* all = std::get_if<HitReport>(&whole.outcome))
      all->isRemote |= hit->isRemote;
  } else if (!std::holds_alternative<Bypass>(whole.outcome)) {
    auto* miss = std::get_if<MissReport>(&compile.outcome);
    if (const auto* later = std::get_if<MissReport>(&whole.outcome);
        miss != nullptr && later != nullptr) {
      miss->reuse.fragments.reused += later->reuse.fragments.reused;
      miss->reuse.fragments.compiled += later->reuse.fragments.compiled;
    }
    whole.outcome = std::move(compile.outcome);
    whole.key = compile.key;
  }
}

class Steps {
public:
  /// `reason` is counted if the real command must run after all.
  Steps(const JobContext& context, const Settings& settings, BypassReason reason)
      : context_(context), settings_(settings), reason_(reason) {}

  Error compileAll(CompileRunner compile, ArrayRef<Command> commands) {
    for (const Command& command : commands) {
      CAIRN_ASSIGN(const Messages messages, run(compile, command));
      if (!messages.out.empty() || hasDriverMessage(messages.err))
        return bypassError(reason_, "the driver had something to say");
      warnings_ += messages.err;
    }
    return Error::success();
  }

  Error link(const Command& command, ShimFinder findShim) {
    const auto job = [&](const JobContext& step, Command only) {
      return runLink(step, std::move(only), findShim);
    };
    CAIRN_ASSIGN(const Messages messages, run(job, command));
    if (!messages.out.empty() || !messages.err.empty())
      return bypassError(reason_, "the link had something to say");
    return Error::success();
  }

  /// Reports and prints for the whole command, and gives its exit status.
  int finish() {
    JobReport whole = std::move(reports_.back());
    reports_.pop_back();
    for (JobReport& compile : llvm::reverse(reports_))
      include(whole, std::move(compile));
    whole.time = context_.report.time;
    context_.report = std::move(whole);
    return printStreams("", warnings_, status_);
  }

private:
  Expected<Messages> run(CompileRunner job, const Command& command) {
    JobReport& report = reports_.emplace_back(JobReport{.time = currentFileTime()});
    Messages messages;
    const JobContext step{context_.store, settings_,        command.arguments,
                          report,         context_.remotes, &messages};
    CAIRN_ASSIGN(const int status, job(step, command));
    if (const auto* miss = std::get_if<MissReport>(&report.outcome);
        miss != nullptr && miss->exitCode != 0)
      return bypassError(reason_, "a step failed");
    status_ |= status;
    return messages;
  }

  const JobContext& context_;
  const Settings& settings_;
  BypassReason reason_;
  std::vector<JobReport> reports_;
  std::string warnings_;
  int status_ = 0; ///< A failure only if CAIRN_VERIFY has found a difference, and said so.
};

} // namespace

Expected<int> runSeveralCompiles(const JobContext& context, const Command& command,
                                 CompileRunner compile) {
  CAIRN_ASSIGN(const std::vector<Command> compiles, splitSources(command));
  Steps steps(context, context.settings, BypassReason::SeveralSources);
  CAIRN_TRY(steps.compileAll(compile, compiles));
  return steps.finish();
}

Expected<int> runCompileAndLink(const JobContext& context, const Command& command,
                                CompileRunner compile, ShimFinder findShim) {
  const std::string folder = objectFolderOf(command);
  CAIRN_ASSIGN(const SplitCommand split, splitCommand(command, folder));
  CAIRN_ASSIGN(const Fd lock, lockFolder(folder));
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });

  Settings settings = context.settings;
  settings.tickets = false; // The objects do not outlast the command.
  Steps steps(context, settings, BypassReason::Link);
  CAIRN_TRY(steps.compileAll(compile, split.compiles));
  if (orNothing(listFolder(folder)).value_or(std::vector<std::string>()).size() !=
      split.compiles.size())
    return bypassError(BypassReason::Link, "a compile wrote more than its object");
  CAIRN_TRY(steps.link(split.link, findShim));
  return steps.finish();
}

} // namespace cairn
