# shellcheck shell=bash
# Installs the build under $PREFIX, and makes that cairn the test's, on PATH too. Source it last.
ROOT=${TEST_DIR%/*}
BUILD=${CAIRN%/bin/*}
PREFIX=$TOP/prefix

cmake --install "$BUILD" --prefix "$PREFIX" >/dev/null
CAIRN=$PREFIX/bin/cairn
PATH=$PREFIX/bin:$PATH

# For commands that build cairn itself, and so concern only the build that the scripts make.
is_release_build() { [[ $BUILD == "$ROOT/build" ]]; }
