#include "frontend/ast_files.h"

#include "frontend/libc_watch.h"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Serialization/ASTReader.h>

namespace cairn {
namespace {

using clang::serialization::InputFileInfo;
using clang::serialization::ModuleFile;

clang::InputKind::Format formatOf(const clang::CompilerInstance& compiler) {
  return compiler.getFrontendOpts().Inputs.front().getKind().getFormat();
}

clang::ASTReader* readerOf(clang::CompilerInstance& compiler) {
  // An AST file that is itself the input comes with a reader of its own (ASTUnit).
  if (formatOf(compiler) == clang::InputKind::Precompiled)
    return static_cast<clang::ASTReader*>(compiler.getASTContext().getExternalSource());
  return compiler.getASTReader().get();
}

std::vector<ModuleFile*> loadedFiles(clang::CompilerInstance& compiler) {
  std::vector<ModuleFile*> loaded;
  if (clang::ASTReader* reader = readerOf(compiler))
    for (ModuleFile& file : reader->getModuleManager())
      loaded.push_back(&file);
  return loaded;
}

void visitInputs(clang::CompilerInstance& compiler, ModuleFile& file,
                 function_ref<void(const std::string& path, const InputFileInfo&)> visit) {
  llvm::SmallString<0> buffer;
  buffer.reserve(256);
  readerOf(compiler)->visitInputFileInfos(
      file, /*IncludeSystem=*/true, [&](const InputFileInfo& input, bool) {
        visit(clang::ASTReader::ResolveImportedPathAndAllocate(
                  buffer, input.UnresolvedImportedFilenameAsRequested, file),
              input);
      });
}

/// Whether each input still has the size and the time that `file` notes.
bool stampInputs(clang::CompilerInstance& compiler, ModuleFile& file, RecordingFileSystem& files) {
  bool isCurrent = true;
  visitInputs(compiler, file, [&](const std::string& path, const InputFileInfo& input) {
    const std::optional<FileStat> status = files.stamp(path);
    isCurrent &= status && status->size == static_cast<uint64_t>(input.StoredSize) &&
                 status->modified / 1'000'000'000 == input.StoredTime;
  });
  // An import with no signature is known by its size and time (ASTWriter::WriteControlBlock).
  for (const ModuleFile* import : file.Imports)
    if (!import->Signature && !import->StandardCXXModule)
      files.stamp(import->FileName);
  return isCurrent;
}

/// A module map can claim a header only while it has a given time: `header "a.h" { mtime 1 }`.
bool mapsMentionTimes(clang::CompilerInstance& compiler) {
  if (!readsModuleMaps(compiler))
    return false;
  const clang::SourceManager& sources = compiler.getSourceManager();
  for (unsigned index = 1; index < sources.local_sloc_entry_size(); ++index)
    if (const clang::SrcMgr::SLocEntry& entry = sources.getLocalSLocEntry(index);
        entry.isFile() && clang::SrcMgr::isModuleMap(entry.getFile().getFileCharacteristic()) &&
        entry.getFile().getContentCache().getBufferDataIfLoaded().value_or("").contains("mtime"))
      return true;
  return false;
}

bool writesTimes(const clang::CompilerInstance& compiler) {
  const clang::FrontendOptions& options = compiler.getFrontendOpts();
  return options.IncludeTimestamps &&
         (options.ProgramAction == clang::frontend::GeneratePCH || options.BuildingImplicitModule);
}

} // namespace

bool writesAst(const clang::CompilerInstance& compiler) {
  using namespace clang::frontend;
  const clang::FrontendOptions& options = compiler.getFrontendOpts();
  return !options.ModuleOutputPath.empty() ||
         llvm::is_contained({GeneratePCH, GenerateModule, GenerateModuleInterface,
                             GenerateReducedModuleInterface, GenerateHeaderUnit},
                            options.ProgramAction);
}

bool readsModuleMaps(const clang::CompilerInstance& compiler) {
  return compiler.getHeaderSearchOpts().ImplicitModuleMaps ||
         !compiler.getFrontendOpts().ModuleMapFiles.empty() ||
         formatOf(compiler) == clang::InputKind::ModuleMap;
}

void recordComparedTimes(clang::CompilerInstance& compiler, RecordingFileSystem& files) {
  const LibcWatch unwatched(nullptr);
  for (ModuleFile* file : loadedFiles(compiler))
    if (file->HasTimestamps)
      stampInputs(compiler, *file, files);
  if (mapsMentionTimes(compiler))
    files.stampAll();
}

std::optional<std::string> recordAstFiles(clang::CompilerInstance& compiler,
                                          RecordingFileSystem& files) {
  const LibcWatch unwatched(nullptr);
  const std::vector<ModuleFile*> loaded = loadedFiles(compiler);
  if (loaded.empty() && !writesAst(compiler) && !readsModuleMaps(compiler))
    return std::nullopt;

  size_t timedCount = 0;
  std::optional<std::string> currentHeader;
  for (ModuleFile* file : loaded) {
    if (!file->HasTimestamps)
      continue;
    ++timedCount;
    // A relocatable header's inputs are looked for under this compile's sysroot.
    if (stampInputs(compiler, *file, files) && file->Kind == clang::serialization::MK_PCH &&
        !file->RelocatablePCH)
      currentHeader = file->FileName;
  }
  files.measureAll();
  const bool stampsAll = writesTimes(compiler) || mapsMentionTimes(compiler);
  if (stampsAll)
    files.stampAll();
  // An AST file, or debug info under -gmodules, names the header by its size or signature.
  if (timedCount != 1 || stampsAll || writesAst(compiler) ||
      compiler.getCodeGenOpts().DebugTypeExtRefs)
    return std::nullopt;
  return currentHeader;
}

uint64_t loadedAstBytes(clang::CompilerInstance& compiler) {
  uint64_t total = 0;
  for (const ModuleFile* file : loadedFiles(compiler))
    total += file->Data.size();
  return total;
}

bool isAstInput(clang::CompilerInstance& compiler, const FileIdentity& file) {
  bool found = false;
  for (ModuleFile* loaded : loadedFiles(compiler))
    visitInputs(compiler, *loaded, [&](const std::string& path, const InputFileInfo&) {
      found |= statPath(path).value_or(FileStat()).identity == file;
    });
  return found;
}

} // namespace cairn
