// The hook through which clang gets its implicit modules. See implicit_modules.h.
#pragma once

#include "support/error.h"

#include <functional>
#include <memory>

namespace clang {
class ModuleCache;
} // namespace clang

namespace cairn {

/// A module cache that takes no locks, keeps no times and prunes nothing. Where clang would build a
/// module, it calls `provide`, after which the file must be there.
std::shared_ptr<clang::ModuleCache> makeModuleCache(std::function<void(StringRef path)> provide);

} // namespace cairn
