// DWARF 5 carries an MD5 of each source file, so under -g even an edited comment changes the
// module. The back end only copies those sums into the line table; they are left out of the
// module's digest and put right in the stored object.
#pragma once

#include "support/error.h"

#include <string>
#include <vector>

namespace cairn {

/// Blanks in `bitcode` the MD5 of each of `texts` that occurs there exactly once, in hex. Gives
/// those sums in the order of their places.
std::vector<std::string> maskChecksums(llvm::MutableArrayRef<char> bitcode,
                                       ArrayRef<StringRef> texts);

/// Replaces each of `before` by its partner in `after`, in the object's line table. False if that
/// cannot be done.
bool replaceChecksums(std::string& object, ArrayRef<std::string> before,
                      ArrayRef<std::string> after);

} // namespace cairn
