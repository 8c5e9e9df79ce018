// Damage calls for repair; any other failure, such as a lack of descriptors, must not cause one.
#pragma once

#include "support/error.h"

#include <llvm/Support/raw_ostream.h>

#include <string>

namespace cairn::store {

/// A file of the store does not hold what was written to it.
class Damage : public llvm::ErrorInfo<Damage> {
public:
  static inline char ID = 0;

  explicit Damage(std::string path) : path_(std::move(path)) {}

  void log(llvm::raw_ostream& out) const override {
    out << path_ << " is damaged; run `cairn check` if this happens again";
  }
  std::error_code convertToErrorCode() const override {
    return std::make_error_code(std::errc::bad_message);
  }

private:
  std::string path_;
};

inline Error damageIn(StringRef path) { return llvm::make_error<Damage>(path.str()); }

/// False for a success and true for damage. Other failures stay failures.
inline Expected<bool> foundDamage(Error error) {
  if (!error)
    return false;
  if (!error.isA<Damage>())
    return error;
  llvm::consumeError(std::move(error));
  return true;
}

} // namespace cairn::store
