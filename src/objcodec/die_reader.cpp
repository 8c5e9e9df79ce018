#include "objcodec/dies.h"
#include "objcodec/recency.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {
namespace {

using Action = AttributeStep::Action;

/// Every step may write up to `sectionSlack` bytes unchecked, and the end is checked after it.
class UnitReader {
public:
  UnitReader(Room room, const Abbreviations& abbreviations, Readers& columns)
      : start_(room.begin()), end_(room.end()), abbreviations_(abbreviations), columns_(columns),
        strings_(expect(Column::DieStrings)), references_(expect(Column::DieReferences)) {
    offsets_.reserve(expect(Column::DieCodes));
  }

  bool run() {
    Reader &other = columns_[Column::DieOther], codes = columns_[Column::DieCodes];
    storeAt<uint32_t>(start_, end_ - start_ - 4);
    char* out = copy(start_ + 4, other.bytes(other.number()));
    std::array<uint32_t, 256> codeOf{};
    for (const auto [index, alias] : llvm::enumerate(other.bytes(abbreviations_.count()).bytes()))
      codeOf[alias] = index + 1;

    while (out < end_) {
      const uint8_t alias = codes.byte();
      const uint64_t code = alias == noAlias ? codes.number() : codeOf[alias];
      if (code == 0) {
        *out++ = 0;
        continue;
      }
      if (code > abbreviations_.count())
        return false;
      offsets_.push_back(out - start_);
      out = storeNumber(out, code);
      for (const AttributeStep step : abbreviations_.steps(code)) {
        if (out > end_)
          return false;
        out = readAttribute(step, out);
      }
    }
    columns_[Column::DieCodes] = codes;
    return out == end_ && placeReferences();
  }

private:
  size_t expect(Column column) const {
    return std::min<size_t>(columns_[column].rest().size(), end_ - start_);
  }

  /// Gives a place past the end if the bytes do not fit.
  char* copy(char* out, StringRef bytes) const {
    if (static_cast<ptrdiff_t>(bytes.size()) > end_ - out)
      return end_ + 1;
    std::memcpy(out, bytes.data(), bytes.size());
    return out + bytes.size();
  }

  static char* store(char* out, uint64_t value, uint8_t size) {
    if (size == 0)
      return storeNumber(out, value);
    storeAt(out, value);
    return out + size;
  }

  char* readAttribute(AttributeStep step, char* out) {
    Reader& in = columns_[step.column];
    switch (step.action) {
    case Action::Copy:
      if (step.size > 1)
        return copy(out, in.bytes(step.size));
      *out = static_cast<char>(in.byte());
      return out + 1;
    case Action::Zeros:
      return store(out, in.number(), step.size);
    case Action::Step:
    case Action::StepUleb:
      return store(out, in.step(counters_[static_cast<size_t>(step.counter)]), step.size);
    case Action::String:
      return store(out, strings_.use(readString(in)), step.size);
    case Action::Reference:
      return defer(out, references_.use(readReference(in)));
    case Action::Sibling:
      return defer(out, in.difference(offsets_.size()));
    default: {
      const char* const start = in.position();
      step.take(in);
      return copy(out, {start, static_cast<size_t>(in.position() - start)});
    }
    }
  }

  uint32_t readString(Reader& in) {
    const uint64_t way = in.number();
    if (way > 1)
      return strings_.recall(way - 1);
    if (way == 1)
      in.step(nextString_);
    return nextString_++;
  }

  uint32_t readReference(Reader& in) {
    if (const uint64_t distance = in.number(); distance != 0)
      return references_.recall(distance);
    const uint64_t coded = columns_[Column::DieTargets].number();
    const uint64_t target = (coded % 2 != 0 ? farTarget_ : offsets_.size()) + unzigzag(coded / 2);
    if (zigzag(target - offsets_.size()) >= nearTargets)
      farTarget_ = target;
    return target;
  }

  /// A later DIE has no offset yet, so its ordinal holds the place.
  char* defer(char* out, uint32_t target) {
    if (target < offsets_.size()) {
      storeAt(out, offsets_[target]);
    } else {
      storeAt(out, target);
      deferred_.push_back(out - start_);
    }
    return out + 4;
  }

  bool placeReferences() {
    return llvm::all_of(deferred_, [&](uint32_t place) {
      const auto target = loadAt<uint32_t>(start_ + place);
      if (target < offsets_.size())
        storeAt(start_ + place, offsets_[target]);
      return target < offsets_.size();
    });
  }

  char* const start_;
  char* const end_;
  const Abbreviations& abbreviations_;
  Readers& columns_;
  std::vector<uint32_t> offsets_; ///< By ordinal.
  std::vector<uint32_t> deferred_;
  std::array<uint64_t, AttributeStep::counterCount> counters_{};
  UseHistory strings_, references_;
  uint64_t nextString_ = 0;
  uint64_t farTarget_ = 0;
};

} // namespace

bool readDies(Room room, const Abbreviations& abbreviations, Readers& columns) {
  while (!room.empty()) {
    const uint64_t size = columns[Column::DieOther].number();
    if (size < 4 || size > room.size() ||
        !UnitReader(room.take_front(size), abbreviations, columns).run())
      return false;
    room = room.drop_front(size);
  }
  return true;
}

} // namespace cairn::objcodec
