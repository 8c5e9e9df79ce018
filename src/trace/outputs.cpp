#include "trace/outputs.h"

#include "job/outputs.h"
#include "trace/programs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

/// A path that the compile wrote or removed.
struct Touched {
  bool exists = false;
  bool isTemporary = false; ///< The compile made the name up, so no file had it before.
  bool mayBeProgram = false;
  bool lackedFolder = false; ///< The compile made it, and tried again.
  WriteMode mode = WriteMode::Replace;
  /// The permissions that the file got by being created in the usual way, or had before.
  std::optional<uint64_t> plainMode;
  FileIdentity identity;
  std::optional<FileStat> finished; ///< As its last writer left it.
};

/// What comes before the suffixes of a name that libiberty's make_temp_file gave: "/tmp/ccXXXXXX".
/// GCC's LTO makes further names by adding others.
std::optional<StringRef> temporaryStem(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path), stem = name.split('.').first;
  if (!stem.starts_with("cc") || stem.size() != 8)
    return std::nullopt;
  return path.drop_back(name.size() - stem.size());
}

class Player {
public:
  Player(ArrayRef<Event> events, FactRecorder& recorder)
      : tools_(toolsOf(events)), recorder_(recorder) {}

  void play(const Event& event) {
    if (event.writes())
      write(event);
    else if (event.call == Call::Rename)
      rename(event);
    else if (event.call == Call::Remove)
      remove(event);
    else if (event.call == Call::MakeFolder)
      makeFolder(event);
    else if (event.call == Call::Finish)
      finish(event);
    else if (event.call == Call::ChangeMode && !touches(event.path))
      recorder_.spoil(BypassReason::SpecialOutput,
                      "the compiler changed the mode of " + event.path);
  }

  bool touches(StringRef path) const { return files_.contains(path); }

  /// lld and mold hold their old output open while they remove it, so that its blocks are freed
  /// later (unlinkAsync in lld/Common/Filesystem.cpp).
  bool removesUnread(const Event& event) {
    return event.call == Call::Remove &&
           (tools_[event.process] == Tool::Lld || tools_[event.process] == Tool::Mold);
  }

  Effects effects() {
    Effects effects;
    if (lacksFolder_ != nullptr)
      fail(*lacksFolder_);
    for (const auto& [path, file] : files_) {
      if (!file.exists && !file.isTemporary) {
        effects.removed.push_back(path.str());
        recorder_.missing(path, ENOENT); // Where there is nothing to remove, a hit is exact.
      }
      if (!file.exists)
        continue;
      if (file.isTemporary)
        recorder_.spoil(BypassReason::SpecialOutput, "the compiler left the temporary " + path);
      if (Expected<OutputFile> output = readBack(path, file)) {
        effects.outputs.push_back(std::move(*output));
      } else {
        const Bypass bypass = toBypass(output.takeError(), BypassReason::OutputError);
        recorder_.spoil(bypass.reason, bypass.detail);
      }
    }
    return effects;
  }

private:
  void fail(const Event& event) {
    recorder_.spoil(BypassReason::OutputError,
                    llvm::toString(systemError("cannot write " + event.path, event.error)));
  }

  bool hasTemporaryStem(StringRef path) const {
    return llvm::is_contained(temporaryStems_, temporaryStem(path));
  }

  /// BFD, which opens its outputs as "w+", first unlinks an old file (bfd/cache.c).
  bool unlinksFirst(const Event& event) {
    return tools_[event.process] != Tool::Compiler && (event.flags & O_ACCMODE) == O_RDWR;
  }

  /// GCC makes the folders above a module when it cannot create the file (create_dirs in
  /// cp/module.cc).
  void makeFolder(const Event& event) {
    if (lacksFolder_ == nullptr || !lacksFolder_->path.starts_with((event.path + "/").str()))
      recorder_.spoil(BypassReason::SpecialOutput, "the compiler made the folder " + event.path);
  }

