#include "tune/heat.h"

#include "ir/names.h"

#include <llvm/Object/ELFObjectFile.h>

#include <numeric>

namespace cairn::tune {
namespace {

constexpr unsigned deepestInlining = 8;
constexpr size_t mostStretches = 50'000;

struct Inliner {
  const CodeMap& map;
  ArrayRef<Outline> outlines;

  /// The merge has numbered the static functions that share a name.
  bool hasSymbol(const Outline& outline) const {
    return map.functions.contains(ir::withoutNumber(outline.code.symbol));
  }

  /// `share` is the part of the function's counts that this copy has.
  void append(const Outline& outline, double share, unsigned depth,
              std::vector<Stretch>& stretches) const {
    ArrayRef<Outline::Call> calls = outline.calls;
    for (const auto [index, stretch] : llvm::enumerate(outline.code.stretches)) {
      const double count = share * static_cast<double>(stretch.count);
      stretches.push_back({stretch.instructions, static_cast<uint64_t>(std::ceil(count))});
      if (calls.empty() || calls.front().stretch != index)
        continue;
      const Outline& callee = outlines[calls.consume_front().callee];
      const auto entries = static_cast<double>(callee.code.stretches.front().count);
      if (!hasSymbol(callee) && depth < deepestInlining && stretches.size() < mostStretches)
        append(callee, entries > 0 ? std::min(count / entries, 1.0) : 0, depth + 1, stretches);
    }
  }
};

} // namespace

Expected<CodeMap> CodeMap::of(StringRef file) {
  CAIRN_ASSIGN(const auto object, llvm::object::ELF64LEObjectFile::create({file, "program"}));
  CodeMap map;
  for (const llvm::object::SectionRef section : object.sections())
    if (orNothing(section.getName()) == ".text")
      map.text = {section.getAddress(), section.getSize()};
  for (const llvm::object::ELFSymbolRef symbol : object.symbols()) {
    CAIRN_ASSIGN(const StringRef name, symbol.getName());
    CAIRN_ASSIGN(const uint64_t address, symbol.getAddress());
    const bool isCode = address >= map.text.address &&
                        address + symbol.getSize() <= map.text.address + map.text.size;
    if (isCode && symbol.getSize() > map.functions.lookup(name).size)
      map.functions[name] = {address, symbol.getSize()};
  }
  return map;
}

size_t Heat::pagesCovering(double share) const {
  std::vector<double> sorted = pages;
  std::ranges::sort(sorted, std::greater());
  double missing = share * std::reduce(sorted.begin(), sorted.end());
  size_t count = 0;
  for (; count < sorted.size() && missing > 0; ++count)
    missing -= sorted[count];
  return count;
}

size_t Heat::pagesTouched() const { return pages.size() - llvm::count(pages, 0); }

Heat heatOf(const CodeMap& map, ArrayRef<Piece> pieces) {
  const uint64_t first = map.text.address / pageSize;
  Heat heat{
      std::vector<double>(llvm::divideCeil(map.text.address + map.text.size, pageSize) - first)};
  for (const Piece& piece : pieces) {
    const CodeMap::Range range = map.functions.lookup(piece.symbol);
    uint64_t total = 0;
    for (const Stretch& stretch : piece.stretches)
      total += stretch.instructions;
    if (range.size == 0)
      continue;
    uint64_t passed = 0;
    for (const Stretch& stretch : piece.stretches)
      for (uint32_t each = 0; each < stretch.instructions; ++each)
        heat.pages[(range.address + range.size * passed++ / total) / pageSize - first] +=
            static_cast<double>(stretch.count);
  }
  return heat;
}

std::vector<Piece> guessPieces(const CodeMap& map, ArrayRef<Outline> outlines) {
  const Inliner inliner{map, outlines};
  std::vector<Piece> pieces;
  for (const Outline& outline : outlines) {
    if (!inliner.hasSymbol(outline))
      continue;
    pieces.push_back({ir::withoutNumber(outline.code.symbol).str()});
    inliner.append(outline, 1, 0, pieces.back().stretches);
  }
  return pieces;
}

} // namespace cairn::tune
