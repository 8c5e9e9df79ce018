// The tiers below a whole result: what a miss can still reuse, and what it did reuse.
#pragma once

#include "job/fragments.h"

#include <string>
#include <vector>

namespace cairn {

/// A file that differs from the one that this command last read.
struct Edit {
  std::string path;
  uint64_t offset = 0; ///< Of the first byte that differs.

  static auto fields(auto& self) { return std::tie(self.path, self.offset); }
};

/// Whether a compile resumed from a parser checkpoint, or why not. The numbers are stored: add
/// new values at the end.
enum class CheckpointUse : uint8_t {
  OutsideCompiler,
  Resumed,
  NoServer,
  NoneYet,
  Evicted,
  EditedBefore,
  InputChanged,
  Unsupported,
};
constexpr CheckpointUse lastOf(CheckpointUse) { return CheckpointUse::Unsupported; }
/// As `stats` and the log spell it.
StringRef nameOf(CheckpointUse use);
StringRef describe(CheckpointUse use);

struct Reuse {
  CheckpointUse checkpoint = CheckpointUse::OutsideCompiler;
  std::string detail; ///< Where it resumed, or the file or flag that stood in the way.
  bool skippedBackend = false;
  FragmentReport fragments;
  uint64_t savedMicroseconds = 0;

  static auto fields(auto& self) {
    return std::tie(self.checkpoint, self.detail, self.skippedBackend, self.fragments,
                    self.savedMicroseconds);
  }
};

/// What the front end hands to the back end.
struct BackendInput {
  /// Of the module and the options, leaving out `checksums`.
  Digest digest;
  /// The MD5s of source files that debug info carries, in hex. The back end only copies them.
  std::vector<std::string> checksums;
  uint64_t microseconds = 0; ///< How long the back end took over it, once that is known.

  static auto fields(auto& self) {
    return std::tie(self.digest, self.checksums, self.microseconds);
  }
};

struct BackendResult {
  BackendInput input;
  std::string output;

  static auto fields(auto& self) { return std::tie(self.input, self.output); }
};

} // namespace cairn
