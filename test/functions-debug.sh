#!/usr/bin/env bash
# gdb and lldb see in an assembled object what they see in clang's, also once its code has moved.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

cp "$TEST_DIR/programs/debugged.cc" a.cc

# session PROGRAM DEBUGGER COMMAND_FLAG BREAK COMMAND...: without what depends on addresses.
session() {
  local line command words=()
  while IFS=: read -r line _; do words+=("$3" "$4 a.cc:$line"); done < <(grep -n '// STOP' a.cc)
  for command in "${@:5}"; do words+=("$3" "$command"); done
  "$2" --batch "${words[@]}" "./$1" 2>&1 |
    sed -E "s/0x[0-9a-f]+/ADDRESS/g; s/[Pp]rocess [0-9]+//; s/\b$1\b/PROGRAM/g; s/ \+ [0-9]+ at / at /"
}
in_gdb() {
  session "$1" gdb -ex break run bt 'print point' 'print kind' 'print nested' 'whatis numbers' \
    'ptype geometry::Point' continue bt 'print local' 'print value' 'info frame' up 'print point' \
    continue bt 'print *this' 'print calls' 'print x' 'info scope outer' finish |
    grep -vE '^ *(Range|Base address|[0-9]+:|, length|$)'
}
in_lldb() {
  session "$1" lldb-22 -o b 'settings set target.disable-aslr false' run 'bt 2' \
    'frame variable point kind nested' continue 'bt 3' 'frame variable local' 'p value' \
    continue 'bt 3' 'frame variable *this calls' 'p x + y' kill
}

for version in 4 5; do
  for moved in false true; do
    ! $moved || sed -i 's|^template|\n\n// moved\n&|; s|^  observe(&local);|\n&|' a.cc
    assembled clang++-22 -O2 -gdwarf-$version -w a.cc
    ! $moved || equal "$(logged .fragments_compiled)" 0
    llvm-dwarfdump-22 --verify --quiet ours.o
    for name in plain ours; do
      clang++-22 $name.o -o $name
      in_gdb $name >$name.gdb
      in_lldb $name >$name.lldb
    done
    clang++-22 -fuse-ld=lld ours.o -o linked # GNU ld merges the tails of strings, which it rejects.
    llvm-dwarfdump-22 --verify --quiet linked
    for seen in '{x = 3, y = 4}' 'Kind::Square' '= 77' '{copy = {x = 3' '= 41' 'inner<geo'; do
      contains "$(<ours.gdb)" "$seen"
    done
    for seen in '(x = 3, y = 4)' 'nested = 77' 'calls = 41' 'inner<geo'; do
      contains "$(<ours.lldb)" "$seen"
    done
    diff plain.gdb ours.gdb >&2
    diff plain.lldb ours.lldb >&2
  done
done

# Each type is there once, however many functions use it.
equal "$(llvm-dwarfdump-22 --name=Point ours.o | grep -c DW_TAG_structure_type)" 1
length=$(llvm-dwarfdump-22 --name=__vla_expr0 ours.o | grep -oE "^0x[0-9a-f]+")
contains "$(llvm-dwarfdump-22 ours.o | grep DW_AT_count)" "($length)"

# frames OBJECT: the inlined frames of each call.
frames() {
  clang++-22 "$1" -o "$1.program"
  llvm-objdump-22 -d "$1.program" | awk '/call.*observe/ { print "0x" $1 }' | tr -d : |
    llvm-symbolizer-22 --obj="$1.program"
}
for flags in -gline-tables-only '-g -gz=zlib' '-g -fstandalone-debug -gembed-source' '-g -gstrict-dwarf' -glldb; do
  read -ra cc <<<"$flags"
  assembled clang++-22 -O2 "${cc[@]}" -w a.cc
  llvm-dwarfdump-22 --verify --quiet ours.o
  contains "$(frames ours.o)" inner
  diff <(frames plain.o) <(frames ours.o) >&2
  [[ $flags != *-gz* ]] || contains "$(llvm-readelf-22 --sections ours.o | grep ' \.debug_info')" ' C '
done

put b.c 'static int limit = 7;' 'int main(int count, char **words) { return count > limit; }'
assembled clang-22 -O2 -g b.c
clang-22 ours.o -o ours
contains "$(gdb --batch -ex 'print limit' ours)" '= 7'
