#include "objcodec/relocations.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {
namespace {

RelocationColumns columnsOf(Role role) {
  using enum Column;
  return role == Role::CodeRelocations
             ? RelocationColumns{CodePlaces, CodeTypes, CodeSymbols, CodeAddends}
             : RelocationColumns{DebugPlaces, DebugTypes, DebugSymbols, DebugAddends};
}

std::vector<RelocationTarget> targetsOf(Sections& sections, ArrayRef<Symbol> symbols) {
  std::vector<RelocationTarget> targets(std::max<size_t>(symbols.size(), 1));
  for (auto [symbol, target] : llvm::zip(symbols, targets)) {
    target.isSection = symbol.getType() == llvm::ELF::STT_SECTION;
    if (target.isSection && symbol.st_shndx < sections.all.size() &&
        sections.all[symbol.st_shndx].role == Role::DebugStrings)
      target.strings = &sections.stringsIn(symbol.st_shndx);
  }
  return targets;
}

} // namespace

RelocationWriter::RelocationWriter(Role role, Sections& sections, ArrayRef<Symbol> symbols)
    : names_(columnsOf(role)), targets_(targetsOf(sections, symbols)) {}

bool RelocationWriter::write(StringRef bytes, Writers& columns) {
  if (bytes.size() % sizeof(Relocation) != 0)
    return false;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Relocation))
    if (loadAt<Relocation>(bytes.data() + at).getSymbol() >= targets_.size())
      return false;

  uint64_t place = 0;
  for (size_t at = 0; at < bytes.size(); at += sizeof(Relocation)) {
    const auto relocation = loadAt<Relocation>(bytes.data() + at);
    const bool hasSymbol = relocation.getSymbol() != symbol_;
    symbol_ = relocation.getSymbol();
    columns[names_.places].step(relocation.r_offset, place);
    columns[names_.types].number(uint64_t{relocation.getType()} * 2 + (hasSymbol ? 1 : 0));
    if (hasSymbol) {
      const uint32_t distance = distances_.use(symbol_);
      columns[names_.symbols].number(distance);
      if (distance == 0)
        columns[names_.symbols].step(symbol_, newest_);
    }
    RelocationTarget& target = targets_[symbol_];
    if (target.strings != nullptr)
      target.strings->write(relocation.r_addend, string_, columns);
    else if (target.isSection)
      columns[names_.addends].step(relocation.r_addend, target.lastAddend);
    else
      columns[names_.addends].difference(relocation.r_addend, 0);
  }
  return true;
}

RelocationReader::RelocationReader(Role role, Sections& sections, ArrayRef<Symbol> symbols,
                                   Readers& columns)
    : columns_(columns), names_(columnsOf(role)), targets_(targetsOf(sections, symbols)),
      history_(columns[names_.symbols].rest().size()) {}

bool RelocationReader::read(Room room) {
  if (room.size() % sizeof(Relocation) != 0)
    return false;
  // Copies stay in registers, where stores through `room` cannot touch them.
  Reader places = columns_[names_.places], types = columns_[names_.types];
  Reader &symbols = columns_[names_.symbols], &addends = columns_[names_.addends];
  uint64_t place = place_, symbol = symbol_;
  for (char* at = room.begin(); at != room.end(); at += sizeof(Relocation)) {
    const uint64_t type = types.number();
    if (type % 2 != 0) {
      const uint64_t distance = symbols.number();
      symbol = history_.use(distance == 0 ? symbols.step(newest_) : history_.recall(distance));
      if (symbol >= targets_.size())
        return false;
    }
    RelocationTarget& target = targets_[symbol];
    const uint64_t addend = target.strings != nullptr ? target.strings->read(string_, columns_)
                            : target.isSection        ? addends.step(target.lastAddend)
                                                      : addends.difference(0);
    storeAt(at,
            Relocation{places.step(place), symbol << 32 | type / 2, static_cast<int64_t>(addend)});
  }
  columns_[names_.places] = places;
  columns_[names_.types] = types;
  place_ = place;
  symbol_ = symbol;
  return !types.failed();
}

} // namespace cairn::objcodec
