#include "frontend/checkpointer.h"

#include "frontend/ast_files.h"
#include "frontend/clang_internals.h"
#include "frontend/placement.h"

#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>

#include <unistd.h>

namespace cairn {
namespace {

using clang::FileID;

/// A further checkpoint costs a fork and the page faults after it, a few milliseconds. Parsing this
/// much text costs more.
constexpr uint64_t worthAnother = 100'000;

/// Through the end of the line that `position` is in, and of those spliced to it. npos if the lexer
/// may have met the end of the text.
size_t consumedAt(StringRef text, size_t position) {
  const size_t start = text.starts_with("\xEF\xBB\xBF") ? 3 : 0;
  if (position <= start)
    return start;
  const auto isSpliced = [&](size_t newline) {
    const StringRef line = text.take_front(newline).rtrim(" \t\v\f\r");
    return line.ends_with("\\") || line.ends_with("?\?/");
  };
  size_t newline = text.find('\n', position - 1);
  while (newline != StringRef::npos && isSpliced(newline))
    newline = text.find('\n', newline + 1);
  return newline == StringRef::npos ? StringRef::npos : newline + 1;
}

bool endsItsLine(StringRef text, size_t position) {
  const StringRef rest = text.drop_front(position).split('\n').first.trim();
  return rest.empty() || (rest.starts_with("//") && !rest.ends_with("\\"));
}

} // namespace

class Checkpointer::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(Checkpointer& owner, clang::Preprocessor& preprocessor)
      : owner_(owner), preprocessor_(preprocessor) {}

  void LexedFileChanged(FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind kind, FileID,
                        clang::SourceLocation) override {
    if (reason == LexedFileChangeReason::EnterFile)
      owner_.enterFile(file, clang::SrcMgr::isSystem(kind));
    // The main file is entered before the built-in macros and forced includes, and returned to.
    if (reason == LexedFileChangeReason::ExitFile ||
        file != preprocessor_.getSourceManager().getMainFileID())
      betweenLines();
  }
  void FileSkipped(const clang::FileEntryRef&, const clang::Token&,
                   clang::SrcMgr::CharacteristicKind) override {
    betweenLines();
  }
  void InclusionDirective(clang::SourceLocation, const clang::Token&, StringRef, bool,
                          clang::CharSourceRange, clang::OptionalFileEntryRef, StringRef, StringRef,
                          const clang::Module*, bool isImported,
                          clang::SrcMgr::CharacteristicKind) override {
    if (isImported)
      betweenLines();
  }
  void SourceRangeSkipped(clang::SourceRange, clang::SourceLocation) override {
    if (owner_.targets_.empty())
      return;
    // At the end of the text the skip may have been cut short, which is reported only later.
    const OpenFile open = openFiles(preprocessor_).back();
    if (open.position < preprocessor_.getSourceManager().getBufferData(open.id).size())
      betweenLines();
  }

  void afterToken(const clang::Token& token) {
    if (owner_.targets_.empty() || !token.isOneOf(clang::tok::semi, clang::tok::r_brace))
      return;
    const clang::SourceManager& sources = preprocessor_.getSourceManager();
    const auto [file, offset] = sources.getDecomposedLoc(token.getLocation());
    if (!isTargeted(file) || !endsItsLine(sources.getBufferData(file), offset + 1))
      return;
    if (const OpenFile open = openFiles(preprocessor_).back();
        open.id == file && open.position == offset + 1)
      owner_.reachSafePoint(file, open.position);
  }

private:
  bool isTargeted(FileID file) const {
    return llvm::any_of(owner_.targets_, [&](const Target& target) { return target.file == file; });
  }

  void betweenLines() {
    const clang::PreprocessorLexer* lexer = preprocessor_.getCurrentLexer();
    if (lexer != nullptr && isTargeted(lexer->getFileID()))
      owner_.reachSafePoint(lexer->getFileID(), openFiles(preprocessor_).back().position);
  }

  Checkpointer& owner_;
  clang::Preprocessor& preprocessor_;
};

void Checkpointer::prepare(clang::CompilerInstance& compiler) {
  if (!request_.usesCheckpoints)
    return;
  if (const auto obstacle = findObstacleToRooms(compiler)) {
    reuse_ = {CheckpointUse::Unsupported, obstacle->str()};
    return;
  }
  compiler_ = &compiler;
  files_.makeRoom(true);
}

void Checkpointer::attach(clang::CompilerInstance& compiler, clang::CodeGenAction& action) {
  if (compiler_ == nullptr)
    return;
  action_ = &action;
  enterFile(compiler.getSourceManager().getMainFileID(), /*isSystem=*/false);
  files_.makeRoom(hasHeaderEdits());
}

