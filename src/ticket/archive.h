// Static archives, as GNU ar and llvm-ar write them for ELF targets. LLVM's own reader and writer
// would bring its bitcode reader into the launcher.
//
//   archive := "!<arch>\n" member*
//   member  := name:char[16] stamp:char[32] size:decimal[10] "`\n" bytes padding-to-even
//
// The member "/" is the index: a count, that many offsets of members, all u32be, and then symbol
// names. "/SYM64/" is the same with u64be. The member "//" holds the long names, each ended by
// "/\n", to which "/OFFSET" refers.
//
// A thin archive begins with "!<thin>\n", and has no bytes for the members that are files. GNU ar
// lists each member of an ordinary archive in it as "/OFFSET:ORIGIN": the long name is that
// archive's, and ORIGIN is the offset of the member there.
#pragma once

#include "support/error.h"

#include <map>
#include <string>
#include <vector>

namespace cairn {

struct ArchiveMember {
  StringRef name; ///< Empty for the index and the long names.
  StringRef header;
  StringRef bytes;
  uint64_t offset = 0; ///< Of the header.
};

bool isArchive(StringRef bytes);

/// The members point into `archive`.
Expected<std::vector<ArchiveMember>> readArchive(StringRef archive);

/// From the offset of each member in an archive to that in a rewritten one.
using MemberMoves = std::map<uint64_t, uint64_t>;

/// Gives a thin archive whose origins fit the rewritten archives that it lists. `movesOf` is given
/// the name of each, and gives nothing for one that stays as it is.
Expected<std::string>
moveOrigins(StringRef thinArchive,
            function_ref<Expected<const MemberMoves*>(StringRef name)> movesOf);

/// Where writeArchive puts them.
MemberMoves placeMembers(ArrayRef<ArchiveMember> members);

/// Writes members that readArchive gave, with whatever bytes they have now. The index keeps its
/// symbols, and gets the new offsets.
Error writeArchive(ArrayRef<ArchiveMember> members, function_ref<Error(StringRef)> sink);

} // namespace cairn
