#include "job/report.h"

#include "job/schema.h"

#include <llvm/Support/JSON.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

std::string toUtf8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}

void logMiss(llvm::json::OStream& json, const MissReport& miss) {
  json.attribute("exit_code", miss.exitCode);
  json.attribute("checkpoint", nameOf(miss.reuse.checkpoint));
  json.attribute("backend_skipped", miss.reuse.skippedBackend);
  if (const FragmentReport& fragments = miss.reuse.fragments;
      fragments.use != FragmentUse::NotAsked) {
    json.attribute("fragments", nameOf(fragments.use));
    json.attribute("fragments_reused", fragments.reused);
    json.attribute("fragments_compiled", fragments.compiled);
  }
  if (miss.tied)
    json.attribute("tied_by", nameOf(miss.tied->tie));
  json.attributeArray("changed", [&] {
    for (const Change& change : miss.changes)
      json.value(change.subject.empty() ? nameOf(change.kind).str() : toUtf8(change.subject));
  });
}

} // namespace

std::string canonicalOutput(StringRef directory, StringRef path) {
  if (path.empty())
    return "";
  llvm::SmallString<256> absolute(pathFrom(directory, path));
  llvm::sys::path::remove_dots(absolute, /*remove_dot_dot=*/true);
  return absolute.str().str();
}

std::string formatRemark(const JobReport& report) {
  std::string line = "cairn: " + report.outcomeName().str();
  if (const auto* bypass = std::get_if<Bypass>(&report.outcome))
    line += " (" + nameOf(bypass->reason).str() + ")";
  if (!report.output.empty())
    line += " for " + report.output;
  if (report.key)
    line += ", key " + toUrl(*report.key);
  if (report.result)
    line += ", result " + toUrl(*report.result);
  return line + "\n";
}

std::string formatLogLine(const JobReport& report, ArrayRef<std::string> arguments) {
  std::string line;
  llvm::raw_string_ostream stream(line);
  llvm::json::OStream json(stream);
  json.object([&] {
    json.attribute("time_ms", report.time / 1'000'000);
    json.attribute("outcome", report.outcomeName());
    json.attribute("output", toUtf8(report.output));
    if (const auto* bypass = std::get_if<Bypass>(&report.outcome)) {
      json.attribute("reason", nameOf(bypass->reason));
      json.attribute("detail", toUtf8(bypass->detail));
    }
    if (const auto* hit = std::get_if<HitReport>(&report.outcome)) {
      json.attribute("remote", hit->isRemote);
      if (!hit->checkout.empty())
        json.attribute("checkout", toUtf8(hit->checkout));
    }
    if (const auto* miss = std::get_if<MissReport>(&report.outcome))
      logMiss(json, *miss);
    if (report.key)
      json.attribute("key", toUrl(*report.key));
    if (report.result)
      json.attribute("result", toUrl(*report.result));
    if (report.ticketBytesLinked != 0)
      json.attribute("ticket_bytes_linked", report.ticketBytesLinked);
    json.attribute("duration_us", report.microseconds);
    json.attributeArray("command", [&] {
      for (const std::string& argument : arguments)
        json.value(toUtf8(argument));
    });
  });
  return line + "\n";
}

} // namespace cairn
