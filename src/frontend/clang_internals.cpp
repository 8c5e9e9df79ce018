// Compiled with -fno-access-control.
#include "frontend/clang_internals.h"

#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/Pragma.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ValueSymbolTable.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/MD5.h>

namespace clang::CodeGen {

/// Its header is not installed.
class CGDebugInfo {
public:
  llvm::DIFile* getOrCreateFile(SourceLocation location);
};

} // namespace clang::CodeGen

namespace cairn {
namespace {

class PragmaAction : public clang::PragmaHandler {
public:
  PragmaAction(StringRef name, std::function<void()> action)
      : PragmaHandler(name), action_(std::move(action)) {}

  void HandlePragma(clang::Preprocessor&, clang::PragmaIntroducer, clang::Token&) override {
    action_();
  }

private:
  std::function<void()> action_;
};

std::vector<clang::Lexer*> fileLexers(clang::Preprocessor& preprocessor) {
  std::vector<clang::Lexer*> lexers;
  lexers.reserve(preprocessor.IncludeMacroStack.size() + 1);
  for (const auto& level : preprocessor.IncludeMacroStack)
    lexers.push_back(level.TheLexer.get());
  lexers.push_back(preprocessor.CurLexer.get());
  llvm::erase_if(
      lexers, [](const clang::Lexer* lexer) { return lexer == nullptr || lexer->Is_PragmaLexer; });
  return lexers;
}

/// The nodes that hold the checksum of `file`. The main file has up to three, which spell its name
/// in different ways.
llvm::SmallPtrSet<llvm::DIFile*, 4>
debugFilesOf(clang::SourceManager& sources, clang::CodeGenerator& generator, clang::FileID file) {
  llvm::SmallPtrSet<llvm::DIFile*, 4> nodes;
  clang::CodeGen::CGDebugInfo* info = generator.getCGDebugInfo();
  if (info == nullptr)
    return nodes;
  nodes.insert(info->getOrCreateFile(sources.getLocForStartOfFile(file)));
  if (file == sources.getMainFileID()) {
    nodes.insert(info->getOrCreateFile({}));
    for (const llvm::MDNode* unit :
         generator.GetModule()->getNamedMetadata("llvm.dbg.cu")->operands())
      nodes.insert(llvm::cast<llvm::DICompileUnit>(unit)->getFile());
  }
  return nodes;
}

/// In place, since clang and other nodes point to it; and filed anew, so that asking for a node
/// with the new checksum finds this one.
void setChecksum(llvm::DIFile& node, StringRef text) {
  if (!node.Checksum)
    return;
  llvm::MDString* checksum = llvm::MDString::get(
      node.getContext(), llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest());
  constexpr unsigned checksumOperand = 2;
  node.eraseFromStore();
  node.Checksum->Value = checksum;
  node.setOperand(checksumOperand, checksum);
  node.uniquify();
}

void resize(clang::SourceManager& sources, clang::FileID file, size_t size) {
  const clang::SrcMgr::SLocEntry& entry = sources.getSLocEntry(file);
  const clang::SrcMgr::ContentCache& content = entry.getFile().getContentCache();
  content.Buffer->BufferEnd = content.Buffer->BufferStart + size;
  content.SourceLineCache = {};
  const_cast<clang::FileEntry&>(content.ContentsEntry->getFileEntry()).Size =
      static_cast<off_t>(size);

  // A file ends where the next entry starts, and that is the reserved one.
  const clang::SourceLocation::UIntTy end = entry.getOffset() + size + 1;
  sources.LocalSLocEntryTable[file.ID + 1].Offset = end;
  sources.LocalLocOffsetTable[file.ID + 1] = end;
  sources.LastFileIDLookup = {};
  sources.LastLookupStartOffset = sources.LastLookupEndOffset = 0;
  sources.LastLineNoFileIDQuery = {};
  sources.MacroArgsCacheMap.clear();
}

} // namespace

std::vector<OpenFile> openFiles(clang::Preprocessor& preprocessor) {
  std::vector<OpenFile> files;
  for (clang::Lexer* lexer : fileLexers(preprocessor))
    files.push_back({lexer->getFileID(), lexer->getCurrentBufferOffset()});
  return files;
}

void replacePragma(clang::Preprocessor& preprocessor, StringRef space, StringRef name,
                   std::function<void()> action) {
  preprocessor.PragmaHandlers->FindHandler(space)->getIfNamespace()->Handlers[name] =
      std::make_unique<PragmaAction>(name, std::move(action));
}

size_t firstTokenOffset(clang::Preprocessor& preprocessor) {
  const clang::SourceLocation location = preprocessor.FirstPPTokenLoc;
  return location.isValid() ? preprocessor.getSourceManager().getFileOffset(location) + 1 : 0;
}

void watchTokens(clang::Preprocessor& preprocessor,
                 std::function<void(const clang::Token&)> watcher) {
  preprocessor.OnToken = [earlier = std::move(preprocessor.OnToken),
                          watcher = std::move(watcher)](const clang::Token& token) mutable {
    if (earlier)
      earlier(token);
    watcher(token);
  };
}

size_t unusedMacroCount(clang::Preprocessor& preprocessor) {
  return preprocessor.WarnUnusedMacroLocs.size();
}

std::vector<uint64_t> nameCounters(const llvm::Module& module) {
  std::vector<uint64_t> counters{module.getValueSymbolTable().LastUnique};
  for (const llvm::Function& function : module)
    if (const llvm::ValueSymbolTable* names = function.getValueSymbolTable())
      counters.push_back(names->LastUnique);
  return counters;
}

void enlargeTypeTables(clang::ASTContext& context) {
  constexpr unsigned functionTypes = 65536;
  context.FunctionProtoTypes.reserve(functionTypes);
  context.SubstTemplateTypeParmTypes.reserve(functionTypes / 2);
  context.TemplateTypeParmTypes.reserve(functionTypes / 2);
  context.LValueReferenceTypes.reserve(functionTypes / 4);
  context.PointerTypes.reserve(functionTypes / 4);
  context.RValueReferenceTypes.reserve(functionTypes / 8);
  context.TemplateSpecializationTypes.reserve(functionTypes / 8);
  context.DependentNameTypes.reserve(functionTypes / 8);
  context.TypedefTypes.reserve(functionTypes / 8);
  context.QualifiedTemplateNames.reserve(functionTypes / 16);
  context.PackExpansionTypes.reserve(functionTypes / 32);
}

llvm::TargetMachine& machineOf(llvm::PassBuilder& passes) { return *passes.TM; }

std::vector<StringRef> sourceLocationStrings(const clang::ASTContext& context) {
  const auto strings = context.StringLiteralCache.keys();
  return {strings.begin(), strings.end()};
}

void setModificationTime(clang::FileEntryRef file, FileTime time) {
  const_cast<clang::FileEntry&>(file.getFileEntry()).ModTime = time / 1'000'000'000;
}

bool reserveLocations(clang::SourceManager& sources, clang::FileID file, size_t capacity,
                      Filler filler) {
  if (static_cast<size_t>(file.ID) + 1 != sources.LocalSLocEntryTable.size())
    return false;
  const clang::SourceLocation start = sources.getLocForStartOfFile(file);
  sources.createExpansionLoc(start, start, start, capacity - sources.getFileIDSize(file));
  if (filler == Filler::UnusedModuleMap) {
    clang::SrcMgr::FileInfo map = sources.getSLocEntry(file).getFile();
    map.ContentAndKind.setInt(clang::SrcMgr::C_User_ModuleMap);
    clang::SrcMgr::SLocEntry& entry = sources.LocalSLocEntryTable.back();
    entry = clang::SrcMgr::SLocEntry::get(entry.getOffset(), map);
  }
  return true;
}

void swapText(clang::Preprocessor& preprocessor, clang::CodeGenerator& generator,
              clang::FileID file, function_ref<size_t()> replaceText) {
  clang::SourceManager& sources = preprocessor.getSourceManager();
  const auto debugFiles = debugFilesOf(sources, generator, file);
  const size_t size = replaceText();
  resize(sources, file, size);
  for (clang::Lexer* lexer : fileLexers(preprocessor))
    if (lexer->getFileID() == file)
      lexer->BufferEnd = lexer->BufferStart + size;
  for (llvm::DIFile* node : debugFiles)
    setChecksum(*node, sources.getBufferData(file));
}

} // namespace cairn
