// Takes objects and the members of archives through the codec and back, and prints what it saved.
#include "objcodec/delta.h"
#include "objcodec/elf_columns.h"
#include "support/file.h"
#include "support/units.h"

#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Object/Archive.h>

namespace cairn::objcodec {
namespace {

class Tally {
public:
  Error addFile(const std::string& path) {
    CAIRN_ASSIGN(const std::string bytes, readFile(path));
    if (!StringRef(bytes).starts_with(llvm::object::ArchiveMagic))
      return add(path, bytes);
    CAIRN_ASSIGN(const auto archive, llvm::object::Archive::create({bytes, path}));
    Error broken = Error::success();
    for (const llvm::object::Archive::Child& child : archive->children(broken)) {
      CAIRN_ASSIGN(const llvm::MemoryBufferRef member, child.getMemoryBufferRef());
      CAIRN_TRY(add(path + "(" + member.getBufferIdentifier() + ")", member.getBuffer()));
    }
    return broken;
  }

  void print() const {
    llvm::outs() << split_ << " objects came back from columns, and " << kept_
                 << " other files from plain compression.\n"
                 << formatSize(raw_) << " as files, " << formatSize(plain_) << " at zstd level 1, "
                 << formatSize(stored_) << " as stored without deltas.\n";
  }

private:
  Error add(const Twine& name, StringRef bytes) {
    const std::optional<ElfColumns> columns = splitIntoColumns(bytes);
    if (!columns && isElfObject(bytes) && bytes[llvm::ELF::EI_CLASS] == llvm::ELF::ELFCLASS64)
      llvm::outs() << name << ": not understood\n";
    ++(columns ? split_ : kept_);
    raw_ += bytes.size();
    plain_ += compress(bytes, Effort::Low, {}).size();
    const StringRef image = columns ? columns->bytes : bytes;
    const StringRef frame =
        compress(image, Effort::Normal, columns ? columns->ends : std::vector<size_t>());
    stored_ += frame.size();

    std::string decoded(image.size(), '\0'), joined;
    bool sound = decompressor_.decompress(frame, "", {decoded.data(), decoded.size()});
    if (sound && columns) {
      CAIRN_ASSIGN(sound, joinColumns(decoded, [&](StringRef piece) {
                     joined += piece;
                     return Error::success();
                   }));
    }
    return sound && (columns ? joined : decoded) == bytes ? Error::success()
                                                          : makeError(name + " came back changed");
  }

  StringRef compress(StringRef bytes, Effort effort, ArrayRef<size_t> seams) {
    return compressor_.compress(bytes, "", effort, 2 * bytes.size() + 64, seams).value_or("");
  }

  Compressor compressor_;
  Decompressor decompressor_;
  uint64_t split_ = 0, kept_ = 0, raw_ = 0, plain_ = 0, stored_ = 0;
};

} // namespace
} // namespace cairn::objcodec

int main(int argc, char** argv) {
  if (argc < 2) {
    llvm::errs() << "usage: round_trip OBJECT|ARCHIVE...\n";
    return 2;
  }
  cairn::objcodec::Tally tally;
  for (const char* path : llvm::ArrayRef(argv + 1, argc - 1)) {
    if (llvm::Error error = tally.addFile(path)) {
      llvm::errs() << "round_trip: " << llvm::toString(std::move(error)) << "\n";
      return 1;
    }
  }
  tally.print();
  return 0;
}
