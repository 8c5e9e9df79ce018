#include "link/link_job.h"

#include "job/background.h"
#include "job/display.h"
#include "job/outputs.h"
#include "job/producers.h"
#include "job/tickets.h"
#include "link/link_plan.h"
#include "link/link_record.h"
#include "link/resolver.h"
#include "trace/attended_run.h"
#include "trace/traced_executor.h"

#include <unistd.h>

namespace cairn {
namespace {

bool mayMeetTickets(const Settings& settings) {
  return settings.tickets || hasIssuedTickets(settings.folder);
}

/// Whatever the linker made without one of its objects must not pass for the program.
void discard(const std::string& output) {
  if (const auto status = statLink(output); status && status->isRegular())
    ::unlink(output.c_str());
}

class LinkJob : public Job {
public:
  LinkJob(const JobContext& context, Command command, ShimFinder findShim)
      : Job(context, std::move(command)), findShim_(findShim) {}

protected:
  Expected<CompilePlan> makePlan() override {
    CAIRN_ASSIGN(LinkPlan plan, planLink(command_));
    inputs_ = std::move(plan.inputs);
    loadsAsUsual_ = plan.loadsAsUsual;
    return std::move(plan.driver);
  }

  std::optional<std::vector<std::string>> mainInputs() const override { return inputs_; }

  Error deliver(const StoredResult& result) override {
    CAIRN_TRY(Job::deliver(result));
    const StoredOutput& program = result.outputs.front();
    const ObjectId& id = lookup_.match->entry.record;
    const std::string place = placeOf(command_.directory, program.path);
    if (findLinkRecord(space_.store, program.content, place).value_or(LinkRecord()).job != id)
      if (const auto job = load<JobRecord>(space_.store, id))
        if (const auto facts = load<FactList>(space_.store, job->facts))
          addLinkRecord(space_, {command_, id}, program.content, place, facts->expand());
    anchorLinkRecord(space_, program.content, place);
    return Error::success();
  }

  /// A link with hollow groups that goes wrong runs again without, and the next one starts there.
  Expected<Execution> execute() override {
    const HintKey needsAll{Hasher("needs all groups").add(keys_.quick).finish()};
    const bool shares =
        settings().mode == Mode::Functions && loadsAsUsual_ && !space_.store.hint(needsAll);
    CAIRN_ASSIGN(std::optional<Execution> execution,
                 link(shares ? GroupCopies::One : GroupCopies::All));
    if (!execution) {
      CAIRN_ASSIGN(execution, link(GroupCopies::All));
      if (execution->exitCode == 0)
        space_.pending.hints.push_back({needsAll, "1"});
    }
    return std::move(*execution);
  }

  Error keep(Execution execution) override {
    const std::vector<Fact> facts = execution.facts;
    const auto status = statPath(plan().output);
    Error error = record(std::move(execution)).takeError();
    const auto store = [&] {
      const auto program = orNothing(space_.digests.of(plan().output));
      if (program && program->status == status) {
        const std::string place = placeOf(command_.directory, plan().output);
        addLinkRecord(space_, {command_, context_.report.record}, program->content, place, facts);
        anchorLinkRecord(space_, program->content, place);
      }
      return commit();
    };
    if (status && status->size >= worthBackground &&
        inBackground([&] { llvm::consumeError(store()); }))
      return error;
    if (!error)
      return store();
    llvm::consumeError(store());
    return error;
  }

private:
  /// Nothing if hollow groups may have spoiled it.
  Expected<std::optional<Execution>> link(GroupCopies copies) {
    Preload preload{findShim_()};
    std::unique_ptr<Resolver> resolver;
    if (mayMeetTickets(settings())) {
      CAIRN_ASSIGN(resolver, Resolver::start(space_.store, copies, preload));
    }
    CAIRN_ASSIGN(Execution execution,
                 traceDriver({command_, plan(), context_.givenArguments, space_.digests},
                             Stage::Link, std::move(preload)));
    const Resolution resolution = resolver ? resolver->finish() : Resolution();
    context_.report.ticketBytesLinked += resolution.bytes;
    if (!resolution.failures.empty()) {
      discard(plan().output);
      return Execution{.exitCode = failureStatus, .err = resolution.failures, .applied = true};
    }
    if (resolution.hasHollowGroups) {
      const OutputFile* program = programOf(execution);
      if (execution.exitCode != 0 || program == nullptr || !isFreeOfHollowGroups(program->bytes)) {
        if (execution.exitCode == 0)
          discard(plan().output);
        return std::nullopt;
      }
    }
    complete(execution);
    return execution;
  }

  const OutputFile* programOf(const Execution& execution) const {
    const auto found = std::ranges::find(execution.outputs, plan().output, &OutputFile::path);
    return found != execution.outputs.end() ? &*found : nullptr;
  }

  /// Adds what the trace cannot show.
  void complete(Execution& execution) const {
    // The GNU linkers speak the user's language under either driver.
    if (const StringRef subject = displaySubject(CompilerFamily::Gcc); !execution.err.empty())
      execution.facts.push_back(
          {FactKind::Display, subject.str(), observe(FactKind::Display, subject)});
    if (execution.spoiled)
      return;
    const OutputFile* program = programOf(execution);
    if (program == nullptr)
      execution.spoiled = {BypassReason::SpecialOutput,
                           "the linker did not write " + plan().output};
    else if (program->bytes.starts_with("MZ"))
      execution.spoiled = {BypassReason::Clock, "a PE file holds the time of its link"};
  }

  ShimFinder findShim_;
  std::vector<std::string> inputs_;
  bool loadsAsUsual_ = false;
};

} // namespace

Expected<int> runLink(const JobContext& context, Command command, ShimFinder findShim) {
  return LinkJob(context, std::move(command), findShim).run();
}

std::optional<int> runWithTickets(const Settings& settings, const std::string& program,
                                  ArrayRef<std::string> arguments, ShimFinder findShim) {
  if (settings.folder.empty() || !mayMeetTickets(settings) || linkingOf(arguments) == Linking::No)
    return std::nullopt;
  const auto store = orNothing(Store::open(settings.folder, settings.maxSize));
  Preload preload{findShim()};
  const auto resolver =
      store ? orNothing(Resolver::start(**store, GroupCopies::All, preload)) : std::nullopt;
  const auto run = resolver ? orNothing(runPreloaded(program, arguments, preload)) : std::nullopt;
  if (!run)
    return std::nullopt;
  if (const Resolution resolution = (*resolver)->finish(); !resolution.failures.empty()) {
    discard(mainOutputOf(arguments));
    return printStreams("", resolution.failures, failureStatus);
  }
  return printStreams(run->out, run->err, shellStatus(run->status));
}

} // namespace cairn
