#include "frontend/include_recorder.h"

#include "frontend/clang_internals.h"

#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

namespace cairn {

using clang::OptionalFileEntryRef;
using clang::SourceLocation;
using clang::SrcMgr::CharacteristicKind;
using Use = IncludeTree::Use;

class IncludeRecorder::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(IncludeRecorder& owner, clang::Preprocessor& preprocessor)
      : owner_(owner), preprocessor_(preprocessor) {}

  void InclusionDirective(SourceLocation, const clang::Token&, StringRef spelling, bool,
                          clang::CharSourceRange, OptionalFileEntryRef file, StringRef, StringRef,
                          const clang::Module*, bool, CharacteristicKind kind) override {
    add(Use::Skipped, spelling, file, clang::SrcMgr::isSystem(kind));
  }

  void LexedFileChanged(clang::FileID id, LexedFileChangeReason reason, CharacteristicKind kind,
                        clang::FileID previous, SourceLocation) override {
    const bool isEntry = reason == LexedFileChangeReason::EnterFile;
    const OptionalFileEntryRef file =
        preprocessor_.getSourceManager().getFileEntryRefForID(isEntry ? id : previous);
    if (!file)
      return;
    if (!isEntry) {
      --depth_;
      return;
    }
    if (owner_.events_.empty())
      add(Use::Entered, file->getName(), file, /*isSystem=*/false);
    owner_.events_.back().node.use = Use::Entered;
    ++depth_;
    // A module may supply the text of a file that it embeds.
    const RecordingFileSystem::Node* node = owner_.files_.findNode(file->getUniqueID());
    if (consume(*file) == 1 && !clang::SrcMgr::isSystem(kind) && node != nullptr && node->buffer)
      owner_.projectFiles_.push_back(node);
  }

  void HasInclude(SourceLocation, StringRef spelling, bool, OptionalFileEntryRef file,
                  CharacteristicKind kind) override {
    add(Use::Probed, spelling, file, clang::SrcMgr::isSystem(kind));
  }

  void HasEmbed(SourceLocation, StringRef spelling, bool, OptionalFileEntryRef file) override {
    add(Use::Probed, spelling, file, /*isSystem=*/false);
    if (file && owner_.files_.openFileForRead(file->getName())) // The answer tells if it is empty.
      consume(*file);
  }

  void EmbedDirective(SourceLocation, StringRef spelling, bool, OptionalFileEntryRef file,
                      const clang::LexEmbedParametersResult&) override {
    add(Use::Embedded, spelling, file, /*isSystem=*/false);
    if (file)
      consume(*file);
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& definition,
                    clang::SourceRange, const clang::MacroArgs*) override {
    const clang::MacroInfo* macro = definition.getMacroInfo();
    if (macro != nullptr && macro->isBuiltinMacro() &&
        !preprocessor_.getPreprocessorOpts().SourceDateEpoch)
      recordTime(name.getIdentifierInfo()->getName());
  }

private:
  void add(Use use, StringRef spelling, OptionalFileEntryRef file, bool isSystem) {
    owner_.events_.push_back(
        {{depth_, use, spelling.str(), std::nullopt, isSystem}, file ? file->getName().str() : ""});
  }

  uint32_t consume(clang::FileEntryRef file) {
    return ++owner_.timesConsumed_[owner_.files_.findNode(file.getUniqueID())];
  }

  void recordTime(StringRef macro) {
    const LibcWatch unwatched(nullptr);
    FactRecorder& facts = owner_.files_.otherFacts();
    if (macro == "__TIME__") {
      if (hasDate_) // Clang took the time along with the date, maybe for an earlier client.
        owner_.host_.finish(Bypass{BypassReason::Clock, macro.str()});
      facts.spoil(BypassReason::Clock, macro);
    } else if (macro == "__DATE__" && !std::exchange(hasDate_, true)) {
      facts.observed(FactKind::Date);
      owner_.surroundings_.excuseClock();
    } else if (const clang::PreprocessorLexer* lexer = preprocessor_.getCurrentFileLexer();
               macro == "__TIMESTAMP__" && lexer != nullptr && lexer->getFileEntry()) {
      // Clang is about to print the time that it noted on opening the file, maybe for an earlier
      // client.
      const clang::FileEntryRef file = *lexer->getFileEntry();
      facts.observed(FactKind::Timestamp, file.getName());
      setModificationTime(file, statPath(file.getName()).value_or(FileStat()).modified);
    }
  }

  IncludeRecorder& owner_;
  clang::Preprocessor& preprocessor_;
  uint32_t depth_ = 0;
  bool hasDate_ = false;
};

void IncludeRecorder::attach(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this, preprocessor));
  // It compares modification times, and has no callback of its own.
  for (const StringRef space : {"GCC", "clang"})
    replacePragma(preprocessor, space, "dependency",
                  [this] { host_.finish(Bypass{BypassReason::Clock, "#pragma GCC dependency"}); });
}

std::vector<StringRef> IncludeRecorder::projectTexts() const {
  std::vector<StringRef> texts;
  texts.reserve(projectFiles_.size());
  for (const RecordingFileSystem::Node* node : projectFiles_)
    texts.push_back(node->buffer->text());
  return texts;
}

void IncludeRecorder::report(IncludeTree& tree) const {
  for (const auto& [node, path] : events_)
    tree.nodes.emplace_back(node).input = tree.findInput(path);
}

std::vector<std::string> IncludeRecorder::searchedNames() const {
  std::vector<std::string> names;
  for (const Event& event : ArrayRef(events_).drop_front(events_.empty() ? 0 : 1))
    names.push_back(event.node.spelling);
  llvm::sort(names);
  names.erase(llvm::unique(names), names.end());
  return names;
}

} // namespace cairn
