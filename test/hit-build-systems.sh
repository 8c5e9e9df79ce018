#!/usr/bin/env bash
# Modules and precompiled headers as CMake and Meson drive them, with no special flags.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/cmake.sh
. "$TEST_DIR/cmake.sh"

put src/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.28)
project(sample CXX)
set(CMAKE_CXX_STANDARD 20)
add_executable(headers one.cc two.cc)
target_precompile_headers(headers PRIVATE <array> size.h)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  add_library(shape area.cc)
  target_sources(shape PUBLIC FILE_SET CXX_MODULES FILES shape.cppm part.cppm)
  add_executable(modules user.cc)
  target_link_libraries(modules shape)
endif()
END
put src/meson.build "project('sample', 'cpp')" \
  "executable('headers', 'one.cc', 'two.cc', cpp_pch: 'pch/all.hh')"
put src/pch/all.hh '#include <array>' '#include "../size.h"'
put src/size.h '#pragma once' 'constexpr int size = 1;'
put src/one.cc '#include "size.h"' 'int two();' 'int main() { return size + two(); }'
put src/two.cc 'int two() { return std::array<int, size>().size(); }'
put src/part.cppm 'module;' '#include "size.h"' 'export module shape:part;' \
  'export struct Box { int w[size]; };'
put src/shape.cppm 'export module shape;' 'export import :part;' 'export int area(Box);'
put src/area.cc 'module shape;' 'int area(Box box) { return sizeof box; }'
put src/user.cc 'import shape;' 'int main() { return area({}); }'
cp -a src "$TOP/pristine"

products() {
  find build -type f \( -name '*.o' -o -name '*.pch' -o -name '*.pcm' -o -executable \) \
    ! -path '*/CompilerId*' ! -path '*/meson-private/*' -exec sha256sum {} + | sort
}

# builds MISSED: runs ninja, and wants just these compiles to miss. A clean, plain build must then
# give the same files.
builds() {
  : >"$TOP/log"
  CAIRN_LOG=$TOP/log ninja -C build -j4 >"$TOP/output" || fail "$(<"$TOP/output")"
  equal "$(jq -rs 'map(select(.outcome != "hit" and (.command | index("-MD")))
    | .reason // (.output | sub(".*/"; "") | sub("[.].*ch$"; ".pch") | sub("[.]c.*"; "")))
    | sort | join(" ")' "$TOP/log")" "$1"
  products >"$TOP/products"
  cp -a build "$TOP/kept"
  ninja -C build -t clean >/dev/null
  CAIRN_DISABLE=1 ninja -C build -j4 >/dev/null
  products | diff - "$TOP/products" || fail "the plain build differs"
  rm -r build
  mv "$TOP/kept" build
}

# Clang notes times in whole seconds, and ninja must see that the files are newer.
touch_all() {
  sleep 1
  find src -type f -exec touch {} +
}

for setup in cmake/clang++-22 cmake/g++ meson/clang++-22 meson/g++; do
  rm -rf src build
  cp -a "$TOP/pristine" src
  compiler=${setup#*/}
  if [[ $setup == cmake/* ]]; then
    pch=cmake_pch.pch
    cmake -G Ninja -S src -B build -DCMAKE_BUILD_TYPE=Debug "-DCMAKE_CXX_COMPILER=$compiler" \
      "-DCMAKE_CXX_COMPILER_LAUNCHER=$CAIRN" >/dev/null
  else
    pch=all.pch
    CXX="$CAIRN $compiler" meson setup build src >/dev/null
  fi
  everything="$pch one two"
  [[ $setup != cmake/clang* ]] || everything="area $pch one part shape two user"

  builds "$everything"
  ninja -C build -t clean >/dev/null
  builds ''
  touch_all
  if [[ $compiler == g++ ]]; then builds ''; else builds "$pch"; fi

  if [[ $setup == cmake/clang* ]]; then
    echo 'export int added();' >>src/shape.cppm
    echo 'int edited;' >>src/one.cc
    builds 'area one shape user'
    equal "$(jq -rs 'map(select(.checkpoint == "resumed")) | length >= 1' "$TOP/log")" true
  fi
  sed -i 's/size = 1/size = 20/' src/size.h
  builds "$everything"
  status=0
  build/headers || status=$?
  equal $status 40
done
