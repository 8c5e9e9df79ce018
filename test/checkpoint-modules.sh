#!/usr/bin/env bash
# Files that use a precompiled header or modules resume, and so do module interfaces.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

edits=0
# edit FILE: adds a function, of a new length each time.
edit() {
  edits=$((edits + 1))
  echo "inline int edit$edits() { return $(seq -s + $edits); }" >>"$1"
}

put all.h '#pragma once' '#include <array>' '#define TWICE(x) ((x) + (x))' \
  'inline void fence() { asm(""); }'
put own.h '#pragma once' 'struct Own { std::array<int, 2> both; };'
put bare.cc 'int f() { fence(); return TWICE(1); }'
put a.cc '#include "all.h"' '#include "own.h"' 'int f(Own own) { fence(); return own.both[1]; }'
cached clang++-22 -O1 -x c++-header all.h -o all.pch
for flags in '-g' '-flto=thin' '-Xclang -include -Xclang all.h'; do
  for source in bare.cc a.cc; do
    read -ra use <<<"clang++-22 -O1 $flags -include-pch all.pch -MD -c $source"
    restarts none_yet "${use[@]}"
    edit $source
    resumes "${use[@]}"
  done
done
edit own.h
restarts input_changed "${use[@]}"
edit own.h
resumes "${use[@]}"
# A checkpoint is past the place where clang checks the header.
edit a.cc
touch -d 2020-01-01 all.h
rejected "${use[@]}"
miss clang++-22 -O1 -x c++-header all.h -o all.pch
restarts none_yet "${use[@]}"

# A module holds the numbers of its source locations.
put m.cppm 'module;' '#include "all.h"' '#include "own.h"' 'export module m;' \
  '#pragma clang diagnostic ignored "-Wshadow"' '#line 100' \
  'export template <class T> T twice(T x) { fence(); return TWICE(x); }' 'export using ::Own;'
put n.cppm 'export module n;' 'export import m;' 'export inline int four() { return twice(2); }'
put user.cc 'import m;' 'import n;' 'int f(Own own) { return twice(own.both[0]) + four(); }'
for flags in '-g' '-O2 -flto=thin' '-Xclang -fmodules-embed-all-files'; do
  read -ra cxx <<<"clang++-22 -std=c++20 $flags -fprebuilt-module-path=. -MD -c"
  for source in m.cppm n.cppm user.cc; do
    [[ $source == *.cppm ]] && output=(-fmodule-output) || output=()
    restarts none_yet "${cxx[@]}" "${output[@]}" $source
    edit $source
    resumes "${cxx[@]}" "${output[@]}" $source
    sed -i '$d' $source
    echo "// $flags" >>$source
    resumes "${cxx[@]}" "${output[@]}" $source
  done
done
edit own.h
restarts input_changed "${cxx[@]}" -fmodule-output m.cppm
edit own.h
resumes "${cxx[@]}" -fmodule-output m.cppm
miss "${cxx[@]}" -fmodule-output n.cppm
restarts input_changed "${cxx[@]}" user.cc

# Clang takes a long macro's length, and a late pragma's offset, for locations.
put long.h "#define MANY $(seq -s , 30000)" '#pragma clang diagnostic ignored "-Wshadow"'
put long.cppm 'module;' '#include "long.h"' 'export module many;' 'export int all[]{MANY};'
restarts none_yet "${cxx[@]}" -fmodule-output long.cppm
edit long.cppm
resumes "${cxx[@]}" -fmodule-output long.cppm
{ head -c 17M /dev/zero | tr '\0' ' ' && cat long.h; } >longer.h
sed -i s/long.h/longer.h/ long.cppm
restarts unsupported "${cxx[@]}" -fmodule-output long.cppm

put inc/module.modulemap 'module low { header "low.h" }'
put inc/low.h 'inline int low() { return 1; }'
put c.cc '#include "low.h"' 'int f() { return low(); }'
implicit=(clang++-22 -g -fmodules "-fmodules-cache-path=$TOP/module-cache" -Iinc -MD -c c.cc)
restarts none_yet "${implicit[@]}"
edit c.cc
resumes "${implicit[@]}"
edit c.cc
touch inc/low.h
resumes "${implicit[@]}"
hit "${implicit[@]}"
edit inc/low.h
restarts input_changed "${implicit[@]}"

explicit=(clang++-22 -fmodules -fno-implicit-modules -fmodule-map-file=inc/module.modulemap -Iinc)
miss "${explicit[@]}" -fmodule-name=low -Xclang -emit-module -x c++ -c inc/module.modulemap -o low.pcm
restarts none_yet "${explicit[@]}" -fmodule-file=low.pcm -c c.cc
edit c.cc
resumes "${explicit[@]}" -fmodule-file=low.pcm -c c.cc
