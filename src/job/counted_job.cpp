#include "job/counted_job.h"

#include "job/counters.h"
#include "job/history.h"
#include "job/outputs.h"
#include "support/process.h"

namespace cairn {
namespace {

Expected<int> tryJob(const Settings& settings, ArrayRef<std::string> arguments, JobReport& report,
                     function_ref<Expected<int>(const JobContext&)> job) {
  if (settings.folder.empty())
    return bypassError(BypassReason::BadSetting, settings.problem.value_or(""));
  auto store = Store::open(settings.folder, settings.maxSize);
  if (!store)
    return bypassError(BypassReason::StoreError, llvm::toString(store.takeError()));
  if (settings.problem)
    return bypassError(BypassReason::BadSetting, *settings.problem);
  return job({**store, settings, arguments, report});
}

void publish(const JobReport& report, ArrayRef<std::string> arguments, const Settings& settings) {
  if (!settings.folder.empty()) {
    llvm::consumeError(Counters::add(settings.folder, report));
    llvm::consumeError(appendToHistory(settings.folder, settings.maxSize, report));
  }
  if (settings.remarks)
    printError(formatRemark(report));
  if (!settings.log.empty())
    llvm::consumeError(
        appendToFile(settings.log, formatLogLine(report, arguments), 0666).takeError());
}

} // namespace

std::optional<int> runCounted(const Settings& settings, ArrayRef<std::string> arguments,
                              function_ref<Expected<int>(const JobContext&)> job) {
  JobReport report{.time = currentFileTime()};
  surviveFileSizeLimit();
  Expected<int> status = tryJob(settings, arguments, report, job);
  const std::optional<int> exitCode = status ? std::optional(*status) : std::nullopt;
  if (!status)
    report.outcome = toBypass(status.takeError(), BypassReason::WorkerError);
  if (const auto directory = report.output.empty() ? orNothing(currentDirectory()) : std::nullopt)
    report.output = canonicalOutput(*directory, mainOutputOf(arguments));
  report.microseconds = microsecondsSince(report.time);
  publish(report, arguments, settings);
  return exitCode;
}

} // namespace cairn
