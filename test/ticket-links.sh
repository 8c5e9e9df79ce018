#!/usr/bin/env bash
# Programs linked from tickets are those linked from objects, and no plain linker takes a ticket.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put names.h '#include <map>' '#include <string>' 'using Names = std::map<std::string, int>;' \
  'extern thread_local int calls;' 'int count(Names&), other(Names&);' \
  'template <class T> T twice(T x);'
put main.cc '#include "names.h"' \
  'int main() { Names names{{"a", 1}}; names["c"]; return count(names) + twice(calls) != 5; }'
put count.cc '#include "names.h"' 'thread_local int calls;' \
  'int count(Names& names) { ++calls; names["b"]; return names.size(); }'
put twice.cc 'template <class T> T twice(T x) { return x + x; }' 'template int twice(int);'
put unused.cc '#include "names.h"' 'int other(Names& names) { return names.erase("x"); }'
put doubles.cc '#include "names.h"' 'int four() { return twice(2); }'
put plain.c 'int plain;'

# build [LAUNCHER]
build() {
  local name
  for name in main count twice unused doubles; do "$@" clang++-22 -g -fPIC -c $name.cc; done
  gcc -c plain.c
  rm -f ./*.a
  llvm-ar-22 rc liball.a unused.o plain.o count.o twice.o
  ar rc libgnu.a unused.o count.o twice.o
  ar rcT libthin.a count.o twice.o
  mkdir -p nest
  rm -f nest/libnest.a
  ar rcT nest/libnest.a plain.o libgnu.a
}

# link_all FOLDER [LAUNCHER]
link_all() {
  local folder=$1 linker
  shift
  mkdir out
  for linker in bfd gold lld mold; do
    "$@" clang++-22 -fuse-ld=$linker main.o count.o twice.o -o out/objects-$linker
    "$@" g++ -fuse-ld=$linker main.o -L. -lall -o out/archive-$linker
    "$@" clang++-22 -fuse-ld=$linker -shared doubles.o script.ld -o out/shared-$linker
    "$@" clang++-22 -fuse-ld=$linker libthin.a main.o libthin.a -o out/thin-$linker
  done
  for linker in bfd gold; do
    "$@" clang++-22 -fuse-ld=$linker main.o nest/libnest.a -o out/nested-$linker
  done
  "$@" clang++-22 -fuse-ld=lld -Wl,--start-lib unused.o count.o twice.o -Wl,--end-lib main.o \
    -o out/lazy
  "$@" clang++-22 doubles.cc main.o liball.a -o out/bypassed
  "$@" ld -r doubles.o libgnu.a -o out/by-ld
  mv out "$folder"
}

put script.ld 'GROUP(libgnu.a)'
build
link_all plain
mkdir objects
cp ./*.o ./*.a objects
plain_size=$(cat main.o count.o liball.a | wc -c)

CAIRN_TICKETS=1 build cairn
(($(cat main.o count.o liball.a | wc -c) * 4 < plain_size)) || fail 'tickets are not small'
link_all exact cairn
diff -r plain exact
exact/archive-bfd
CAIRN_MODE=functions CAIRN_RECACHE=1 link_all functions cairn
diff -r plain functions

# Hits write the same tickets, so the links hit too.
cairn stats --zero >/dev/null
CAIRN_TICKETS=1 build cairn
mkdir out
cairn g++ -fuse-ld=lld main.o -L. -lall -o out/archive-lld
equal "$(counter hits) $(counter misses)" '6 0'

# The groups that main.o has reach the linker only from there.
bytes_linked() {
  CAIRN_RECACHE=1 CAIRN_LOG=$TOP/$CAIRN_MODE.log cairn clang++-22 main.o liball.a
  jq .ticket_bytes_linked "$TOP/$CAIRN_MODE.log"
}
equal "$(CAIRN_MODE=exact bytes_linked)" "$(cat objects/{main.o,liball.a} | wc -c)"
(($(CAIRN_MODE=functions bytes_linked) < $(cat objects/{main.o,liball.a} | wc -c))) ||
  fail 'no group was left out'

# More tickets than a process may have descriptors.
mkdir many
for number in {1..150}; do cp twice.o "many/$number.o"; done
(ulimit -n 100 && cairn clang++-22 main.o count.o many/*.o -o many/program)
many/program

refuses() {
  if "$@" -o refused 2>message; then fail "a plain linker took a ticket: $*"; fi
  contains "$(<message)" 'is a ticket, not an object; put cairn before the link command'
}
for linker in bfd gold lld mold; do
  refuses clang++-22 -fuse-ld=$linker main.o count.o twice.o
  refuses clang++-22 -fuse-ld=$linker objects/main.o liball.a -Wl,--gc-sections
  refuses clang++-22 -fuse-ld=$linker -shared objects/doubles.o libgnu.a -Wl,--gc-sections
  for lenient in --unresolved-symbols=ignore-all --warn-unresolved-symbols; do
    for kind in -pie -no-pie -shared; do
      refuses clang++-22 -fuse-ld=$linker $kind objects/main.o liball.a -Wl,$lenient
    done
  done
done

cairn materialize main.o -o copy.o
cmp copy.o objects/main.o
for file in count.o liball.a libgnu.a; do
  cairn materialize $file
  cmp $file objects/$file
done
if cairn materialize count.o 2>message; then fail 'an object was taken for a ticket'; fi
contains "$(<message)" 'count.o is neither a ticket nor an archive that holds one'

# Objects that are assembled from fragments.
export CAIRN_MODE=functions
for tickets in 0 1; do
  for name in main count twice; do CAIRN_TICKETS=$tickets cairn clang++-22 -O2 -g -c $name.cc; done
  CAIRN_LOG=$TOP/assembled.log cairn clang++-22 main.o count.o twice.o -o "assembled$tickets"
  ((tickets)) || plain_size=$(cat main.o count.o twice.o | wc -c)
done
cmp assembled0 assembled1
./assembled1
(($(counter fragments_compiled) > 0)) || fail 'nothing was cut into fragments'
(($(jq -s '.[1].ticket_bytes_linked' "$TOP/assembled.log") < plain_size)) ||
  fail 'a shared fragment reached the linker twice'
