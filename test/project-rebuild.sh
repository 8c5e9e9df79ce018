#!/usr/bin/env bash
# A whole CMake project, with a module, a precompiled header, a generator, a static and a shared
# library and 20 programs: a clean rebuild is all hits, and every file is the plain build's.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/cmake.sh
. "$TEST_DIR/cmake.sh"

put src/CMakeLists.txt <<'END'
cmake_minimum_required(VERSION 3.28)
project(whole CXX)
set(CMAKE_CXX_STANDARD 20)

add_executable(tabulate tabulate.cc)
add_custom_command(OUTPUT table.h DEPENDS tabulate table.txt
  COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} exec --input ${PROJECT_SOURCE_DIR}/table.txt
          --output table.h -- $<TARGET_FILE:tabulate> ${PROJECT_SOURCE_DIR}/table.txt table.h)
add_library(table SHARED table.cc table.h)
target_include_directories(table PRIVATE ${PROJECT_BINARY_DIR})

add_library(shapes STATIC area.cc)
target_sources(shapes PUBLIC FILE_SET CXX_MODULES FILES shapes.cppm)

foreach(number RANGE 1 20)
  add_executable(test${number} test${number}.cc)
  target_link_libraries(test${number} shapes table)
  if(number EQUAL 1)
    target_precompile_headers(test1 PRIVATE common.h)
  else()
    target_precompile_headers(test${number} REUSE_FROM test1)
  endif()
endforeach()
END
put src/tabulate.cc '#include <cstdio>' 'int main(int, char** argv) {' '  int value = 0;' \
  '  std::fscanf(std::fopen(argv[1], "r"), "%d", &value);' \
  '  std::fprintf(std::fopen(argv[2], "w"), "constexpr int first = %d;\n", value);' '}'
put src/table.txt 100
put src/table.cc '#include "table.h"' 'int entry() { return first; }'
put src/shapes.cppm 'export module shapes;' 'export constexpr int sides = 4;' 'export int area(int);'
put src/area.cc 'module shapes;' 'int area(int side) { return side * side; }'
put src/common.h '#include <cstdio>' 'int entry();'
for number in {1..20}; do
  put "src/test$number.cc" 'import shapes;' \
    "int main() { std::printf(\"%d\", entry() + area($number) + sides); }"
done
cmake -S src -B build -GNinja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_COMPILER=clang++-22 \
  -DCMAKE_AR="$(type -P llvm-ar-22)" -DCMAKE_CXX_COMPILER_LAUNCHER="$CAIRN" \
  -DCMAKE_CXX_LINKER_LAUNCHER="$CAIRN" >/dev/null

build() {
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log ninja -C build -j2 >"$TOP/ninja" || fail "$(<"$TOP/ninja")"
}
rebuild() {
  ninja -C build -t clean >/dev/null
  build
}
# outputs FILTER: of the last build's jobs that the jq filter selects.
outputs() { logged "select($1) | .output | sub(\".*/\"; \"\")" | sort | xargs; }
list() { (cd build && find . -type f ! -name '.ninja_*' -exec sha256sum {} + -printf '%p %m\n' | sort); }
# Wants what the last build left to be what a plain one leaves.
is_plain() {
  list >"$TOP/ours"
  CAIRN_DISABLE=1 rebuild
  list | diff - "$TOP/ours" >&2 || fail 'differs from the plain build'
}

build
equal "$(outputs '.outcome != "miss"')" ''
rebuild
equal "$(outputs '.outcome != "hit"')" ''
# 24 objects and a header, 21 programs and a library, and the generator.
equal "$(wc -l <"$TOP/log")" 48
equal "$(build/test7)" 153
is_plain

# Clang notes times in whole seconds, in the precompiled header only.
sleep 1
find src -type f -exec touch {} +
build
equal "$(outputs '.outcome != "hit"')" cmake_pch.hxx.pch
is_plain

sed -i 's/sides = 4/sides = 5/' src/shapes.cppm
put src/table.txt 200
build
for output in shapes.cppm.o test7.cc.o table.h libtable.so test7; do
  contains " $(outputs '.outcome == "miss"') " " $output "
done
equal "$(build/test7)" 254

sha256sum build/test? build/libtable.so >"$TOP/programs"
CAIRN_TICKETS=1 rebuild
equal "$(outputs '.outcome == "bypass"')" ''
grep -q 'cairn ticket' build/libshapes.a
sha256sum --quiet --check "$TOP/programs"
