#include "frontend/rooms.h"

#include "frontend/ast_files.h"
#include "frontend/clang_internals.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/LexDiagnostic.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace cairn {
namespace {

/// When clang closes the gaps in a module's locations, it treats two other kinds of number as if
/// they were locations: an expansion's length, and a diagnostic pragma's offset in its file. Those
/// that are below the end of the first room come out right, so in a module interface that is this
/// far.
constexpr size_t moduleSpan = size_t{16} << 20;

/// The most locations that a file or an expansion has, but for what fills a room.
size_t longestEntry(const clang::SourceManager& sources) {
  size_t longest = 0, end = sources.getNextLocalOffset();
  for (unsigned index = sources.local_sloc_entry_size() - 1; index > 0; --index) {
    const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
    if (!entry.isFile() || !clang::SrcMgr::isModuleMap(entry.getFile().getFileCharacteristic()))
      longest = std::max(longest, end - entry.getOffset());
    end = entry.getOffset();
  }
  return longest;
}

} // namespace

const Room* Rooms::reserve(clang::CompilerInstance& compiler, clang::FileID file,
                           RecordingFileSystem::Node& node) {
  clang::SourceManager& sources = compiler.getSourceManager();
  const bool isModule = writesAst(compiler);
  const size_t span = std::max(node.buffer->capacity(), isModule && empty() ? moduleSpan : 0);
  if (!reserveLocations(sources, file, span,
                        isModule ? Filler::UnusedModuleMap : Filler::Expansion))
    return nullptr;
  compiler_ = &compiler;
  rooms_.push_back({file, &node, sources.getLocForStartOfFile(file).getRawEncoding(), span});
  return &rooms_.back();
}

const Room* Rooms::find(clang::FileID file) const {
  const auto room = std::ranges::find(rooms_, file, &Room::file);
  return room == rooms_.end() ? nullptr : &*room;
}

uint64_t Rooms::plainLocation(uint64_t raw) const {
  constexpr uint64_t macroBit = uint64_t{1} << 31;
  // Those of precompiled headers and modules are counted from the other end.
  if (empty() || (raw & ~macroBit) > compiler_->getSourceManager().getNextLocalOffset())
    return raw;
  uint64_t reserved = 0;
  for (const auto& [file, node, start, span] : rooms_)
    if ((raw & ~macroBit) > start + span)
      reserved += span - node->buffer->text().size() + 1;
  return raw - reserved;
}

std::optional<StringRef> Rooms::findLeak() const {
  if (empty())
    return std::nullopt;
  if (unusedMacroCount(compiler_->getPreprocessor()) > 1)
    return "-Wunused-macros";
  if (writesAst(*compiler_) && longestEntry(compiler_->getSourceManager()) >= rooms_.front().span)
    return "a very long file in a module interface";
  return std::nullopt;
}

std::optional<StringRef> findObstacleToRooms(clang::CompilerInstance& compiler) {
  const clang::CodeGenOptions& options = compiler.getCodeGenOpts();
  if (compiler.getLangOpts().OpenMP != 0)
    return "-fopenmp";
  if (options.getEmbedBitcode() != clang::CodeGenOptions::Embed_Off || options.FatLTO)
    return "embedded bitcode";
  if (options.EmbedSource || options.getDebugSrcHash() != clang::CodeGenOptions::DSH_MD5)
    return "sources or their SHA sums in debug info";
  const clang::FrontendOptions& frontend = compiler.getFrontendOpts();
  if (frontend.Inputs.front().isPreprocessed() ||
      frontend.Inputs.front().getKind().getFormat() == clang::InputKind::Precompiled)
    return "a preprocessed or precompiled source";
  if (!llvm::is_contained({clang::frontend::EmitObj, clang::frontend::EmitAssembly,
                           clang::frontend::EmitBC, clang::frontend::EmitLLVM},
                          frontend.ProgramAction))
    return "it only precompiles";
  if (writesAst(compiler) &&
      (readsModuleMaps(compiler) || compiler.getPreprocessorOpts().DetailedRecord ||
       !compiler.getHeaderSearchOpts().ModulesPruneNonAffectingModuleMaps))
    return "a module interface with module maps";
  if (!compiler.getDiagnostics().isIgnored(clang::diag::pp_macro_not_used, {}))
    return "-Wunused-macros";
  if (compiler.getDiagnosticOpts().VerifyDiagnostics)
    return "-verify";
  if (compiler.getDiagnosticOpts().getFormat() == clang::DiagnosticOptions::SARIF)
    return "SARIF diagnostics";
  return std::nullopt;
}

} // namespace cairn
