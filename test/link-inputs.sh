#!/usr/bin/env bash
# Under each driver and linker, a link hits until a library, a script or a search changes.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put main.c 'int value(void);' 'int main(void) { return value(); }'
clang-22 -g -c main.c
for number in 1 2 3; do
  put "v$number.c" "int value(void) { return $number; }"
  clang-22 -g -fPIC -c "v$number.c"
done

returns() {
  local status=0
  ./program || status=$?
  equal $status "$1"
}

for driver in clang-22 gcc; do
  for linker in bfd lld mold; do
    rm -rf first second program
    mkdir first second
    llvm-ar-22 rc second/libv.a v1.o
    link=("$driver" "-fuse-ld=$linker" main.o -Lfirst -Lsecond -lv -o program)
    cached "${link[@]}"
    returns 1
    rm program second/libv.a
    llvm-ar-22 rc second/libv.a v1.o
    PATH=$TOP/none:$PATH hit "${link[@]}"

    rm second/libv.a
    llvm-ar-22 rc second/libv.a v2.o
    miss "${link[@]}"
    returns 2
    contains "$(cairn explain program)" 'second/libv.a changed'

    # A library that is a script, earlier on the search path; then the script edited.
    put first/libv.so 'INPUT(v3.o)'
    miss "${link[@]}"
    returns 3
    contains "$(cairn explain program)" 'first/libv.so was absent'
    put first/libv.so 'INPUT(v1.o)'
    cached "${link[@]}"
    returns 1

    rm first/libv.so second/libv.a
    rejected "${link[@]}"
  done
done

put extra.ld 'SECTIONS { .extra : { LONG(1) } } INSERT AFTER .data;'
cached clang-22 main.o v1.o -T extra.ld -o program
sed -i 's/LONG(1)/LONG(2)/' extra.ld
miss clang-22 main.o v1.o -T extra.ld -o program

# A start file that appears in a -B folder, a variable, and a member of a thin archive.
mkdir start
cached gcc -Bstart/ main.o v1.o -o program
cp "$(gcc -print-file-name=Scrt1.o)" start
miss gcc -Bstart/ main.o v1.o -o program
LD_RUN_PATH=/somewhere miss gcc -Bstart/ main.o v1.o -o program
cp v1.o member.o
ar rcT thin.a member.o
cached clang-22 main.o thin.a -o program
cp v2.o member.o
miss clang-22 main.o thin.a -o program

# GNU ld reads the libraries that a library needs, and ld.so.conf on its way to them.
put outer.c 'int value(void);' 'double cos(double);' 'double outer(double x) { return cos(x) + value(); }'
put user.c 'double outer(double);' 'int main(void) { return outer(0); }'
gcc -fPIC -c outer.c user.c
gcc -shared v1.o -o second/libinner.so
gcc -shared outer.o -Lsecond -linner -lm -o libouter.so
cached gcc user.o libouter.so -Wl,-rpath-link,first:second -o program
gcc -shared main.o -Dunused -fPIC -o first/libinner.so
rejected gcc user.o libouter.so -Wl,-rpath-link,first:second -o program
