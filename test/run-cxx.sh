#!/usr/bin/env bash
# C++ programs behave as their native builds.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

cp "$TEST_DIR"/programs/objects* .
as_native objects_main.cc objects_other.cc
as_native objects_other.cc objects_main.cc -- through exit
as_native -O2 objects_main.cc objects_other.cc

# Coroutines are split into functions only after the front end.
put coroutine.cc <<'EOF'
#include <coroutine>
#include <cstdio>
struct Numbers {
  struct promise_type {
    int value;
    Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int next) { value = next; return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<promise_type> handle;
};
Numbers squares() { for (int root = 1; root < 4; ++root) co_yield root * root; }
int main() {
  auto handle = squares().handle;
  for (handle(); !handle.done(); handle()) std::printf("%d\n", handle.promise().value);
  handle.destroy();
}
EOF
as_native -std=c++20 coroutine.cc
