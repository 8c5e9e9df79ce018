#!/usr/bin/env bash
# C++20 modules: interfaces, partitions, header units and their importers.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put size.h '#pragma once' 'constexpr int size = 1;'
put part.cppm 'module;' '#include "size.h"' 'export module shape:part;' \
  'export struct Box { int w[size]; };'
put shape.cppm 'export module shape;' 'export import :part;' 'export int area(Box);' \
  'export template <class T> T grow(T x) { return x + 1; }'
put area.cc 'module shape;' 'int area(Box box) { return box.w[0]; }'
put a.cc 'import shape;' 'int f() { return grow(int(sizeof(Box))); }'
cxx=(clang++-22 -std=c++20 -g -MD -fmodule-file=shape:part=part.pcm)

# build STEP...: the part, the interface, its implementation and an importer, each with its step.
build() {
  "$1" "${cxx[@]}" -fmodule-output -c part.cppm
  "$2" "${cxx[@]}" -x c++-module -fmodule-output=shape.pcm -c shape.cppm
  "$3" "${cxx[@]}" -fmodule-file=shape=shape.pcm -c area.cc
  "$4" "${cxx[@]}" -fprebuilt-module-path=. -c a.cc
}
build cached cached cached cached
cairn check shape.o
cairn check a.o
rm ./*.o ./*.pcm
touch -d 2020-01-01 ./*
build hit hit hit hit

sed -i 's/x + 1/x + 2/' shape.cppm
build hit miss miss miss
sed -i 's/size = 1/size = 2/' size.h
build miss miss miss miss
sed -i 's/x + 2/x + 1/' shape.cppm
sed -i 's/size = 2/size = 1/' size.h
build hit hit hit hit

# A module that is earlier on the path, one that is gone, and one whose source is gone.
path=("${cxx[@]}" -fprebuilt-module-path=early -fprebuilt-module-path=. -c a.cc)
cached "${path[@]}"
put early/shape.cppm 'export module shape;' 'export struct Box {};' 'export int grow(int);'
cached "${cxx[@]}" --precompile early/shape.cppm -o early/shape.pcm
cached "${path[@]}"
rm early/shape.cppm
same "${path[@]}"
rm early/shape.pcm part.pcm
rejected "${path[@]}"

# In two steps, by hand and by the driver.
cached clang++-22 -std=c++20 -O2 --precompile part.cppm
cached clang++-22 -std=c++20 -O2 -c part.pcm
cached clang++-22 -std=c++20 -fno-modules-reduced-bmi -fmodule-output -c part.cppm
touch part.cppm size.h
hit clang++-22 -std=c++20 -fno-modules-reduced-bmi -fmodule-output -c part.cppm

put found/searched.h 'int searched();'
cached clang++-22 -std=c++20 -Ifound --precompile -x c++-system-header searched.h
put unit.cc 'import "size.h";' 'int s = size;'
unit=(clang++-22 -std=c++20 -Wno-experimental-header-units -fmodule-file=size.pcm -c unit.cc)
cached clang++-22 -std=c++20 -fmodule-header size.h
cached "${unit[@]}"
echo >>size.h
same "${unit[@]}"
equal "$(logged .outcome)" miss

put broken.cppm 'export module broken;' 'int x = ;'
rejected clang++-22 -std=c++20 -fmodule-output -c broken.cppm
equal "$(counter bypasses)" 0