  void write(const Event& event) {
    const bool exclusive = (event.flags & O_EXCL) != 0;
    if (event.error == ENOENT && lacksFolder_ == nullptr) {
      lacksFolder_ = &event;
      return;
    }
    if (event.failed())
      return exclusive && event.error == EEXIST ? void() : fail(event);
    if (!event.status.isRegular() || isKernelPath(event.path))
      return recorder_.spoil(BypassReason::SpecialOutput, event.path + " is not a regular file");

    const auto [place, isNew] = files_.try_emplace(event.path);
    Touched& file = place->second;
    if (lacksFolder_ != nullptr && lacksFolder_->path == event.path) {
      file.lackedFolder = true;
      lacksFolder_ = nullptr;
    }
    if (!file.exists) {
      const bool isMadeUp = exclusive || hasTemporaryStem(event.path);
      if (!isMadeUp && (event.flags & O_TRUNC) == 0)
        recorder_.spoil(BypassReason::SpecialOutput, "the compiler added to " + event.path);
      if (isNew) {
        file.isTemporary = isMadeUp;
        file.mode = exclusive             ? WriteMode::Replace
                    : unlinksFirst(event) ? WriteMode::ReplaceUnlessEmpty
                                          : WriteMode::InPlace;
      }
      file.mayBeProgram = isLinker(tools_[event.process]) && (event.flags & O_ACCMODE) == O_RDWR;
      if (file.mayBeProgram && event.status.mode != modeOfNewFile(event.mode))
        recorder_.spoil(BypassReason::SpecialOutput, event.path + " had unusual permissions");
      file.plainMode =
          event.mode == dataPermissions ? std::optional(event.status.mode) : std::nullopt;
      if (const auto stem = exclusive ? temporaryStem(event.path) : std::nullopt)
        temporaryStems_.push_back(*stem);
    } else if (file.identity != event.status.identity) {
      recorder_.spoil(BypassReason::OutputError, "another program replaced " + event.path);
    }
    file.exists = true;
    file.identity = event.status.identity;
    file.finished.reset();
  }

  void rename(const Event& event) {
    Touched file = files_.lookup(event.path);
    // mold puts any old output in the place of its temporary, and overwrites all of it.
    if (!file.exists && tools_[event.process] == Tool::Mold && files_.lookup(event.other).exists) {
      files_[event.other].identity = event.status.identity;
      files_[event.path] = {};
      return;
    }
    if (event.failed())
      return fail(event);
    if (!file.exists)
      return recorder_.spoil(BypassReason::SpecialOutput, "the compiler moved " + event.path);
    files_[event.path].exists = false;
    file.isTemporary = files_.lookup(event.other).isTemporary;
    file.mode = WriteMode::Replace;
    file.finished = event.status;
    files_[event.other] = file;
  }

  void remove(const Event& event) {
    if (event.failed() && event.error != ENOENT)
      return fail(event);
    Touched& file = files_[event.path];
    file.exists = false;
    file.isTemporary |= hasTemporaryStem(event.path);
    file.mode = WriteMode::Replace;
  }

  void finish(const Event& event) {
    if (auto* place = files_.find(event.path); place != files_.end() && !place->second.finished)
      place->second.finished = event.status;
  }

  static Expected<OutputFile> readBack(StringRef path, const Touched& file) {
    CAIRN_ASSIGN(const Fd fd, openFile(path, O_RDONLY | O_NONBLOCK));
    CAIRN_ASSIGN(std::string bytes, readAll(fd.get()));
    const auto status = statFd(fd.get());
    if (!status || status != file.finished || status->identity != file.identity)
      return makeError("another program wrote " + path + " during the compile");
    const bool isData =
        status->mode == file.plainMode || status->mode == modeOfNewFile(dataPermissions);
    const bool isProgram = file.mayBeProgram && status->mode == modeOfNewFile(programPermissions);
    if (isData == isProgram)
      return bypassError(BypassReason::SpecialOutput, path + " has unusual permissions");
    if (file.lackedFolder && (isProgram || file.mode != WriteMode::Replace))
      return bypassError(BypassReason::SpecialOutput, "the compiler made the folder of " + path);
    const WriteMode asData = file.lackedFolder ? WriteMode::ReplaceMakingFolders : file.mode;
    const WriteMode asProgram = file.mode == WriteMode::ReplaceUnlessEmpty
                                    ? WriteMode::ReplaceProgramUnlessEmpty
                                    : WriteMode::ReplaceProgram;
    return OutputFile{path.str(), isProgram ? asProgram : asData, std::move(bytes)};
  }

  std::map<uint32_t, Tool> tools_;
  FactRecorder& recorder_;
  llvm::MapVector<StringRef, Touched> files_;
  std::vector<StringRef> temporaryStems_;
  const Event* lacksFolder_ = nullptr; ///< A write that has failed, and has not been repeated yet.
};

} // namespace

Effects takeEffects(std::vector<Event>& events, FactRecorder& recorder) {
  Player player(events, recorder);
  std::vector<StringRef> readFirst;
  for (const Event& event : events) {
    if (event.reads() && !player.touches(event.path))
      readFirst.push_back(event.path);
    else if (player.removesUnread(event) && !readFirst.empty() && readFirst.back() == event.path)
      readFirst.pop_back();
    player.play(event);
  }
  for (const StringRef path : readFirst)
    if (player.touches(path))
      recorder.spoil(BypassReason::InputChanged, path + " is both an input and an output");
  Effects effects = player.effects();
  std::erase_if(events,
                [&](const Event& event) { return event.looksUp() && player.touches(event.path); });
  return effects;
}

} // namespace cairn
