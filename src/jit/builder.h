// Gets a program for the current versions of the sources, with as little linking as it can.
#pragma once

#include "jit/plan_linker.h"
#include "jit/program.h"
#include "jit/repertoire.h"

namespace cairn::jit {

/// What a link needs, with nothing that a running program shares.
struct Parts {
  std::vector<std::string> objects;
  std::vector<BakedBody> bodies;
  std::vector<ObjectId> products;
  bool isWhole = false;
  std::vector<Shortcut> shortcuts; ///< Found by the link.
};

class Builder {
public:
  Builder(Workshop& workshop, Repertoire& repertoire, LinkSetting setting, const ActionKey& key);

  /// The facts of `stored` must hold. The error of a failed link is its messages.
  Expected<std::shared_ptr<Program>> build(const Versions& versions,
                                           const std::optional<ImageRecord>& stored);

  std::optional<std::vector<BakedBody>> loadBodies(const ImageRecord& stored) const;
  /// The program as it was stored. Of `versions` it takes those that the image was made of.
  std::shared_ptr<Program> adopt(const ImageRecord& stored,
                                 std::vector<runtime::Launch::File> files,
                                 std::vector<BakedBody> bodies, const Versions& versions);

  /// Nothing if the stored image has these versions and all their known bodies.
  Expected<std::optional<Parts>> findUnbaked(const Versions& versions);
  /// Links an image for the next run to start with, and stores it.
  Error bake(Parts parts);
  /// Stores what waits.
  void flush();

private:
  /// With no bodies.
  Expected<Parts> gather(const Versions& versions, bool isWhole);
  Expected<std::vector<BakedBody>> bodiesFor(const Versions& versions);
  /// Leaves out the bodies that do not fit.
  Expected<Linked> link(Parts& parts);
  ImageRecord keep(const Parts& parts, const Linked& linked);

  Workshop& workshop_;
  Repertoire& repertoire_;
  LinkSetting setting_;
  ActionKey key_;
  std::vector<std::string> tags_;  ///< Of each source.
  std::shared_ptr<Program> basis_; ///< The latest that it has given out.
  /// The latest image's, with the bodies that were left out of it.
  Parts latest_;
};

} // namespace cairn::jit
