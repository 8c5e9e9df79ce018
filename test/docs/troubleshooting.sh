# shellcheck shell=bash
# Its reader has built something before.
prepare() { make -s CC='cairn clang-22' CXX='cairn clang++-22'; }
