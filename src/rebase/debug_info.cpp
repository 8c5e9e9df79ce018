#include "rebase/debug_info.h"

#include "ticket/elf_file.h"

#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/DataExtractor.h>

#include <map>

namespace cairn::rebase {
namespace {

using namespace llvm::ELF;
using elf::File;
using Header = elf::Section;

Error unknown() { return makeError("not understood"); }

/// A path, or the name of a type such as `std::function<(lambda at /root/a.cc:3:5)>`.
std::string rebaseString(StringRef text, const Move& move) {
  if (isUnder(text, move.from))
    return move(text);
  std::string result;
  const std::string marker = " at " + move.from + "/";
  for (size_t at = 0; (at = text.find(marker)) != StringRef::npos;) {
    ((result += text.take_front(at)) += " at ") += move.to;
    text = text.drop_front(at + marker.size() - 1);
  }
  return result + text.str();
}

struct Section {
  Header header;
  StringRef name;
  StringRef original;
  std::optional<std::string> changed;
  /// How far its bytes have moved, from each old offset on.
  std::map<uint64_t, int64_t> shifts;

  StringRef bytes() const { return changed ? *changed : original; }
  int64_t shiftAt(uint64_t offset) const {
    const auto next = shifts.upper_bound(offset);
    return next == shifts.begin() ? 0 : std::prev(next)->second;
  }
};

struct Layout {
  llvm::SmallVector<size_t> order;
  std::vector<Header> headers;
  uint64_t tableOffset = 0;
};

class Rewriter {
public:
  Rewriter(StringRef object, const File& file, const Move& move)
      : object_(object), file_(file), move_(move) {}

  Expected<std::string> run() {
    CAIRN_TRY(read());
    const Layout layout = layOut();
    if (layout.tableOffset != file_.getHeader().e_shoff ||
        layout.tableOffset + (sections_.size() * sizeof(Header)) != object_.size() ||
        !std::ranges::equal(layout.headers, sections_, {}, &Header::sh_offset,
                            [](const Section& section) { return section.header.sh_offset; }))
      return unknown();
    for (Section& section : sections_) {
      if (section.name == ".debug_str" || section.name == ".debug_line_str")
        CAIRN_TRY(rewriteStrings(section));
      else if (section.name == ".debug_line" && section.original.substr(4, 1) < "\5")
        CAIRN_TRY(rewriteLineHeader(section));
      else if (mentions(section.original, move_.from))
        return unknown();
    }
    // An index of names holds their hashes.
    if (hasRenamedType_ &&
        llvm::is_contained(llvm::map_range(sections_, std::mem_fn(&Section::name)), ".debug_names"))
      return unknown();
    for (Section& section : sections_)
      if (section.header.sh_type == SHT_RELA)
        CAIRN_TRY(rewriteRelocations(section));
    return write(layOut());
  }

private:
  Error read() {
    CAIRN_ASSIGN(const ArrayRef<Header> headers, file_.sections());
    if (file_.getHeader().e_type != ET_REL || headers.empty() || headers.size() >= SHN_LORESERVE)
      return unknown();
    for (const Header& header : headers) {
      Section& section = sections_.emplace_back(header);
      CAIRN_ASSIGN(section.name, file_.getSectionName(header));
      if (header.sh_type == SHT_REL || header.sh_type == SHT_CREL ||
          (header.sh_flags & SHF_COMPRESSED) != 0 || header.sh_addralign > object_.size())
        return unknown();
      if (header.sh_type != SHT_NOBITS) {
        CAIRN_ASSIGN(const ArrayRef<uint8_t> bytes, file_.getSectionContents(header));
        section.original = llvm::toStringRef(bytes);
      }
      if (header.sh_type == SHT_SYMTAB) {
        CAIRN_ASSIGN(symbols_, file_.symbols(&header));
      }
    }
    return Error::success();
  }

  Error rewriteStrings(Section& section) {
    const StringRef old = section.original;
    std::string& bytes = section.changed.emplace();
    size_t done = 0;
    for (size_t at = 0; (at = findText(old, move_.from, done)) != StringRef::npos;) {
      const size_t start = old.rfind('\0', at) + 1, end = std::min(old.find('\0', at), old.size());
      const StringRef text = old.slice(start, end);
      const std::string moved = rebaseString(text, move_);
      hasRenamedType_ |= moved != text && !isUnder(text, move_.from);
      (bytes += old.slice(done, start)) += moved;
      done = end;
      section.shifts[end] = static_cast<int64_t>(bytes.size() - end);
    }
    bytes += old.drop_front(done);
    // If the new root was there already, two strings may have become one, which LLVM would merge.
    for (size_t at = 0; (at = findText(old, move_.to, at)) != StringRef::npos; ++at) {
      const StringRef text = old.slice(old.rfind('\0', at) + 1, old.find('\0', at));
      if (rebaseString(text, move_) == text && rebaseString(text, {move_.to, move_.from}) != text)
        return unknown();
    }
    return Error::success();
  }

