# shellcheck shell=bash
# For a test that needs CMake 3.28 or later, to source after lib.sh. It makes `cmake` the one that
# scripts/test installs, or the one on PATH, and skips the test if that is too old.
CMAKE=${TEST_DIR%/*}/build/tools/bin/cmake
[[ -x $CMAKE ]] || CMAKE=$(type -P cmake) || skip "there is no cmake"
cmake() { "$CMAKE" "$@"; }

printf '%s\n' 3.28 "$(cmake --version | sed -n 's/^cmake version //p')" | sort --check=quiet -V ||
  skip "$CMAKE is older than 3.28; scripts/test installs a newer one"
