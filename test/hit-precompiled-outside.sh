#!/usr/bin/env bash
# Precompiled headers and modules of GCC, and of a clang that is not the embedded one.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

# made OUTCOME COMMAND...: for a compile whose bytes differ each time.
made() {
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log cairn "${@:2}"
  equal "$(logged '.reason // .outcome')" "$1"
}

put all.h '#ifndef ALL' '#define ALL' '#define N 1' 'inline int n() { return N; }' '#endif'
put a.cc '#include "all.h"' 'int f() { return n(); }'
use=(g++ -g -Winvalid-pch -MD -c a.cc)
cached "${use[@]}"
made miss g++ -g -x c++-header all.h
cached "${use[@]}"
cp all.h.gch "$TOP/first.gch"
rm all.h.gch
touch all.h a.cc
made hit g++ -g -x c++-header all.h
cmp all.h.gch "$TOP/first.gch"
hit "${use[@]}"
CAIRN_VERIFY=1 made hit g++ -g -x c++-header all.h

# GCC takes a stale one without a word, and warns of one that does not fit.
sed -i 's/N 1/N 2/' all.h
same "${use[@]}"
made miss g++ -g -x c++-header all.h
cached "${use[@]}"
cached "${use[@]}" -DN=2
contains "$(<"$TOP/ours/stderr")" 'all.h.gch'

# A folder of them.
rm all.h.gch
mkdir all.h.gch
made miss g++ -g -x c++-header all.h -o all.h.gch/debug
settle
cached "${use[@]}"
rm -r all.h.gch

# GCC's modules note when they were built.
put m.cc 'export module m;' 'export inline int size() { return 1; }'
put u.cc 'import m;' 'int f() { return size(); }'
put m.map 'm m.gcm'
modules=(g++ -std=c++20 -fmodules-ts -fmodule-mapper=m.map -c)
made miss "${modules[@]}" m.cc
cached "${modules[@]}" u.cc
rm m.gcm
made hit "${modules[@]}" m.cc
hit "${modules[@]}" u.cc
sed -i 's/return 1/return 2/' m.cc
made miss "${modules[@]}" m.cc
cached "${modules[@]}" u.cc

# It makes the folders of a module, but not those of an object.
put m.map 'm new/deep/m.gcm'
for outcome in miss hit; do
  rm -rf new gcm.cache
  made $outcome "${modules[@]}" m.cc
  made $outcome g++ -std=c++20 -fmodules-ts -c m.cc
  equal "$(stat -c %a new/deep{,/m.gcm} gcm.cache{,/m.gcm} | xargs)" '755 644 755 644'
  same "${modules[@]}" u.cc
done
same g++ -c a.cc -o absent/a.o

echo 'export const char* when() { return __TIME__; }' >>m.cc
made clock "${modules[@]}" m.cc

touch -d 2020-01-01 all.h
make=(clang++-14 -x c++-header all.h -o all.pch)
put flags.rsp '-include-pch all.pch'
use=(clang++-14 @flags.rsp -c a.cc)
cached "${make[@]}"
cached "${use[@]}"
rm all.pch
touch -d 2020-01-01 flags.rsp
hit "${make[@]}"
hit "${use[@]}"
touch -d 2021-01-01 all.h
rejected "${use[@]}"
miss "${make[@]}"
cached "${use[@]}"
echo >>all.h
touch -d 2021-01-01 all.h
rejected "${use[@]}"
