// Runs a plan's links.
#pragma once

#include "jit/image_record.h"
#include "jit/version.h"

namespace cairn::jit {

struct LinkSetting {
  Workspace& space;
  const Plan& plan;
  std::string storeFolder;
  std::string shim; ///< libcairn-trace.so.
};

struct Linked {
  std::vector<runtime::Launch::File> files; ///< The image, and then its libraries.
  /// For each link. Nothing if they are not all known.
  std::optional<std::vector<FactList>> facts;
};

/// `objects` has one for each source, and `bodies` go into the image. The error holds the linker's
/// messages. It changes the working directory meanwhile.
Expected<Linked> linkPlan(const LinkSetting& setting, ArrayRef<std::string> objects,
                          ArrayRef<std::string> bodies, bool isWhole);

} // namespace cairn::jit