void Checkpointer::watch() {
  if (compiler_ == nullptr)
    return;
  clang::Preprocessor& preprocessor = compiler_->getPreprocessor();
  auto callbacks = std::make_unique<Callbacks>(*this, preprocessor);
  watchTokens(preprocessor, [watcher = callbacks.get()](const clang::Token& token) {
    watcher->afterToken(token);
  });
  preprocessor.addPPCallbacks(std::move(callbacks));
}

void Checkpointer::checkReservedLocations() const {
  if (const std::optional<StringRef> cause = rooms_.findLeak())
    host_.finish(NeedsPlainLocations{cause->str()});
}

Reuse Checkpointer::reuse() const {
  if (compiler_ != nullptr && !hasParked_ && !compiler_->getDiagnostics().hasErrorOccurred())
    return {CheckpointUse::Unsupported,
            hadPlace_ ? "it writes a file or reads the clock too early" : "it includes nothing"};
  return reuse_;
}

bool Checkpointer::hasHeaderEdits() const {
  const StringRef main = compiler_->getFrontendOpts().Inputs.front().getFile();
  return llvm::any_of(request_.edits, [&](const Edit& edit) { return edit.path != main; });
}

void Checkpointer::enterFile(FileID file, bool isSystem) {
  const clang::OptionalFileEntryRef entry =
      compiler_->getSourceManager().getFileEntryRefForID(file);
  RecordingFileSystem::Node* node = entry ? files_.findNode(entry->getUniqueID()) : nullptr;
  if (node == nullptr)
    return;
  const bool isEdited = llvm::is_contained(
      llvm::map_range(request_.edits, std::mem_fn(&Edit::path)), entry->getName());
  if ((isSystem && !isEdited) || !node->buffer || !node->buffer->isRoomy() ||
      includes_.timesConsumed(*node) > 1)
    return;
  if (const Room* room = rooms_.reserve(*compiler_, file, *node))
    planTargets(*room);
}

void Checkpointer::planTargets(const Room& room) {
  const clang::SourceManager& sources = compiler_->getSourceManager();
  const bool isMain = room.file == sources.getMainFileID();
  std::optional<size_t> edit;
  for (const auto& [path, offset] : request_.edits)
    if (path == sources.getFileEntryRefForID(room.file)->getName())
      edit = offset;
  // While somebody works on a header, a checkpoint past it would be stale by the next build.
  if (!edit && (!isMain || (reuse_.checkpoint == CheckpointUse::Resumed && hasHeaderEdits())))
    return;

  // The next edit of a header may be anywhere in it, so it gets one at its very start as well.
  const StringRef text = room.node->buffer->text();
  const size_t endOfIncludes = findEndOfIncludes(text, compiler_->getLangOpts(), edit);
  // With a precompiled header, little text stands for much work, and a second one would not come.
  const clang::PreprocessorOptions& options = compiler_->getPreprocessorOpts();
  if (!isMain ||
      (options.ImplicitPCHInclude.empty() ? !options.Includes.empty() : endOfIncludes == 0))
    targets_.push_back({room.file, 0});
  if (endOfIncludes != 0)
    targets_.push_back({room.file, endOfIncludes});
  // The parser loads a module only when it has the token after the import's `;`.
  if (text.take_front(endOfIncludes).ends_with(";"))
    targets_.push_back({room.file, endOfIncludes + 1});
  if (const size_t late = findEndOfLastInclude(text.take_front(edit.value_or(text.size())));
      late > endOfIncludes)
    targets_.push_back({room.file, late});
  // Edits land anywhere in a file, so one among its functions pays only in a long one.
  const auto end = edit ? findEndOfDefinitionBefore(text, *edit) : std::nullopt;
  if (end && (*end > endOfIncludes + worthAnother || (targets_.empty() && !hasParked_)))
    targets_.push_back({room.file, *end + 1});
}

void Checkpointer::reachSafePoint(FileID file, size_t offset) {
  const auto isReached = [&](const Target& target) {
    return target.file == file && target.offset <= offset;
  };
  if (std::erase_if(targets_, isReached) == 0)
    return;
  hadPlace_ = true;
  if (!canPark())
    return;
  // A file's locations are all handed out when it is entered, read or not.
  const clang::SourceManager& sources = compiler_->getSourceManager();
  uint64_t parsed = plainLocation(sources.getNextLocalOffset()) + loadedAstBytes(*compiler_);
  for (const OpenFile& open : openFiles(compiler_->getPreprocessor()))
    parsed -= sources.getBufferData(open.id).size() - open.position;
  if ((!hasParked_ && (offset != 0 || file == sources.getMainFileID())) ||
      parsed >= parsedAtLastCheckpoint_ + worthAnother)
    park(file, offset, parsed);
}

