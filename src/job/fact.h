// A fact is one thing that a compile learnt about the world: this path has these contents, that
// path is absent. A result is served only while all of its facts hold.
#pragma once

#include "job/bypass.h"
#include "store/object.h"
#include "support/file.h"

#include <map>

namespace cairn {

/// The numbers are stored: add new kinds at the end.
enum class FactKind : uint8_t {
  // What is at a path, after symbolic links. A path has at most one of these four.
  Absent,
  Folder,
  File,    ///< A regular file that was not read.
  Content, ///< A regular file; the value is its content id.

  Listing,   ///< The names in a folder.
  RealPath,  ///< What a path resolves to.
  Timestamp, ///< A file's modification time in seconds, as local time.
  Program,   ///< Which file PATH yields for a name.
  Cpu,       ///< The processor, for `-march=native`.
  Date,      ///< Today's local date.
  Display,   ///< The terminal and the variables that shape diagnostics.
  Variable,  ///< One that the compiler read although it is not among a command's variables.
  Size,      ///< Of a file that was not read. Precompiled headers and modules compare it.
  Stamp,     ///< A file's size and its modification time in seconds, which they may compare too.
  Origin,    ///< What a precompiled header was made from. See header_origin.h.
  Streams,   ///< How stdout and stderr are connected. See display.h.
};
constexpr FactKind lastOf(FactKind) { return FactKind::Streams; }
constexpr bool isPathState(FactKind kind) { return kind <= FactKind::Content; }
StringRef nameOf(FactKind kind);
/// What to say after the subject of a fact that no longer holds.
StringRef describeChange(FactKind kind);

struct Fact {
  FactKind kind = FactKind::Absent;
  /// A path as the compiler spelled it, relative to the job's directory or absolute; for Program
  /// and Variable a name; for Display whose it is; for Cpu, Date and Streams empty.
  std::string subject;
  Digest value; ///< Zero for Absent, Folder and File.
  /// For Folder, File and Content. What counts is only which facts share one: `#pragma once` and
  /// the search path treat two names of one file differently from two copies.
  FileIdentity identity;

  bool operator==(const Fact&) const = default;
  static auto fields(auto& self) {
    return std::tie(self.kind, self.subject, self.value, self.identity);
  }
};

/// The present value of a fact that is neither a path's state nor an Origin. Zero if the subject is
/// missing.
Digest observe(FactKind kind, StringRef subject);
/// The value of a Size or a Stamp.
Digest measure(FactKind kind, const FileStat& status);

/// Whether an equal `stat` at any time after `seenAt` proves that a file or folder is unchanged.
bool isTrustworthy(const FileStat& status, FileTime seenAt, FileSystemKind system);

/// Whether a part of `path` is in `realPath` in other letter case. Clang warns of that, so such a
/// file needs a RealPath fact.
bool differsInCase(StringRef path, StringRef realPath);
/// The same for a symbolic link. For any other file it is false, at the cost of one system call.
bool isLinkInOtherCase(const Twine& path);

/// Gathers a compile's facts, and notices when they contradict each other.
class FactRecorder {
public:
  /// A look-up of `path` failed with this errno.
  void missing(StringRef path, int number);
  /// `path` was found, and its contents were not read.
  void present(StringRef path, const FileStat& status);
  void read(StringRef path, const FileStat& status, const ObjectId& content);
  /// Records whatever is at `path` now, and says whether there is something.
  bool lookUp(StringRef path);
  /// Observes and adds a fact that is not a path's state.
  void observed(FactKind kind, StringRef subject = "");
  void add(Fact fact);
  /// Drops what is known of the state of `path`.
  void forget(StringRef path);

  /// Marks the result as one that must not be stored. The first reason stays.
  void spoil(BypassReason reason, const Twine& detail);
  const std::optional<Bypass>& spoiled() const { return spoiled_; }

  std::vector<Fact> facts() const;

private:
  /// A path's state is filed under Absent, whichever of the four it is.
  std::map<std::pair<std::string, FactKind>, Fact> facts_;
  std::optional<Bypass> spoiled_;
};

} // namespace cairn
