// The latest body of each function that has been called, in this run or in those before it.
#pragma once

#include "jit/image_record.h"
#include "jit/version.h"

namespace cairn::jit {

constexpr Level promotedLevel = Level::O2;

class Repertoire {
public:
  struct Choice {
    ActionKey unit;
    std::optional<std::string> object; ///< Nothing if the caller has it.
  };

  explicit Repertoire(Workshop& workshop) : workshop_(workshop) {}

  /// Takes note of an image's bodies, unless it knows of later ones.
  void learn(ArrayRef<BakedBody> bodies, ArrayRef<ObjectId> products);
  void remember(const Version& version, StringRef name, const Unit& unit);

  /// The body to run now. It is compiled unless the caller or the store has it.
  Expected<Choice> choose(Version& version, StringRef name,
                          function_ref<bool(const ActionKey&)> isAtHand);
  bool isPromoted(const Version& version, StringRef name) const;

  /// Those that are known to be right for these versions.
  std::vector<BakedBody> bodiesFor(const Versions& versions) const;

private:
  struct Known {
    BakedBody body;
    ObjectId product;

    bool isOf(const Version& version) const {
      return body.source == version.index() && product == version.content();
    }
  };

  Workshop& workshop_;
  std::map<std::string, Known, std::less<>> known_;
};

} // namespace cairn::jit
