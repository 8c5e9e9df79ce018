#!/usr/bin/env bash
# In functions mode a group that several members share reaches each linker once, and the program is
# the one that the objects give.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_MODE=functions CAIRN_RECACHE=1
put table.h 'template <int N, int Part> int table[5000] = {N};' \
  'template <int N, int Part = 50> __attribute__((noinline)) int pick(int at) {' \
  '  if constexpr (Part == 0) return 0; else return table<N, Part>[at]++ + pick<N, Part - 1>(at);' \
  '}' 'int early(int), deep(int), needed(int), late(int), spare(int), second(int);'
define() { put "$1.cc" '#include "table.h"' "int $1(int at) { return $2; }"; }
# Each kind of linker loads these in another order, and so keeps other copies.
define early 'pick<1>(at)'
define spare 'pick<1>(at) + pick<2>(at)'
define deep 'pick<1>(at) + pick<2>(at)'
define needed 'deep(at) + early(at)'
define late 'pick<1>(at) + pick<2>(at) + second(at)'
define second 'pick<2>(at)'
put main.cc '#include "table.h"' 'int main(int n, char**) { return needed(n) + late(n) != 300; }'

mkdir objects
for name in main early spare deep needed late second; do
  cairn clang++-22 -O2 -g -c $name.cc
  mv $name.o objects
  CAIRN_RECACHE=0 CAIRN_TICKETS=1 cairn clang++-22 -O2 -g -c $name.cc
done
for folder in . objects; do
  (cd $folder && ar rc libone.a {early,spare,deep,needed,late}.o && ar rc libtwo.a second.o)
done

# links MEGABYTES FLAGS...: so many reach the linker. The tables of each `pick` take one.
links() {
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log cairn clang++-22 "${@:2}" -o program
  (cd objects && clang++-22 "${@:2}" -o program)
  cmp program objects/program
  ./program
  equal "$(logged '.ticket_bytes_linked / 1000000 | floor')" "$1"
}

cp objects/main.o plain.o
cp plain.o objects
for linker in bfd gold lld mold; do
  links 2 -fuse-ld=$linker main.o libone.a libtwo.a
  links 2 -fuse-ld=$linker main.o libone.a libtwo.a -Wl,--gc-sections
  links 8 -fuse-ld=$linker main.o -Wl,--whole-archive libone.a -Wl,--no-whole-archive libtwo.a

  # What an ordinary object needs is not foreseen. The link runs again, and later only that way.
  links 10 -fuse-ld=$linker plain.o libone.a libtwo.a
  links 8 -fuse-ld=$linker plain.o libone.a libtwo.a
done

if cairn clang++-22 main.o libone.a -o program 2>ours; then fail 'a symbol was missing'; fi
(cd objects && clang++-22 main.o libone.a -o program 2>../theirs) || true
cmp ours theirs
