#!/usr/bin/env bash
# Clang's own modules. An implicit build gives what clang gives with an empty module cache.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

cache=$TOP/module-cache
with_empty_cache() {
  rm -rf "$cache"
  "$@"
}
RUN=(with_empty_cache)

put inc/module.modulemap 'module low { header "low.h" export * }' \
  'module high { header "high.h" export * }' 'module all { umbrella "all" module * { export * } }'
put inc/low.h '#include <stddef.h>' '#include <text.h>' 'static inline size_t low(void) { return TEXT; }'
put inc/high.h '#include "low.h"' 'static inline const char* high(void) { return &__FILE__[low()]; }'
put inc/all/one.h '#define ONE 1'
put late/text.h '#define TEXT 1'
put a.c '#include "high.h"' 'const char* f(void) { return high(); }'
put b.c '#include "low.h"' '#include "high.h"' 'int g(void) { return *high() + low(); }'
cc=(clang-22 -fmodules "-fmodules-cache-path=$cache" -g -MD -Iearly -Iinc -Ilate)

cached "${cc[@]}" -c a.c
[[ ! -e $cache ]] || fail "the module cache was written"
cairn check a.o
# The second source takes the modules from the store: none is built, so nothing reads low.h.
put quiet.c '#include "high.h"'
settle
CAIRN_SERVER=0 cairn "${cc[@]}" -g0 -c quiet.c
echo 'int edited;' >>quiet.c
CAIRN_SERVER=0 strace -f -o "$TOP/calls" -e trace=openat "$CAIRN" "${cc[@]}" -g0 -c quiet.c
! grep 'low\.h"' "$TOP/calls" || fail "a module was built again"
cached "${cc[@]}" -c b.c
touch -d 2020-01-01 inc/*.h inc/module.modulemap late/text.h ./*.c
hit "${cc[@]}" -c a.c
hit "${cc[@]}" -c b.c

# An edit that keeps the size and the time, and a header that comes to shadow another. With its own
# cache, clang would notice neither.
sed -i 's/TEXT 1/TEXT 2/' late/text.h
touch -d 2020-01-01 late/text.h
cached "${cc[@]}" -c a.c
put early/text.h '#define TEXT 3'
cached "${cc[@]}" -c a.c
cached "${cc[@]}" -c b.c
# Clang's cache has one module for both of these.
put other/text.h '#define TEXT 4'
cached clang-22 -Iother "${cc[@]:1}" -c a.c

put c.c '#include "all/one.h"' '#ifdef TWO' '#endif' 'int c = ONE;'
cached "${cc[@]}" -c c.c
put inc/all/two.h '#define TWO 2'
cached "${cc[@]}" -c c.c
put inc/module.private.modulemap 'module extra {}'
cached "${cc[@]}" -c a.c

# A module's bytes depend on the name under which its map was first reached.
put where/module.modulemap 'module inner { header "inner.h" export * }'
put where/inner.h 'static inline const char* where(void) { return __FILE__; }'
put outer/module.modulemap 'module outer { header "outer.h" export * }'
put outer/outer.h '#include <inner.h>'
put direct.c '#include "outer/../where/inner.h"' '#include <outer.h>' 'void* p = where;'
put indirect.c '#include <outer.h>' 'void* p = where;'
for source in direct.c indirect.c direct.c; do
  echo '// again' >>$source
  cairn server stop >/dev/null
  miss "${cc[@]}" -Iouter -Iwhere -c $source
done

# A map can claim a header by its time.
put timed/module.modulemap 'module timed { header "timed.h" { size 16 mtime 1000 } }'
printf 'extern int t;  \n' >timed/timed.h
touch -d @1000 timed/timed.h
put t.c '#include "timed/timed.h"'
cached "${cc[@]}" -Rmodule-import -c t.c
touch -d @2000 timed/timed.h
cached "${cc[@]}" -Rmodule-import -c t.c

# Parallel jobs share the modules that any of them builds.
for n in 1 2 3 4 5 6; do
  put p$n.c '#include "high.h"' "int p(void) { return low() + $n; }"
  cairn "${cc[@]}" -DPARALLEL -c p$n.c &
done
wait
for n in 1 2 3 4 5 6; do hit "${cc[@]}" -DPARALLEL -c p$n.c; done
equal "$(counter bypasses)" 0

# Where the cache's state shows, the real compiler runs: a module that warns, fails or imports
# itself, and an output that refers to the cache. While the cache stays as it is, those hit too.
echo '#warning careful' >>inc/low.h
bypass modules "${cc[@]}" -c a.c
RUN=()
cached "${cc[@]}" -c a.c
RUN=(with_empty_cache)
sed -i 's/#warning careful/#include "high.h"/' inc/low.h
rejected "${cc[@]}" -c a.c
sed -i '$d' inc/low.h
bypass modules "${cc[@]}" -gmodules -c a.c
RUN=()
cached "${cc[@]}" -gmodules -c a.c
touch -d 2021-01-01 inc/low.h
cairn "${cc[@]}" -gmodules -c a.c
equal "$(counter bypass_reasons.modules)" 3

# Explicit builds.
explicit=(clang-22 -fmodules -fno-implicit-modules -fno-implicit-module-maps -Iinc -Ilate
  -fmodule-map-file=inc/module.modulemap)
emit=("${explicit[@]}" -Xclang -emit-module -x c -c inc/module.modulemap)
build() {
  "$1" "${emit[@]}" -fmodule-name=low -o low.pcm
  "$2" "${emit[@]}" -fmodule-name=high -fmodule-file=low.pcm -o high.pcm
  "$3" "${explicit[@]}" -fmodule-file=high.pcm -c a.c
}
build cached cached cached
rm ./*.pcm
touch inc/*.h late/*.h
build hit hit hit
sed -i 's/TEXT 2/TEXT 55/' late/text.h
same "${explicit[@]}" -fmodule-file=high.pcm -c a.c
build miss miss miss
cached "${emit[@]}" -fmodule-name=all -o all.pcm
cairn check all.pcm

# As clang-scan-deps spells them: `-cc1` lines, imports first.
put fresh.c '#include "high.h"' 'const char* f(void) { return high(); }'
clang-scan-deps-22 -format=experimental-full -module-files-dir scanned -- \
  "$(type -P clang-22)" "${cc[@]:1}" -c fresh.c -o fresh.o >scan.json
jq -r '(.modules | sort_by(.name == "high", .name == "low", (."clang-module-deps" | length))[]),
  ."translation-units"[].commands[] | ."command-line" | @sh' scan.json >lines
words=()
while read -r line; do
  eval "words=($line)"
  for word in "${words[@]}"; do [[ $word != scanned/*.pcm ]] || mkdir -p "$(dirname "$word")"; done
  cached clang-22 "${words[@]}"
done <lines
echo 'int edited;' >>fresh.c
resumes clang-22 "${words[@]}"
bypass preprocess clang-22 -cc1 -E -x c quiet.c -o quiet.i
cached clang-22 -cc1 -emit-obj -Iinc -Ilate -isystem "$(clang-22 -print-resource-dir)/include" quiet.c -o quiet.o
