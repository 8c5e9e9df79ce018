#include "objcodec/dies.h"
#include "objcodec/elf_columns.h"
#include "objcodec/recency.h"
#include "support/digest.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include <numeric>

namespace cairn::objcodec {
namespace {

using Action = AttributeStep::Action;

/// The size of a unit's header after its length, or 0 (DWARF 5, section 7.5.1).
size_t headerSize(StringRef unit, Role role) {
  using namespace llvm::dwarf;
  Reader in(unit);
  const uint64_t version = in.fixed(2);
  if (version >= 2 && version <= 4)
    return role == Role::TypeDies ? 19 : 7;
  const uint8_t type = in.byte();
  if (version != 5)
    return 0;
  if (type == DW_UT_type || type == DW_UT_split_type)
    return 20;
  return type == DW_UT_skeleton || type == DW_UT_split_compile ? 16 : 8;
}

class UnitWriter {
public:
  /// `unit` starts with its length.
  UnitWriter(StringRef unit, size_t header, const Abbreviations& abbreviations, Writers& columns)
      : unit_(unit), dies_(unit.drop_front(4 + header)), abbreviations_(abbreviations),
        columns_(columns), uses_(abbreviations.count() + 1) {}

  bool run() {
    if (!findDies())
      return false;
    Writer& other = columns_[Column::DieOther];
    const StringRef header = unit_.drop_back(dies_.size()).drop_front(4);
    other.number(unit_.size());
    other.number(header.size());
    other.bytes(header);
    const std::vector<uint8_t> aliases = chooseAliases();
    for (const uint8_t alias : llvm::drop_begin(aliases))
      other.byte(alias);

    for (Reader in(dies_); !in.atEnd();) {
      const uint64_t code = in.number();
      columns_[Column::DieCodes].byte(aliases[code]);
      if (aliases[code] == noAlias)
        columns_[Column::DieCodes].number(code);
      if (code == 0)
        continue;
      ++ordinal_;
      for (const AttributeStep& step : abbreviations_.steps(code))
        if (!writeAttribute(step, in))
          return false;
    }
    return true;
  }

private:
  bool findDies() {
    Reader in(dies_);
    while (!in.atEnd()) {
      const size_t offset = in.position() - unit_.data();
      const uint64_t code = in.number();
      if (code > abbreviations_.count())
        return false;
      if (code == 0)
        continue;
      offsets_.push_back(offset);
      ++uses_[code];
      for (const AttributeStep& step : abbreviations_.steps(code))
        step.take(in);
    }
    return !in.failed();
  }

  /// By code. The commonest choose first.
  std::vector<uint8_t> chooseAliases() const {
    std::vector<uint32_t> codes(abbreviations_.count());
    std::iota(codes.begin(), codes.end(), 1);
    llvm::erase_if(codes, [&](uint32_t code) { return uses_[code] == 0; });
    llvm::sort(codes, [&](uint32_t a, uint32_t b) {
      return std::pair(uses_[b], a) < std::pair(uses_[a], b);
    });
    constexpr size_t choices = noAlias - 1;
    std::vector<uint8_t> aliases(uses_.size(), noAlias);
    aliases[0] = 0;
    std::array<bool, choices> taken{};
    for (const uint32_t code : ArrayRef(codes).take_front(choices)) {
      size_t choice = checksum(abbreviations_.declaration(code)) % choices;
      while (std::exchange(taken[choice], true))
        choice = (choice + 1) % choices;
      aliases[code] = choice + 1;
    }
    return aliases;
  }

  bool writeAttribute(const AttributeStep& step, Reader& in) {
    const char* const start = in.position();
    const uint64_t value = step.take(in);
    Writer& out = columns_[step.column];
    switch (step.action) {
    case Action::Zeros:
      out.number(value);
      return true;
    case Action::Step:
    case Action::StepUleb:
      out.step(value, counters_[static_cast<size_t>(step.counter)]);
      return true;
    case Action::String:
      return writeString(value, out);
    case Action::Reference:
    case Action::Sibling:
      return writeReference(step.action, value, out);
    default:
      out.bytes({start, static_cast<size_t>(in.position() - start)});
      return true;
    }
  }

  bool writeString(uint64_t index, Writer& out) {
    // Each index has an entry of four bytes somewhere in the object.
    if (index >= maxElfSize / 4)
      return false;
    const uint32_t distance = strings_.use(index);
    out.number(distance != 0 ? distance + 1 : index == nextString_ ? 0 : 1);
    if (distance != 0)
      return true;
    if (index != nextString_)
      out.difference(index, nextString_);
    nextString_ = index + 1;
    return true;
  }

  bool writeReference(Action action, uint64_t offset, Writer& out) {
    const auto found = llvm::lower_bound(offsets_, offset);
    if (found == offsets_.end() || *found != offset)
      return false;
    const uint64_t target = found - offsets_.begin();
    if (action == Action::Sibling) {
      out.difference(target, ordinal_);
      return true;
    }
    const uint32_t distance = references_.use(target);
    out.number(distance);
    if (distance != 0)
      return true;
    const uint64_t near = zigzag(target - ordinal_), far = zigzag(target - farTarget_);
    const bool isFar = near >= nearTargets && far < near;
    columns_[Column::DieTargets].number(isFar ? 2 * far + 1 : 2 * near);
    if (near >= nearTargets)
      farTarget_ = target;
    return true;
  }

  StringRef unit_;
  StringRef dies_;
  const Abbreviations& abbreviations_;
  Writers& columns_;
  std::vector<uint32_t> uses_;    ///< By code.
  std::vector<uint32_t> offsets_; ///< By ordinal.
  uint64_t ordinal_ = 0;          ///< Of the next DIE.
  std::array<uint64_t, AttributeStep::counterCount> counters_{};
  UseDistances strings_, references_;
  uint64_t nextString_ = 0;
  uint64_t farTarget_ = 0;
};

bool writeUnits(const Section& section, const Abbreviations& abbreviations, Writers& columns) {
  size_t aliasBytes = 0;
  for (StringRef rest = section.bytes; !rest.empty();) {
    const uint64_t size = 4 + Reader(rest).fixed(4);
    const size_t header = headerSize(rest.substr(4), section.role);
    // Very small units would take more room as columns than they do now.
    aliasBytes += abbreviations.count();
    if (size > rest.size() || header == 0 || size < 4 + header ||
        aliasBytes > section.bytes.size() ||
        !UnitWriter(rest.take_front(size), header, abbreviations, columns).run())
      return false;
    rest = rest.drop_front(size);
  }
  return true;
}

} // namespace

bool writeDies(const Section& section, const Abbreviations& abbreviations, Writers& columns) {
  std::array<size_t, columnCount> sizes;
  llvm::transform(columns, sizes.begin(), [](const Writer& column) { return column.data.size(); });
  if (writeUnits(section, abbreviations, columns))
    return true;
  for (auto [column, size] : llvm::zip_equal(columns, sizes))
    column.data.resize(size);
  return false;
}

} // namespace cairn::objcodec
