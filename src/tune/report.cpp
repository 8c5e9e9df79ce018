#include "tune/report.h"

#include "support/units.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/FormatVariadic.h>

namespace cairn::tune {
namespace {

constexpr size_t longestList = 20;

std::string counted(size_t count, StringRef one, StringRef many) {
  return std::to_string(count) + " " + (count == 1 ? one : many).str();
}

void printList(llvm::raw_ostream& out, ArrayRef<std::string> lines) {
  for (const std::string& line : lines.take_front(longestList))
    out << "  " << line << "\n";
  if (lines.size() > longestList)
    out << "  and " << lines.size() - longestList << " more, which --report lists\n";
}

} // namespace

Error Report::measure(StringRef original, StringRef tuned, const Optimized& optimized) {
  CAIRN_ASSIGN(const CodeMap old, CodeMap::of(original));
  CAIRN_ASSIGN(const CodeMap now, CodeMap::of(tuned));
  before.textBytes = old.text.size;
  after.textBytes = now.text.size;
  if (!old.functions.empty())
    before.heat = heatOf(old, guessPieces(old, optimized.outlines));
  if (!now.functions.empty())
    after.heat = heatOf(now, optimized.pieces);
  specializations = optimized.specializations;
  for (const Piece& piece : optimized.pieces) {
    const uint64_t size = now.functions.lookup(piece.symbol).size;
    if (size == 0 || llvm::any_of(piece.stretches, [](const Stretch& each) { return each.count; }))
      continue;
    const bool isSplit = StringRef(piece.symbol).ends_with(".cold");
    (isSplit ? splitBytes : coldBytes) += size;
    ++(isSplit ? splitFunctions : coldFunctions);
  }
  return Error::success();
}

std::vector<Report::Figure> Report::figures() const {
  std::vector<Figure> all{{"Code", formatSize(before.textBytes), formatSize(after.textBytes)}};
  const auto add = [&](std::string name, function_ref<size_t(const Heat&)> count) {
    const auto cell = [&](const Side& side) {
      return side.heat ? std::to_string(count(*side.heat)) : "stripped";
    };
    all.push_back({std::move(name), cell(before), cell(after)});
  };
  if (!isTrained) {
    add("Hot pages (all but cold code)", std::mem_fn(&Heat::pagesTouched));
    return all;
  }
  for (const int percent : {95, 99})
    add(llvm::formatv("Hot pages ({0}% of instructions)", percent),
        [&](const Heat& heat) { return heat.pagesCovering(percent / 100.0); });
  add("Start-up pages (all that a run loads)", std::mem_fn(&Heat::pagesTouched));
  return all;
}

std::string Report::movedCode() const {
  if (!after.heat)
    return "Cold code was moved out. The file is stripped, so its bytes cannot be counted.";
  return llvm::formatv("Moved out as cold: {0} split from {1}, and {2} in {3}.",
                       formatSize(splitBytes), counted(splitFunctions, "function", "functions"),
                       formatSize(coldBytes),
                       counted(coldFunctions, "whole function", "whole functions"));
}

std::string signatureOf(const Specialization& specialization) {
  std::string name = specialization.function;
  if (llvm::ItaniumPartialDemangler parts; !parts.partialDemangle(name.c_str())) {
    const std::unique_ptr<char, decltype(&std::free)> plain(parts.getFunctionName(nullptr, nullptr),
                                                            std::free);
    name = plain ? plain.get() : name;
  }
  return name + "(" + llvm::join(specialization.arguments, ", ") + ")";
}

std::string reasonFor(const Specialization& specialization) {
  const Effects& effects = specialization.effects;
  std::vector<std::string> reasons;
  const auto add = [&](uint32_t count, StringRef one, StringRef many) {
    if (count != 0)
      reasons.push_back(counted(count, one, many));
  };
  if (specialization.wasAsked)
    reasons.emplace_back("CAIRN_SPECIALIZE asks for it");
  add(effects.inlinableCalls, "indirect call can be inlined", "indirect calls can be inlined");
  add(effects.directCalls - effects.inlinableCalls, "call becomes direct", "calls become direct");
  add(effects.branches, "branch folds", "branches fold");
  add(effects.instructions, "instruction folds", "instructions fold");
  add(effects.callees, "callee gains too", "callees gain too");
  return llvm::formatv("{0}; about {1}% less work", llvm::join(reasons, ", "),
                       specialization.savedPercent);
}

std::string toText(const Report& report) {
  std::string text;
  llvm::raw_string_ostream out(text);
  std::vector<std::string> lines;
  lines.reserve(report.specializations.size());
  for (const Specialization& each : report.specializations)
    lines.push_back(signatureOf(each) + ": " + reasonFor(each));
  out << "Specialized " << counted(lines.size(), "function", "functions")
      << (lines.empty() ? ".\n" : ":\n");
  printList(out, lines);
  if (!report.untouched.empty()) {
    out << "Linked as they are:\n";
    printList(out, report.untouched);
  }
  constexpr const char* row = "{0,-38}{1,10}{2,10}\n";
  out << report.movedCode() << "\n\n" << llvm::formatv(row, "", "before", "after");
  for (const auto& [name, before, after] : report.figures())
    out << llvm::formatv(row, name, before, after);
  out << (report.isTrained ? "\nPages are estimated from the training run.\n"
                           : "\nWith --train, code is packed by how often it runs, and start-up "
                             "pages are counted.\n");
  return text;
}

} // namespace cairn::tune
