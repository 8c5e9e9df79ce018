// What a job knows of function reuse. To it a fragment is only bytes under a key; src/fragments
// gives them their meaning.
#pragma once

#include "support/digest.h"

#include <string>
#include <vector>

namespace cairn {

/// A digest of the sources that cut modules and assemble objects, which the build computes. Those
/// objects are cairn's own work, so it is in their keys and in those of their fragments.
StringRef functionModeRevision();

/// Of a unit and of the back end's options. The job adds the compiler's identity.
using FragmentKey = Id<struct FragmentTag>;

/// Whether an object was assembled from fragments, or why it was compiled whole. The numbers are
/// stored: add new values at the end.
enum class FragmentUse : uint8_t {
  NotAsked,
  Assembled,
  OutsideCompiler,
  Unoptimized,
  NotAnObject,
  OtherTarget,
  Instrumentation,
  Profile,
  BackendFlag,
  DebugFormat,
  Assembly,
  Construct,
  Diagnostic,
};
constexpr FragmentUse lastOf(FragmentUse) { return FragmentUse::Diagnostic; }
/// As `stats` and the log spell it.
StringRef nameOf(FragmentUse use);
StringRef describe(FragmentUse use);

/// Why the store had no fragment for a function. The numbers are stored.
enum class RecompileCause : uint8_t { New, Edited, Callee, Constant, Declaration, Absent };
constexpr RecompileCause lastOf(RecompileCause) { return RecompileCause::Absent; }
StringRef describe(RecompileCause cause);

struct Recompiled {
  std::string function;
  RecompileCause cause = RecompileCause::New;
  std::string culprit; ///< The callee or the constant.

  static auto fields(auto& self) { return std::tie(self.function, self.cause, self.culprit); }
};

struct FragmentReport {
  FragmentUse use = FragmentUse::NotAsked;
  std::string detail; ///< What stood in the way.
  uint64_t reused = 0;
  uint64_t compiled = 0;
  /// The first few of those compiled. None if this command has not been cut before.
  std::vector<Recompiled> recompiled;

  static auto fields(auto& self) {
    return std::tie(self.use, self.detail, self.reused, self.compiled, self.recompiled);
  }
};

struct KeyedBytes {
  FragmentKey key;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.key, self.bytes); }
};

/// The fragments of one object, in its order.
struct FragmentList {
  struct Item {
    std::string function;
    FragmentKey key;
    uint64_t codeBytes = 0;

    static auto fields(auto& self) { return std::tie(self.function, self.key, self.codeBytes); }
  };
  std::vector<Item> items;

  static auto fields(auto& self) { return std::tie(self.items); }
};

/// What a compile leaves for the store.
struct FragmentYield {
  std::vector<KeyedBytes> fresh;
  std::optional<FragmentList> list;

  static auto fields(auto& self) { return std::tie(self.fresh, self.list); }
};

/// What the process that compiles needs from the one that has the store and the build's jobserver.
class FragmentHost {
public:
  virtual ~FragmentHost() = default;

  virtual std::vector<std::optional<std::string>> findFragments(ArrayRef<FragmentKey> keys) = 0;
  /// Asks for one more core, which is granted if one is idle and the jobserver agrees.
  virtual bool claimCore() = 0;
  virtual void releaseCores() = 0;
};

} // namespace cairn
