// An image, and the versions of the sources that programs started from it are to run.
#pragma once

#include "jit/image_record.h"
#include "jit/ledger.h"
#include "jit/version.h"

#include <llvm/ADT/StringSet.h>

namespace cairn::jit {

class Program {
public:
  /// At first its versions are those that the image was made of.
  Program(ImageRecord record, std::vector<runtime::Launch::File> files,
          std::vector<BakedBody> bodies, Versions versions);

  const ImageRecord& record() const { return record_; }
  const std::vector<runtime::Launch::File>& files() const { return files_; }
  const std::vector<BakedBody>& bodies() const { return bodies_; }
  const Versions& versions() const { return versions_; }
  Expected<const Image*> image();

  /// Null unless the image has a body for it.
  const BakedBody* findBaked(StringRef name) const;
  /// Whether its version of this source is no longer the image's.
  bool hasReplaced(SourceIndex source) const {
    return versions_[source]->content() != record_.products[source];
  }

  Expected<Findings> examine(const Versions& next);
  /// Call it only if `examine` has found nothing in the way.
  Error accept(const Versions& next, const Findings& findings);

  /// The version whose code a function is to have. Null if none ever had it.
  Expected<std::shared_ptr<Version>> findFunction(StringRef name);
  /// The first that has such a definition. Null if there is none.
  static Expected<std::shared_ptr<Version>> findDefinition(const Versions& versions, StringRef name,
                                                           Outline::Kind kind);

private:
  Expected<const Outline*> knownOutline(SourceIndex source);

  ImageRecord record_;
  std::vector<runtime::Launch::File> files_;
  std::vector<BakedBody> bodies_; ///< By name.
  Versions versions_;
  std::optional<Image> image_;
  llvm::StringMap<SourceIndex> owners_; ///< By tag.
  std::map<SourceIndex, Outline> accumulated_;
  llvm::StringSet<> added_; ///< Names for other files that it has taken, and that the image lacks.
  size_t addedVariables_ = 0;
  /// Removed functions, which old code on a stack or a pointer may still call.
  llvm::StringMap<std::shared_ptr<Version>> removed_;
};

} // namespace cairn::jit
