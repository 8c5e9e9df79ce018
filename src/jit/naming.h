// Names that bodies reach a file's statics by, and that stay the same while the file is edited.
//
//   static   := name "." occurrence "." tag     Hidden, and no longer local.
//   literal  := "cairn.literal." hash           A constant whose address means nothing.
//   body     := function ".body"
#pragma once

#include "support/digest.h"

namespace llvm {
class Constant;
class GlobalValue;
} // namespace llvm

namespace cairn::jit {

struct PreparedModule;

constexpr StringRef bodySuffix = ".body";
/// Of the function that gives a thread-local variable's address.
constexpr StringRef accessorSuffix = ".address";

void giveLastingNames(PreparedModule& prepared);

bool isLiteral(const llvm::GlobalValue& global);
/// Whether it only instructs LLVM, and has no symbol.
bool isDirective(const llvm::GlobalValue& global);
/// Whether it was a static of the source with this tag.
bool isStatic(StringRef name, StringRef tag);

/// Adds the type and the value. Globals count by their names.
void hashConstant(Hasher& hasher, const llvm::Constant& constant);

/// A symbol as the user would write it.
std::string displayName(StringRef symbol);

} // namespace cairn::jit
