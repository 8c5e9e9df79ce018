#include "job/fact_checker.h"

#include "job/header_origin.h"
#include "support/serial.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

using Entry = FactList::Entry;
using Group = FactList::Group;

/// Zero stands for no stamp.
struct Stamps {
  uint64_t files = 0;
  uint64_t folder = 0;

  bool operator==(const Stamps&) const = default;
  static auto fields(auto& self) { return std::tie(self.files, self.folder); }
};

/// With fewer look-ups than this, opening their folder costs more than it saves.
constexpr size_t worthOpening = 3;
/// Build folders change all the time. Their stamps are not worth a write to the store for fewer
/// absences than this.
constexpr size_t worthRestamping = 32;

/// A group with fewer facts is checked in about the time that it takes to read a hint.
constexpr size_t worthSharing = 8;

bool isAboutAName(const Entry& entry) {
  return entry.kind == FactKind::Absent || entry.kind == FactKind::RealPath;
}

bool isObserved(const Group& group, const Entry& entry) {
  const Digest now = observe(entry.kind, (group.folder + entry.name).str());
  return entry.value.empty() ? now == Digest{} : now.raw() == entry.value;
}

} // namespace

/// One check of one list.
class FactChecker::Pass {
public:
  std::vector<Change> changes;
  bool hasBetterStamps = false;

  Pass(FactChecker& checker, size_t limit) : checker_(checker), limit_(limit) {}

  /// Updates `stamps` to what holds now.
  void run(const FactList& facts, llvm::MutableArrayRef<Stamps> stamps) {
    for (auto [group, stamp] : llvm::zip_equal(facts.groups(), stamps)) {
      enter(group);
      const std::optional<HintKey> common = stamp == Stamps() ? commonKeyOf(group) : std::nullopt;
      if (common)
        borrow(*common, stamp);
      const Stamps before = stamp;
      checkNames(group, stamp.folder);
      checkFiles(group, stamp.files);
      if (common && stamp != before && changes.empty())
        checker_.pending_.hints.push_back({*common, encode(stamp)});
      checkObservations(group);
      if (changes.size() >= limit_)
        return;
    }
    if (changes.empty() && filesMoved_)
      checkAliases(facts);
  }

private:
  /// Many commands, and every checkout, have the very same facts about a system folder.
  static std::optional<HintKey> commonKeyOf(const Group& group) {
    if (group.entries.size() < worthSharing || !group.folder.starts_with("/"))
      return std::nullopt;
    return HintKey{Hasher("group stamps").add(group.bytes()).finish()};
  }

  void borrow(const HintKey& key, Stamps& stamp) {
    if (const auto hint = checker_.store_.hint(key)) {
      stamp = orNothing(decode<Stamps>(*hint)).value_or(stamp);
      filesMoved_ = hasBetterStamps = true; // The stamps say nothing of this list's aliases.
    }
  }

  void enter(const Group& group) {
    groupSum_ = checksum(group.bytes());
    folder_.reset();
    const size_t lookUps =
        llvm::count_if(group.entries, [](const Entry& e) { return e.hasIdentity(); });
    if (lookUps >= worthOpening && !group.folder.empty())
      folder_ = orNothing(openFile(group.folder, O_PATH | O_DIRECTORY)).value_or(Fd());
  }

  std::optional<FileStat> statEntry(const Group& group, const Entry& entry) const {
    return folder_ && !entry.name.empty() ? statPath(entry.name, folder_.get())
                                          : statPath(group.folder + entry.name);
  }

  void report(const Group& group, const Entry& entry) {
    if (changes.size() < limit_)
      changes.push_back({entry.kind, (group.folder + entry.name).str()});
  }

  void reportReplaced(const Group& group, const Entry& entry) {
    report(group, {.kind = entry.kind == FactKind::Folder ? FactKind::Folder : FactKind::File,
                   .name = entry.name});
  }

  /// Checks the facts that depend only on which names the folder holds, and on where it really is.
  void checkNames(const Group& group, uint64_t& stamp) {
    const auto names = llvm::make_filter_range(group.entries, isAboutAName);
    const auto isRealPath = [](const Entry& entry) { return entry.kind == FactKind::RealPath; };
    const size_t count = llvm::range_size(names);
    const bool hasRealPaths = llvm::any_of(names, isRealPath);
    std::optional<FileStat> folder;
    uint64_t now = 0;
    if (count > 1) {
      folder = folder_ ? statFd(folder_.get()) : statPath(group.folder + ".");
      if (!folder && !hasRealPaths && meansAbsent(errno))
        return;
      if (folder)
        now = groupSum_ + checksum(folder->raw()) +
              (hasRealPaths ? checksum(realPath(group.folder + ".").value_or("")) : 0);
      if (folder && now == stamp)
        return;
    }

    bool stampable = folder.has_value();
    for (const Entry& entry : names) {
      const std::optional<FileStat> link = statLink(group.folder + entry.name);
      const bool isMissing = !link && meansAbsent(errno);
      // A link can lead elsewhere, or come to life, with no change to its folder.
      stampable &= isMissing || (link && !S_ISLNK(link->mode));
      if (isRealPath(entry) ? !isObserved(group, entry)
                            : !isMissing && (statEntry(group, entry) || !meansAbsent(errno)))
        report(group, entry);
    }
    stampable = stampable && isTrustworthy(*folder, startedAt_, fileSystemOf(group.folder + "."));
    stamp = stampable ? now : 0;
    hasBetterStamps |= stampable && (hasRealPaths || count >= worthRestamping);
  }

