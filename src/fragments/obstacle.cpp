#include "fragments/obstacle.h"

namespace cairn::fragments {
namespace {

struct ObstacleError : llvm::ErrorInfo<ObstacleError> {
  static inline char ID;
  Obstacle obstacle;

  explicit ObstacleError(Obstacle value) : obstacle(std::move(value)) {}
  void log(llvm::raw_ostream& out) const override { out << obstacle.detail; }
  std::error_code convertToErrorCode() const override { return llvm::inconvertibleErrorCode(); }
};

} // namespace

Error obstacleError(FragmentUse reason, const Twine& detail) {
  return llvm::make_error<ObstacleError>(Obstacle{reason, detail.str()});
}

Obstacle toObstacle(Error error) {
  Obstacle obstacle;
  llvm::handleAllErrors(
      std::move(error), [&](ObstacleError& known) { obstacle = std::move(known.obstacle); },
      [&](const llvm::ErrorInfoBase& other) { obstacle.detail = other.message(); });
  return obstacle;
}

} // namespace cairn::fragments