  /// Of DWARF 2 to 4 (6.2.4): a list of folders, and one of files with three numbers each.
  Error rewriteLineHeader(Section& section) {
    const llvm::DataExtractor data(section.original, /*IsLittleEndian=*/true, 0);
    llvm::DataExtractor::Cursor cursor(0);
    const uint32_t unitLength = data.getU32(cursor), version = data.getU16(cursor);
    const uint32_t headerLength = data.getU32(cursor);
    data.skip(cursor, version >= 4 ? 5 : 4);
    data.skip(cursor, data.getU8(cursor) - 1);
    std::string bytes = section.original.take_front(cursor.tell()).str();
    for (const int numbers : {0, 3}) {
      for (StringRef name; !(name = data.getCStrRef(cursor)).empty();) {
        const uint64_t start = cursor.tell();
        for (int count = 0; count < numbers; ++count)
          data.getULEB128(cursor);
        ((bytes += move_(name)) += '\0') += section.original.slice(start, cursor.tell());
      }
      bytes += '\0';
    }
    const uint64_t end = cursor.tell();
    CAIRN_TRY(cursor.takeError());
    if (uint64_t{unitLength} + 4 != data.size() || uint64_t{headerLength} + 10 != end)
      return unknown();
    const auto shift = section.shifts[end] = static_cast<int64_t>(bytes.size() - end);
    llvm::support::endian::write32le(bytes.data(), unitLength + shift);
    llvm::support::endian::write32le(&bytes[6], headerLength + shift);
    section.changed = std::move(bytes += section.original.drop_front(end));
    return Error::success();
  }

  Error rewriteRelocations(Section& section) {
    if (section.header.sh_info >= sections_.size())
      return unknown();
    const Section& patched = sections_[section.header.sh_info];
    if (!patched.name.starts_with(".debug_"))
      return Error::success();
    std::string& bytes = section.changed.emplace(section.original);
    for (File::Elf_Rela& entry :
         llvm::MutableArrayRef(reinterpret_cast<File::Elf_Rela*>(bytes.data()),
                               bytes.size() / sizeof(File::Elf_Rela))) {
      entry.r_offset += patched.shiftAt(entry.r_offset);
      if (entry.getSymbol(false) >= symbols_.size())
        return unknown();
      const File::Elf_Sym& symbol = symbols_[entry.getSymbol(false)];
      if (symbol.st_shndx >= sections_.size() || !sections_[symbol.st_shndx].changed)
        continue;
      if (symbol.getType() != STT_SECTION)
        return unknown();
      entry.r_addend += sections_[symbol.st_shndx].shiftAt(entry.r_addend);
    }
    return Error::success();
  }

  /// The sections keep their order in the file, each as close to the last as its alignment allows.
  Layout layOut() const {
    Layout layout{llvm::to_vector(llvm::seq<size_t>(1, sections_.size())),
                  std::vector<Header>(sections_.size(), sections_.front().header)};
    std::ranges::sort(layout.order, {}, [&](size_t index) {
      const Section& section = sections_[index];
      return std::tuple(uint64_t{section.header.sh_offset}, !section.original.empty(), index);
    });
    uint64_t end = sizeof(File::Elf_Ehdr);
    for (const size_t index : layout.order) {
      Header& header = layout.headers[index] = sections_[index].header;
      header.sh_offset = llvm::alignTo(end, std::max<uint64_t>(header.sh_addralign, 1));
      if (sections_[index].changed)
        header.sh_size = sections_[index].changed->size();
      end = header.sh_offset + sections_[index].bytes().size();
    }
    layout.tableOffset = llvm::alignTo(end, 8);
    return layout;
  }

  std::string write(const Layout& layout) const {
    const StringRef table = bytesOfAll(layout.headers);
    std::string file;
    file.reserve(layout.tableOffset + table.size());
    file = object_.take_front(sizeof(File::Elf_Ehdr));
    reinterpret_cast<File::Elf_Ehdr*>(file.data())->e_shoff = layout.tableOffset;
    for (const size_t index : layout.order) {
      file.resize(layout.headers[index].sh_offset);
      file += sections_[index].bytes();
    }
    file.resize(layout.tableOffset);
    file += table;
    return file;
  }

  StringRef object_;
  const File& file_;
  const Move& move_;
  std::vector<Section> sections_;
  ArrayRef<File::Elf_Sym> symbols_;
  bool hasRenamedType_ = false;
};

} // namespace

std::optional<std::string> rebaseObject(StringRef object, const Move& move) {
  if (!object.starts_with("\177ELF\2\1"))
    return std::nullopt;
  const std::optional<File> file = orNothing(File::create(object));
  return file ? orNothing(Rewriter(object, *file, move).run()) : std::nullopt;
}

} // namespace cairn::rebase
