// Not for the launcher, since LLVM's writer brings its bitcode reader along.
#pragma once

#include "support/error.h"

#include <llvm/Object/ArchiveWriter.h>

namespace cairn {

/// lld needs no index: it reads each member's own symbols.
Expected<std::string>
packArchive(ArrayRef<llvm::NewArchiveMember> members,
            llvm::SymtabWritingMode index = llvm::SymtabWritingMode::NoSymtab);

} // namespace cairn
