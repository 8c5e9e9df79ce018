// All access to clang's private state. It is checked against clang 22.1's source, and the worker
// refuses to run with any other version than the one it was built for.
#pragma once

#include "support/file.h"

#include <clang/Basic/FileEntry.h>
#include <clang/Basic/SourceLocation.h>

namespace clang {
class ASTContext;
class CodeGenerator;
class Preprocessor;
class SourceManager;
class Token;
} // namespace clang

namespace llvm {
class Module;
class PassBuilder;
class TargetMachine;
} // namespace llvm

namespace cairn {

/// A file that the preprocessor is in the middle of.
struct OpenFile {
  clang::FileID id;
  size_t position = 0; ///< How far its lexer has come.
};

/// The innermost comes last.
std::vector<OpenFile> openFiles(clang::Preprocessor& preprocessor);

/// Calls `action` in the place of clang's handler for the built-in `#pragma SPACE NAME`.
void replacePragma(clang::Preprocessor& preprocessor, StringRef space, StringRef name,
                   std::function<void()> action);

/// Where C++20's look-ahead at the main file's first token ended up, or 0.
size_t firstTokenOffset(clang::Preprocessor& preprocessor);

/// Adds a token watcher, and keeps the one that there is.
void watchTokens(clang::Preprocessor& preprocessor,
                 std::function<void(const clang::Token&)> watcher);

/// How many macros `-Wunused-macros` reports at the end. It takes them in the order of their
/// locations' hashes.
size_t unusedMacroCount(clang::Preprocessor& preprocessor);

/// The counters behind the numbers in names such as `.str.3`, which bitcode does not carry.
std::vector<uint64_t> nameCounters(const llvm::Module& module);

/// Clang's hash tables of types start small, keep no hashes, and grow only at two entries a bucket.
/// This sizes the busiest for a C++ file that uses the standard library. Nothing walks them, so
/// their order cannot show.
void enlargeTypeTables(clang::ASTContext& context);

/// The one that clang has made for the user's flags.
llvm::TargetMachine& machineOf(llvm::PassBuilder& passes);

/// What `__builtin_FILE` and `std::source_location` have come to.
std::vector<StringRef> sourceLocationStrings(const clang::ASTContext& context);

void setModificationTime(clang::FileEntryRef file, FileTime time);

/// What reserved locations pass for.
enum class Filler : uint8_t {
  Expansion,
  /// A module map that nothing uses. Clang leaves those out of a module that it writes, and closes
  /// the gaps in the numbers of files and locations (ASTWriter::computeNonAffectingInputFiles).
  UnusedModuleMap,
};

/// Reserves source locations behind `file`, so that it can grow to `capacity` bytes. False if
/// other locations have been handed out since it got its own.
bool reserveLocations(clang::SourceManager& sources, clang::FileID file, size_t capacity,
                      Filler filler);

/// Makes clang forget all that it derived from the unread part of an open file with reserved
/// locations. `replaceText` must put the new text at the old one's address, and give its size.
void swapText(clang::Preprocessor& preprocessor, clang::CodeGenerator& generator,
              clang::FileID file, function_ref<size_t()> replaceText);

} // namespace cairn
