// One file with no script and nothing to fetch. Each page of code is a square, darker where more
// instructions run.
#include "tune/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FormatVariadic.h>
#include <llvm/Support/JSON.h>

#include <cmath>
#include <numeric>

namespace cairn::tune {
namespace {

constexpr StringRef head = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<style>
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 60rem; margin: 2rem auto; padding: 0 1rem }
  table { border-collapse: collapse }
  th, td { padding: .2rem .8rem .2rem 0; border-bottom: 1px solid #ddd; text-align: left }
  .number { text-align: right }
  code { overflow-wrap: anywhere }
  .map { display: flex; flex-wrap: wrap; gap: 2px }
  i { display: inline-block; width: 14px; height: 14px; vertical-align: middle }
  .h0 { background: #e9ecef } .h1 { background: #ffe8a1 } .h2 { background: #fdb44e }
  .h3 { background: #e8590c } .h4 { background: #8f1402 }
</style>
)";

/// The shade `n + 1` starts at the share `shades[n]` of all instructions.
constexpr std::array shades{0.0, 0.001, 0.01, 0.1};

std::string escaped(StringRef text) {
  std::string result;
  llvm::raw_string_ostream out(result);
  llvm::printHTMLEscaped(llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text), out);
  return result;
}

void drawMap(llvm::raw_ostream& out, StringRef title, const Report::Side& side) {
  if (!side.heat)
    return;
  out << "<h3>" << title << ": <code>" << escaped(side.path) << "</code></h3>\n<div class=map>\n";
  const std::vector<double>& pages = side.heat->pages;
  const double total = std::max(std::reduce(pages.begin(), pages.end()), 1.0);
  for (const auto [index, weight] : llvm::enumerate(pages)) {
    const double share = weight / total;
    out << llvm::formatv("<i class=h{0} title=\"page {1}: {2:P2}\"></i>\n",
                         llvm::count_if(shades, [&](double least) { return share > least; }), index,
                         share);
  }
  out << "</div>\n";
}

void drawMaps(llvm::raw_ostream& out, const Report& report) {
  out << "<h2>Page heat map</h2>\n<p>Each square is 4 KiB of code, with its estimated share of "
      << (report.isTrained ? "the training run's instructions" : "the code that is not cold")
      << ":\n<i class=h0></i> none\n";
  for (const auto [index, least] : llvm::enumerate(shades))
    out << llvm::formatv("<i class=h{0}></i> over {1:P1}\n", index + 1, least);
  drawMap(out, "Before", report.before);
  drawMap(out, "After", report.after);
}

} // namespace

std::string toHtml(const Report& report) {
  std::string page;
  llvm::raw_string_ostream out(page);
  out << head
      << llvm::formatv("<title>Tuning of {0}</title>\n<h1>Tuning of {0}</h1>\n",
                       escaped(report.before.path))
      << "<table>\n<tr><th><th class=number>Before<th class=number>After\n";
  for (const auto& [name, before, after] : report.figures())
    out << llvm::formatv("<tr><td>{0}<td class=number>{1}<td class=number>{2}\n", name, before,
                         after);
  out << "</table>\n<p>" << report.movedCode() << "\n";
  drawMaps(out, report);

  out << "<h2>Specialized functions</h2>\n";
  if (report.specializations.empty()) {
    out << "<p>None.\n";
  } else {
    out << "<table>\n<tr><th>Function<th class=number>Calls<th class=number>Instructions<th>Why\n";
    for (const Specialization& each : report.specializations)
      out << llvm::formatv(
          "<tr><td><code>{0}</code><td class=number>{1}<td class=number>{2}<td>{3}\n",
          escaped(signatureOf(each)), each.calls, each.size, reasonFor(each));
    out << "</table>\n";
  }
  if (!report.untouched.empty()) {
    out << "<h2>Linked as they are</h2>\n<ul>\n";
    for (const std::string& name : report.untouched)
      out << "<li><code>" << escaped(name) << "</code>\n";
    out << "</ul>\n";
  }
  out << "</html>\n";
  return page;
}

} // namespace cairn::tune
