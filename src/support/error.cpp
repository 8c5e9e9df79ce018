#include "support/error.h"

namespace cairn {

Error makeError(const Twine& message) {
  return llvm::createStringError(llvm::inconvertibleErrorCode(), message);
}

Error systemError(const Twine& action, int number) {
  const std::error_code code(number, std::generic_category());
  return llvm::createStringError(code, action + ": " + code.message());
}

} // namespace cairn
