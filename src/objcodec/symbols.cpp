#include "objcodec/symbols.h"

namespace cairn::objcodec {
namespace {

using namespace llvm::ELF;

/// Which fields are written, and which follow from the section.
enum Flag : uint8_t {
  HasOther = 1,
  HasSection = 2,
  HasValue = 4,
  HasSize = 8,
  FillsSection = 16,
  HasName = 32,
};

/// What the symbols so far suggest for the next one.
class Predictor {
public:
  Predictor(Sections& sections, const Section& table)
      : names(sections.stringsIn(table.header.sh_link)), sections_(sections),
        sharesNames_(table.header.sh_link == sections.header.e_shstrndx),
        ends_(sections.all.size()) {}

  uint64_t sectionSize(const Symbol& symbol) const { return sectionOf(symbol).header.sh_size; }
  uint64_t& value(const Symbol& symbol) { return ends_[numberOf(symbol)]; }
  uint32_t& name(const Symbol& symbol) {
    if (sharesNames_ && numberOf(symbol) != 0)
      name_ = sectionOf(symbol).nameOrdinal;
    return name_;
  }
  void pass(const Symbol& symbol) { value(symbol) = symbol.st_value + symbol.st_size; }

  StringTable& names;
  uint64_t section = 0;

private:
  size_t numberOf(const Symbol& symbol) const {
    return symbol.st_shndx < ends_.size() ? symbol.st_shndx : 0;
  }
  const Section& sectionOf(const Symbol& symbol) const { return sections_.all[numberOf(symbol)]; }

  const Sections& sections_;
  bool sharesNames_;
  std::vector<uint64_t> ends_;
  uint32_t name_ = StringTable::none;
};

} // namespace

std::vector<Symbol> writeSymbols(Sections& sections, const Section& table, Writers& columns) {
  Writer& out = columns[Column::Symbols];
  Predictor predictor(sections, table);
  std::vector<Symbol> symbols;
  for (size_t at = 0; at < table.bytes.size(); at += sizeof(Symbol)) {
    const Symbol& symbol = symbols.emplace_back(loadAt<Symbol>(table.bytes.data() + at));
    const bool fills = symbol.st_size != 0 && symbol.st_size == predictor.sectionSize(symbol);
    const uint8_t flags =
        (symbol.st_other != 0 ? HasOther : 0) | (symbol.st_shndx != 0 ? HasSection : 0) |
        (symbol.st_value != 0 ? HasValue : 0) | (symbol.st_size != 0 && !fills ? HasSize : 0) |
        (fills ? FillsSection : 0) | (symbol.st_name != 0 ? HasName : 0);
    out.byte(flags);
    out.byte(symbol.st_info);
    if ((flags & HasOther) != 0)
      out.byte(symbol.st_other);
    if ((flags & HasSection) != 0)
      out.step(symbol.st_shndx, predictor.section);
    if ((flags & HasValue) != 0)
      out.difference(symbol.st_value, predictor.value(symbol));
    if ((flags & HasSize) != 0)
      out.number(symbol.st_size);
    if ((flags & HasName) != 0)
      predictor.names.write(symbol.st_name, predictor.name(symbol), columns);
    predictor.pass(symbol);
  }
  return symbols;
}

std::vector<Symbol> readSymbols(Sections& sections, const Section& table, Readers& columns) {
  Reader& in = columns[Column::Symbols];
  Predictor predictor(sections, table);
  std::vector<Symbol> symbols(table.fileSize() / sizeof(Symbol));
  for (Symbol& symbol : symbols) {
    const uint8_t flags = in.byte();
    symbol.st_info = in.byte();
    if ((flags & HasOther) != 0)
      symbol.st_other = in.byte();
    if ((flags & HasSection) != 0)
      symbol.st_shndx = in.step(predictor.section);
    if ((flags & HasValue) != 0)
      symbol.st_value = in.difference(predictor.value(symbol));
    if ((flags & HasSize) != 0)
      symbol.st_size = in.number();
    if ((flags & FillsSection) != 0)
      symbol.st_size = predictor.sectionSize(symbol);
    if ((flags & HasName) != 0)
      symbol.st_name = predictor.names.read(predictor.name(symbol), columns);
    predictor.pass(symbol);
  }
  return symbols;
}

} // namespace cairn::objcodec
