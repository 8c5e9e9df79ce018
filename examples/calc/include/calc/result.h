// A value, or the reason why there is none.
#pragma once

#include <utility>

namespace calc {

struct Failure {
  const char* reason;
};

template <class T> class Result {
public:
  Result(T value) : value_(std::move(value)) {}
  Result(Failure failure) : failure_(failure) {}

  explicit operator bool() const { return failure_.reason == nullptr; }
  const T& operator*() const { return value_; }
  Failure failure() const { return failure_; }

  template <class Function> auto then(Function next) const -> decltype(next(**this)) {
    if (!*this) {
      return failure_;
    }
    return next(value_);
  }

private:
  Failure failure_{};
  T value_{};
};

} // namespace calc
