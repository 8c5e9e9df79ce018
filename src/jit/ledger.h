// Decides whether an image, or a program that runs from it, can take new versions of its sources.
#pragma once

#include "jit/image.h"
#include "jit/outline.h"

namespace cairn::jit {

struct Findings {
  /// Why the image cannot take them.
  std::optional<std::string> obstacle;
  /// One that has changed, so that a running program cannot, although a new one could.
  std::optional<Trait> hazard;
  // What only a link can judge.
  std::vector<std::string> newImports;
  std::vector<std::string> newDefinitions;
  std::vector<std::string> lostDefinitions;
  /// Statics and inline functions that a file no longer has.
  std::vector<std::string> lostCopies;
  size_t newVariables = 0;
  /// Whether a link might fail now, or take fewer members of an archive.
  bool hasLostNames = false;

  bool needsLink() const {
    return obstacle || !newImports.empty() || !newDefinitions.empty() || hasLostNames;
  }
  /// The obstacle or the hazard, whichever says more.
  std::optional<std::string> reasonToRestart() const;
};

/// `before` has all that the program knows of the source, even what is no longer in it.
void compare(const Outline& before, const Outline& after, StringRef source, const Image& image,
             Findings& findings);

/// Adds to `known` what is new in `after`.
void accumulate(Outline& known, const Outline& after);

/// Why a program that runs from `running` cannot come to match `trial`, a link of the new versions.
std::optional<std::string> judgeTrial(const Findings& findings, const Image& running,
                                      const Image& trial);

} // namespace cairn::jit