  void checkFiles(const Group& group, uint64_t& stamp) {
    statuses_.clear();
    for (const Entry& entry : group.entries) {
      if (!entry.hasIdentity())
        continue;
      FileStat status = statEntry(group, entry).value_or(FileStat());
      if (entry.kind == FactKind::Folder ? !status.isFolder() : !status.isRegular())
        reportReplaced(group, entry);
      if (entry.kind != FactKind::Content)
        status = {.identity = status.identity};
      statuses_.push_back(status);
      identities_.push_back(status.identity);
    }
    const uint64_t now = groupSum_ + checksum({reinterpret_cast<const char*>(statuses_.data()),
                                               statuses_.size() * sizeof(FileStat)});
    if (statuses_.empty())
      stamp = 0; // Another list's must not outlive the check of its aliases.
    if (statuses_.empty() || now == stamp)
      return;

    filesMoved_ = true;
    bool stampable = true;
    const FileStat* status = statuses_.data();
    for (const Entry& entry : group.entries) {
      if (entry.kind == FactKind::Content && status->isRegular() && changes.size() < limit_)
        stampable &= checkContent(group, entry, *status);
      status += entry.hasIdentity() ? 1 : 0;
    }
    stamp = stampable ? now : 0;
    hasBetterStamps |= stampable;
  }

  /// Returns whether `status` can stand for the contents from now on.
  bool checkContent(const Group& group, const Entry& entry, const FileStat& status) {
    const auto digest = orNothing(checker_.digests_.of(group.folder + entry.name, status));
    if (digest && digest->content.digest.raw() == entry.value)
      return checkCase(group, entry) && digest->trusted && digest->status == status;
    report(group, entry);
    if (digest)
      checker_.suspects_[changes.back().subject] = digest->content;
    return false;
  }

  /// A file that has no RealPath fact was not reached under a name in other letter case.
  bool checkCase(const Group& group, const Entry& entry) {
    const auto isItsRealPath = [&](const Entry& other) {
      return other.kind == FactKind::RealPath && other.name == entry.name;
    };
    if (!isLinkInOtherCase(group.folder + entry.name) || llvm::any_of(group.entries, isItsRealPath))
      return true;
    report(group, {.kind = FactKind::RealPath, .name = entry.name});
    return false;
  }

  bool hasOrigin(const Group& group, const Entry& entry) {
    const auto status = statEntry(group, entry);
    const auto file =
        status ? orNothing(checker_.digests_.of(group.folder + entry.name, *status)) : std::nullopt;
    const auto origin = file ? findOrigin(checker_.store_, file->content) : std::nullopt;
    return origin && origin->raw() == entry.value;
  }

  void checkObservations(const Group& group) {
    for (const Entry& entry : group.entries)
      if (!isPathState(entry.kind) && !isAboutAName(entry) && changes.size() < limit_ &&
          !(entry.kind == FactKind::Origin ? hasOrigin(group, entry) : isObserved(group, entry)))
        report(group, entry);
  }

  void checkAliases(const FactList& facts) {
    const std::vector<uint32_t> aliases = numberAliases(identities_);
    auto alias = aliases.begin();
    for (const Group& group : facts.groups()) {
      for (const Entry& entry : group.entries) {
        if (entry.hasIdentity() && entry.alias != *alias++)
          return reportReplaced(group, entry);
      }
    }
  }

  FactChecker& checker_;
  size_t limit_;
  FileTime startedAt_ = currentFileTime();
  Fd folder_;                            ///< The current group's, if worth opening.
  std::vector<FileStat> statuses_;       ///< Of the current group's files and folders.
  std::vector<FileIdentity> identities_; ///< Of all so far.
  uint64_t groupSum_ = 0; ///< Stamps include it, so lists that share them need not be equal.
  bool filesMoved_ = false;
};

std::vector<Change> FactChecker::findChanges(const FactList& facts, const ActionKey& owner,
                                             size_t limit) {
  for (const auto& [path, content] : suspects_)
    if (const Entry* entry = facts.stateOf(path); limit == 1 && entry != nullptr &&
                                                  entry->kind == FactKind::Content &&
                                                  entry->value != content.digest.raw())
      return {{FactKind::Content, path}};

  const HintKey key{Hasher("stamps").add(owner).finish()};
  std::vector<Stamps> stamps;
  if (const auto hint = store_.hint(key))
    stamps = orNothing(decode<std::vector<Stamps>>(*hint)).value_or(stamps);
  stamps.resize(facts.groups().size());

  Pass pass(*this, limit);
  pass.run(facts, stamps);
  if (pass.changes.empty() && pass.hasBetterStamps)
    pending_.hints.push_back({key, encode(stamps)});
  return std::move(pass.changes);
}

} // namespace cairn