bool Checkpointer::canPark() const {
  // Clang moves to another thread when its stack runs low.
  return !compiler_->getDiagnostics().hasErrorOccurred() && !files_.otherFacts().spoiled() &&
         surroundings_.sideOutputCount() == 0 && ::gettid() == ::getpid();
}

void Checkpointer::park(FileID file, size_t offset, uint64_t parsed) {
  const LibcWatch unwatched(nullptr);
  const clang::SourceManager& sources = compiler_->getSourceManager();
  const CheckpointPlace place{sources.getFileEntryRefForID(file)->getName().str(),
                              file == sources.getMainFileID(),
                              sources.getBufferData(file).take_front(offset).count('\n'), parsed};
  hasParked_ = true;
  parsedAtLastCheckpoint_ = parsed;
  // Freeing the syntax tree would copy every page that is now shared.
  compiler_->getCodeGenOpts().ClearASTBeforeBackend = false;
  recordComparedTimes(*compiler_, files_);
  surroundings_.freezeStreams();
  const uint64_t microseconds = reuse_.savedMicroseconds + microsecondsSince(startedAt_);
  if (std::optional<CompileRequest> request = host_.park(place))
    resume(std::move(*request), place, microseconds);
}

void Checkpointer::resume(CompileRequest request, const CheckpointPlace& place,
                          uint64_t savedMicroseconds) {
  startedAt_ = currentFileTime();
  request_ = std::move(request);
  surroundings_.enter(request_);
  const auto changes = files_.refresh();
  if (const auto* refusal = std::get_if<Refusal>(&changes))
    host_.refuse(*refusal);
  if (const std::vector<ImplicitModule> modules = modules_.modules(); !modules.empty())
    if (const std::optional<std::string> change = host_.findChange(modules))
      host_.refuse({CheckpointUse::InputChanged, *change});
  for (const auto& changed : std::get<0>(changes))
    swapIn(changed);
  updateTimes();
  surroundings_.captureStreams();
  host_.accept();

  reuse_ = {.checkpoint = CheckpointUse::Resumed,
            .detail = place.file + ", after line " + std::to_string(place.line),
            .savedMicroseconds = savedMicroseconds};
  files_.makeRoom(hasHeaderEdits());
  targets_.clear();
  for (const OpenFile& open : openFiles(compiler_->getPreprocessor()))
    if (const Room* room = rooms_.find(open.id))
      planTargets(*room);
}

/// A module that is yet to be loaded may compare them.
void Checkpointer::updateTimes() {
  if (!compiler_->getLangOpts().Modules)
    return;
  llvm::SmallVector<clang::OptionalFileEntryRef> entries;
  compiler_->getFileManager().GetUniqueIDMapping(entries);
  for (const clang::OptionalFileEntryRef& entry : entries)
    if (const auto* node = entry ? files_.findNode(entry->getUniqueID()) : nullptr)
      setModificationTime(*entry, node->status.modified);
}

void Checkpointer::swapIn(const RecordingFileSystem::ChangedFile& changed) {
  clang::Preprocessor& preprocessor = compiler_->getPreprocessor();
  SourceBuffer& buffer = *changed.node->buffer;
  for (const auto& [file, position] : openFiles(preprocessor)) {
    const Room* room = rooms_.find(file);
    if (room == nullptr || room->node != changed.node ||
        includes_.timesConsumed(*changed.node) != 1)
      continue;
    const bool isMain = file == compiler_->getSourceManager().getMainFileID();
    const size_t reach = std::max(position, isMain ? firstTokenOffset(preprocessor) : 0);
    const size_t consumed = consumedAt(buffer.text(), reach);
    if (consumed == StringRef::npos || consumed != consumedAt(changed.text, reach) ||
        !StringRef(changed.text).starts_with(buffer.text().take_front(consumed)) ||
        clang::SrcMgr::ContentCache::getInvalidBOM(changed.text) != nullptr)
      host_.refuse({CheckpointUse::EditedBefore, changed.path});
    if (isAstInput(*compiler_, changed.node->status.identity))
      host_.refuse({CheckpointUse::InputChanged, changed.path});
    if (changed.text.size() > buffer.capacity())
      host_.refuse({CheckpointUse::InputChanged, changed.path + " outgrew its room"});
    return swapText(preprocessor, *action_->getCodeGenerator(), file, [&] {
      buffer.replace(changed.text);
      return changed.text.size();
    });
  }
  host_.refuse({CheckpointUse::InputChanged, changed.path});
}

} // namespace cairn
