// Precompiled headers and modules are "AST files" to clang. Each names the files that it was made
// from, with their sizes and, in a precompiled header, their times. Clang compares those with what
// `stat` says, both to accept the AST file and to tell whether an #include means one of them
// (ASTReader::getInputFile and HeaderFileInfoTrait). So here sizes and times are facts.
#pragma once

#include "frontend/recording_file_system.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace cairn {

/// Whether an output of the compile is an AST file.
bool writesAst(const clang::CompilerInstance& compiler);
bool readsModuleMaps(const clang::CompilerInstance& compiler);

/// Records each time that the compile has compared so far, or may yet compare because of an AST
/// file that it has loaded.
void recordComparedTimes(clang::CompilerInstance& compiler, RecordingFileSystem& files);

/// Call when the compile is over. Records all sizes and times that count, and gives the
/// `currentHeader` of the Execution.
std::optional<std::string> recordAstFiles(clang::CompilerInstance& compiler,
                                          RecordingFileSystem& files);

/// Of the AST files that have been loaded.
uint64_t loadedAstBytes(clang::CompilerInstance& compiler);

/// Whether an AST file that has been loaded was made from this file.
bool isAstInput(clang::CompilerInstance& compiler, const FileIdentity& file);

} // namespace cairn
