#include "frontend/module_cache.h"

#include <clang/Serialization/InMemoryModuleCache.h>
#include <clang/Serialization/ModuleCache.h>
#include <llvm/Support/AdvisoryLock.h>

namespace cairn {
namespace {

/// It seems to have been held by a process that has just built the module.
class ReleasedLock : public llvm::AdvisoryLock {
public:
  Expected<bool> tryLock() override { return false; }
  llvm::WaitForUnlockResult waitForUnlockFor(std::chrono::seconds) override {
    return llvm::WaitForUnlockResult::Success;
  }
  std::error_code unsafeMaybeUnlock() override { return {}; }
};

class ProvidedModules : public clang::ModuleCache {
public:
  explicit ProvidedModules(std::function<void(StringRef)> provide) : provide_(std::move(provide)) {}

  std::unique_ptr<llvm::AdvisoryLock> getLock(StringRef path) override {
    provide_(path);
    return std::make_unique<ReleasedLock>();
  }

  void prepareForGetLock(StringRef) override {}
  std::time_t getModuleTimestamp(StringRef) override { return 0; }
  void updateModuleTimestamp(StringRef) override {}
  void maybePrune(StringRef, time_t, time_t) override {}
  clang::InMemoryModuleCache& getInMemoryModuleCache() override { return loaded_; }
  const clang::InMemoryModuleCache& getInMemoryModuleCache() const override { return loaded_; }

private:
  std::function<void(StringRef)> provide_;
  clang::InMemoryModuleCache loaded_;
};

} // namespace

std::shared_ptr<clang::ModuleCache> makeModuleCache(std::function<void(StringRef)> provide) {
  return std::make_shared<ProvidedModules>(std::move(provide));
}

} // namespace cairn
