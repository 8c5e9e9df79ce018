#!/usr/bin/env bash
# Another checkout gets clang's very bytes, with its own paths in them, or it misses.
# shellcheck source=test/checkouts.sh
. "$(dirname "$0")/checkouts.sh"

both include/a.h '#include <stddef.h>' 'template <class F> struct Holder { F f; };' \
  'inline int unused(int ignored) { return 1; }'
both src/a.cc '#include "a.h"' 'struct { int x; } unnamed;' \
  'int f(int x) { auto l = [x] { return x; }; Holder<decltype(l)> h{l}; return h.f(); }'
cc=(clang++-22 -IROOT/include -MD -MP -c ROOT/src/a.cc -o a.o)
for flags in -O2 '-O0 -g' '-O2 -gdwarf-4' '-g -ffunction-sections -Wextra' '-gline-tables-only -O1' \
  '-g -fcolor-diagnostics -Wextra -MF ROOT/build/deps' '-g -ffile-prefix-map=ROOT=.' \
  '-g -fdebug-prefix-map=ROOT/src=sources' '-g -gz -ffile-prefix-map=ROOT=/build' \
  '-g --target=aarch64-linux-gnu' '-g -fdebug-compilation-dir=.'; do
  read -ra more <<<"$flags"
  shared "${cc[@]}" "${more[@]}"
done
contains "$(cairn explain "$SECOND/build/a.o")" "of the checkout at $FIRST"
# From then on the result is its own, even with the first checkout gone.
mv "$FIRST" "$FIRST.gone"
at "$SECOND" hit "${cc[@]}" -O2
equal "$(logged .checkout)" null
mv "$FIRST.gone" "$FIRST"

shared clang++-22 -I../include -g -MMD -c ../src/a.cc
CAIRN_MODE=functions at "$FIRST" cairn "${cc[@]}" -O2 -g
CAIRN_MODE=functions CAIRN_VERIFY=1 at "$SECOND" cairn "${cc[@]}" -O2 -g
contains "$(cairn explain "$SECOND/build/a.o")" "of the checkout at $FIRST"

# A header that differs, or a new one that comes first, is a miss.
at "$FIRST" miss "${cc[@]}" -O1
echo 'int more;' >>"$SECOND/include/a.h"
at "$SECOND" miss "${cc[@]}" -O1
cp "$FIRST/include/a.h" "$SECOND/include/a.h"
at "$FIRST" miss "${cc[@]}" -O3
put "$SECOND/include/stddef.h" 'int shadow;'
at "$SECOND" miss "${cc[@]}" -O3
rm "$SECOND/include/stddef.h"

reaches() {
  both src/b.cc "$@"
  tied code clang++-22 -std=c++20 -c ROOT/src/b.cc
  contains "$(cairn explain "$SECOND/build/b.o")" "-ffile-prefix-map=$SECOND=."
  shared clang++-22 -std=c++20 -c ROOT/src/b.cc -ffile-prefix-map=ROOT=.
}
reaches 'const char *name = __FILE__;'
reaches 'int length = sizeof __BASE_FILE__;'
reaches 'constexpr int size(const char *s = __builtin_FILE()) { return __builtin_strlen(s); }' \
  'char buffer[size()];'
reaches '#include <source_location>' 'auto where = std::source_location::current();'
reaches 'template <class T> constexpr int size(T) { return sizeof __PRETTY_FUNCTION__; }' \
  'int length = size([] {});'
both src/b.cc 'template <class T> struct S { constexpr operator T*() const { size = sizeof __func__; return 0; } int& size; };' \
  'auto l = [] {}; int f(int n) { decltype(l)* p = S<decltype(l)>{n}; return n; }'
tied code clang++-22 -c ROOT/src/b.cc -ffile-prefix-map=ROOT=.
both src/b.cc '#include <assert.h>' 'const char *f() { assert(0); return __PRETTY_FUNCTION__; }' \
  'const char *name = __FILE_NAME__;'
shared clang++-22 -DNDEBUG -c ROOT/src/b.cc

tied flag "${cc[@]}" -fsanitize=address
tied flag "${cc[@]}" -flto=thin
tied flag "${cc[@]}" -g -gz
tied flag "${cc[@]}" -g "-fdebug-prefix-map=$TOP=/top"
tied flag "${cc[@]}" -g "-fdebug-compilation-dir=$TOP/work"
tied flag "${cc[@]}" "-DDATA=$FIRST/data"
tied output "${cc[@]}" -S

# This include means the first checkout's header, wherever the source stands.
both src/c.cc "#include \"$FIRST/include/a.h\""
tied text clang++-22 -c ROOT/src/c.cc

both src/c.cc '#include "one/include/a.h"'
tied flag clang++-22 "-I$TOP/work" -c ROOT/src/c.cc
both src/d.cc "int d;"
put above.h '#include "one/include/a.h"'
tied neighbour clang++-22 -include "$TOP/work/above.h" -c ROOT/src/d.cc
tied output "${cc[@]}" -MT 'ROOT/build/a.o a.d'

# Debug info splits this header's name where it parts from the build folder's.
put a/outside.h 'struct Outside { int x; };'
both src/d.cc '#include "outside.h"' 'Outside o;'
tied neighbour clang++-22 -g "-I$TOP/work/a" -c ROOT/src/d.cc
shared clang++-22 "-I$TOP/work/a" -c ROOT/src/d.cc

RUN=(on_terminal)
tied messages "${cc[@]}" -Wextra
