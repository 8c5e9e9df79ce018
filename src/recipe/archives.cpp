#include "recipe/archives.h"

namespace cairn {

Expected<std::string> packArchive(ArrayRef<llvm::NewArchiveMember> members,
                                  llvm::SymtabWritingMode index) {
  CAIRN_ASSIGN(const auto archive,
               llvm::writeArchiveToBuffer(members, index, llvm::object::Archive::K_GNU,
                                          /*Deterministic=*/true, /*Thin=*/false));
  return archive->getBuffer().str();
}

} // namespace cairn
