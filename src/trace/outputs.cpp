#include "trace/outputs.h"

#include "trace/programs.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

constexpr mode_t usualMode = 0666;

/// A path that the compile wrote or removed.
struct Touched {
  bool exists = false;
  bool isTemporary = false; ///< The compile made the name up, so no file had it before.
  WriteMode mode = WriteMode::Replace;
  /// The permissions that the file got by being created in the usual way, or had before.
  std::optional<uint64_t> plainMode;
  FileIdentity identity;
  std::optional<FileStat> finished; ///< As its last writer left it.
};

mode_t currentUmask() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return mask;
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
    else if (event.call == Call::Finish)
      finish(event);
    else if (event.call == Call::ChangeMode && !touches(event.path))
      recorder_.spoil(BypassReason::SpecialOutput,
                      "the compiler changed the mode of " + event.path);
  }

  bool touches(StringRef path) const { return files_.contains(path); }

  Effects effects() {
    Effects effects;
    for (const auto& [path, file] : files_) {
      if (!file.exists && !file.isTemporary) {
        effects.removed.push_back(path.str());
        recorder_.missing(path, ENOENT); // Where there is nothing to remove, a hit is exact.
      }
      if (!file.exists)
        continue;
      if (file.isTemporary)
        recorder_.spoil(BypassReason::SpecialOutput, "the compiler left the temporary " + path);
      if (Expected<std::string> bytes = readBack(path, file)) {
        effects.outputs.push_back({path.str(), file.mode, std::move(*bytes)});
      } else {
        const Bypass bypass = toBypass(bytes.takeError(), BypassReason::OutputError);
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

  /// BFD, which opens its outputs as "w+", first unlinks an old file (bfd/cache.c).
  bool unlinksFirst(const Event& event) {
    return tools_[event.process] != Tool::Compiler && (event.flags & O_ACCMODE) == O_RDWR;
  }

  void write(const Event& event) {
    const bool exclusive = (event.flags & O_EXCL) != 0;
    if (event.failed())
      return exclusive && event.error == EEXIST ? void() : fail(event);
    if (!event.status.isRegular() || isKernelPath(event.path))
      return recorder_.spoil(BypassReason::SpecialOutput, event.path + " is not a regular file");

    const auto [place, isNew] = files_.try_emplace(event.path);
    Touched& file = place->second;
    if (!file.exists) {
      if (!exclusive && (event.flags & O_TRUNC) == 0)
        recorder_.spoil(BypassReason::SpecialOutput, "the compiler added to " + event.path);
      if (isNew) {
        file.isTemporary = exclusive;
        file.mode = exclusive             ? WriteMode::Replace
                    : unlinksFirst(event) ? WriteMode::ReplaceUnlessEmpty
                                          : WriteMode::InPlace;
      }
      file.plainMode = event.mode == usualMode ? std::optional(event.status.mode) : std::nullopt;
    } else if (file.identity != event.status.identity) {
      recorder_.spoil(BypassReason::OutputError, "another program replaced " + event.path);
    }
    file.exists = true;
    file.identity = event.status.identity;
    file.finished.reset();
  }

  void rename(const Event& event) {
    if (event.failed())
      return fail(event);
    Touched file = files_.lookup(event.path);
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
    file.mode = WriteMode::Replace;
  }

  void finish(const Event& event) {
    if (auto* place = files_.find(event.path); place != files_.end() && !place->second.finished)
      place->second.finished = event.status;
  }

  static Expected<std::string> readBack(StringRef path, const Touched& file) {
    CAIRN_ASSIGN(const Fd fd, openFile(path, O_RDONLY | O_NONBLOCK));
    CAIRN_ASSIGN(std::string bytes, readAll(fd.get()));
    const auto status = statFd(fd.get());
    if (!status || status != file.finished || status->identity != file.identity)
      return makeError("another program wrote " + path + " during the compile");
    if (status->mode != file.plainMode && status->mode != (S_IFREG | (usualMode & ~currentUmask())))
      return bypassError(BypassReason::SpecialOutput, path + " has unusual permissions");
    return bytes;
  }

  std::map<uint32_t, Tool> tools_;
  FactRecorder& recorder_;
  llvm::MapVector<StringRef, Touched> files_;
};

} // namespace

Effects takeEffects(std::vector<Event>& events, FactRecorder& recorder) {
  Player player(events, recorder);
  std::vector<StringRef> readFirst;
  for (const Event& event : events) {
    if (event.reads() && !player.touches(event.path))
      readFirst.push_back(event.path);
    player.play(event);
  }
  for (const StringRef path : readFirst)
    if (player.touches(path))
      recorder.spoil(BypassReason::InputChanged, path + " is both an input and an output");
  std::erase_if(events,
                [&](const Event& event) { return event.looksUp() && player.touches(event.path); });
  return player.effects();
}

} // namespace cairn
