#include "objcodec/dies.h"
#include "objcodec/elf_columns.h"
#include "objcodec/lists.h"
#include "objcodec/relocations.h"
#include "objcodec/small_sections.h"
#include "support/bytes.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {
namespace {

/// Gathers small pieces for the sink. A fresh page of memory costs about as much as decoding it
/// does, so one small buffer serves for all but the largest sections.
class Output {
public:
  explicit Output(function_ref<Error(StringRef)> sink) : sink_(sink) {}

  uint64_t position() const { return position_; }

  /// The next `size` bytes, for the caller to fill.
  Room claim(size_t size) {
    if (used_ + size > bufferSize)
      flush();
    if (used_ + size > capacity_) {
      capacity_ = std::max(size, bufferSize);
      buffer_ = std::make_unique_for_overwrite<char[]>(capacity_ + sectionSlack);
    }
    position_ += size;
    return {&buffer_[std::exchange(used_, used_ + size)], size};
  }

  void append(StringRef bytes) {
    if (bytes.size() < bufferSize / 2) {
      std::ranges::copy(bytes, claim(bytes.size()).begin());
      return;
    }
    flush();
    send(bytes);
    position_ += bytes.size();
  }

  /// False if `offset` has been passed.
  bool padTo(uint64_t offset) {
    while (position_ < offset)
      std::ranges::fill(claim(std::min<uint64_t>(offset - position_, bufferSize)), 0);
    return position_ == offset;
  }

  Error finish() {
    flush();
    return std::move(error_);
  }

private:
  static constexpr size_t bufferSize = 64 << 10;

  void flush() { send({buffer_.get(), std::exchange(used_, 0)}); }
  void send(StringRef bytes) {
    if (!bytes.empty() && !error_)
      error_ = sink_(bytes);
  }

  function_ref<Error(StringRef)> sink_;
  Error error_ = Error::success();
  size_t capacity_ = bufferSize;
  std::unique_ptr<char[]> buffer_ =
      std::make_unique_for_overwrite<char[]>(bufferSize + sectionSlack);
  size_t used_ = 0;
  uint64_t position_ = 0;
};

class Joiner {
public:
  Joiner(Sections sections, Readers& columns, Output& out)
      : sections_(std::move(sections)), columns_(columns), out_(out),
        abbreviations_(sections_.tableBytes(sections_.find(Role::Abbreviations))),
        symbols_(readSymbolTable()), code_(Role::CodeRelocations, sections_, symbols_, columns),
        debug_(Role::DebugRelocations, sections_, symbols_, columns) {}

  bool run() {
    out_.append(bytesOf(sections_.header));
    for (const uint32_t number : sections_.inFileOrder())
      if (!(number == sections_.all.size() ? writeSectionTable() : read(number)))
        return false;
    return out_.padTo(sections_.fileSize) && llvm::all_of(columns_, [](const Reader& column) {
             return column.atEnd() && !column.failed();
           });
  }

private:
  std::vector<Symbol> readSymbolTable() {
    const Section& table = sections_.all[sections_.find(Role::Symbols)];
    return table.role == Role::Symbols ? readSymbols(sections_, table, columns_)
                                       : std::vector<Symbol>();
  }

  bool writeSectionTable() {
    if (!out_.padTo(sections_.header.e_shoff))
      return false;
    for (const Section& section : sections_.all)
      storeAt(out_.claim(sizeof section.header).data(), section.header);
    return true;
  }

  bool copy(StringRef bytes, size_t size) {
    if (bytes.size() != size)
      return false;
    out_.append(bytes);
    return true;
  }

  bool readRelocations(RelocationReader& reader, size_t size) {
    constexpr size_t batch = 256 * sizeof(Relocation);
    reader.beginSection();
    for (size_t done = 0; done < size; done += batch)
      if (!reader.read(out_.claim(std::min(batch, size - done))))
        return false;
    return true;
  }

  bool read(uint32_t number) {
    const Section& section = sections_.all[number];
    const size_t size = section.fileSize();
    if (!out_.padTo(section.header.sh_offset))
      return false;
    switch (section.role) {
    case Role::Code:
    case Role::Data:
    case Role::Lines:
      return copy(columns_[plainColumn(section.role)].bytes(size), size);
    case Role::Names:
    case Role::DebugStrings:
    case Role::Abbreviations:
      return copy(section.bytes, size);
    case Role::Symbols:
      return copy(bytesOfAll(symbols_), size);
    case Role::Sparse:
      return readSparse(out_.claim(size), columns_);
    case Role::Group:
      return readGroup(out_.claim(size), number, columns_);
    case Role::CodeRelocations:
      return readRelocations(code_, size);
    case Role::DebugRelocations:
      return readRelocations(debug_, size);
    case Role::SymbolList:
      return readSymbolList(out_.claim(size), columns_);
    case Role::Frames:
      return readFrames(out_.claim(size), columns_);
    case Role::StringOffsets:
      return readStringOffsets(out_.claim(size),
                               sections_.stringsIn(sections_.find(Role::DebugStrings)), columns_);
    case Role::Dies:
    case Role::TypeDies:
      return readDies(out_.claim(size), abbreviations_, columns_);
    case Role::Locations:
    case Role::Ranges:
    case Role::OldLocations:
    case Role::OldRanges:
      return readLists(out_.claim(size), section.role, columns_);
    }
    return false;
  }

  Sections sections_;
  Readers& columns_;
  Output& out_;
  Abbreviations abbreviations_;
  std::vector<Symbol> symbols_;
  RelocationReader code_, debug_;
};

} // namespace

Expected<bool> joinColumns(StringRef bytes, function_ref<Error(StringRef)> sink) {
  std::optional<Readers> columns = openColumns(bytes);
  auto sections = columns ? Sections::read(*columns) : std::nullopt;
  if (!sections)
    return false;
  Output out(sink);
  const bool sound = Joiner(std::move(*sections), *columns, out).run();
  CAIRN_TRY(out.finish());
  return sound;
}

} // namespace cairn::objcodec
