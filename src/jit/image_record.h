// What the store keeps of a plan's latest image. While the products and the facts are the same, the
// launcher starts it with no compiler at hand.
#pragma once

#include "jit/plan.h"
#include "job/schema.h"
#include "job/settings.h"
#include "runtime/host.h"

namespace cairn::jit {

/// A compiled function that an image holds.
struct BakedBody {
  std::string name;
  SourceIndex source = 0;
  Level level = Level::Tiered;
  ActionKey unit;

  bool operator==(const BakedBody&) const = default;
  static auto fields(auto& self) { return std::tie(self.name, self.source, self.level, self.unit); }
};

/// Makes a call go straight to a body.
struct Shortcut {
  uint32_t offset = 0; ///< In the image's file.
  int32_t distance = 0;

  static auto fields(auto& self) { return std::tie(self.offset, self.distance); }
};

struct ImageRecord {
  struct File {
    std::string name;
    ObjectId content;

    static auto fields(auto& self) { return std::tie(self.name, self.content); }
  };

  std::vector<File> files;         ///< The image, and then its libraries.
  std::vector<ObjectId> products;  ///< Of each source.
  std::vector<ObjectId> facts;     ///< Of each link, about all else that it read.
  ObjectId bodies;                 ///< An encoded vector of BakedBody.
  bool isWhole = false;            ///< Whether it has every function, and no stubs.
  std::vector<Shortcut> shortcuts; ///< For a run in which no source changes.

  static auto fields(auto& self) {
    return std::tie(self.files, self.products, self.facts, self.bodies, self.isWhole,
                    self.shortcuts);
  }
};

std::vector<ObjectId> referencesOf(const ImageRecord& record);

/// `jit` is the content id of the program that makes images.
ActionKey imageKey(const Plan& plan, const ObjectId& jit);

// These change the working directory meanwhile.

/// A library or another file that its links read, and that has changed since.
Expected<std::optional<std::string>> findChangedInput(Workspace& space, const Plan& plan,
                                                      const ActionKey& key,
                                                      const ImageRecord& record);
/// Nothing unless the facts of its links hold. It waits for a run that is still storing one.
std::optional<ImageRecord> findImage(Workspace& space, const Settings& settings, const Plan& plan,
                                     const ActionKey& key);

Expected<std::vector<runtime::Launch::File>> loadFiles(Store& store, const ImageRecord& record);
void takeShortcuts(std::string& image, ArrayRef<Shortcut> shortcuts);

} // namespace cairn::jit

template <>
inline constexpr llvm::StringRef cairn::schemaTag<cairn::jit::ImageRecord> = "cairn image\n";
