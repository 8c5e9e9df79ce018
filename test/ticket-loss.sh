#!/usr/bin/env bash
# A ticket keeps its object in the store. If the object goes anyway, a link compiles it again or
# says which file to rebuild.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_TICKETS=1
put main.c 'int value(void);' 'int main(void) { return value(); }'
put lib/value.c 'int value(void) { return 0; }'
clang-22 -g -c main.c
(cd lib && gcc -g -c value.c)
clang-22 main.o lib/value.o -o expected

cairn clang-22 -g -MD -MF main.d -c main.c -o main.o
(cd lib && cairn gcc -g -c value.c)
ar rc libvalue.a lib/value.o
rm main.d
contains "$(cairn show main.o)" 'clang-22 -g -MD'

links() {
  rm -f program
  cairn clang-22 main.o libvalue.a -o program
  cmp program expected
}
# fails_naming TEXT COMMAND...
fails_naming() {
  if cairn "${@:2}" -o program 2>message; then fail 'the link succeeded'; fi
  contains "$(<message)" "$1"
  [[ ! -e program ]] || fail 'a program was left'
}

for number in {1..12}; do
  head -c 100000 /dev/urandom >noise
  CAIRN_MAX_SIZE=1M cairn exec --input noise --output "copy$number" -- cp noise "copy$number"
done
CAIRN_MAX_SIZE=1M cairn gc >/dev/null
cairn stats --zero >/dev/null
links
equal "$(counter hits) $(counter misses)" '0 1'

cairn clear >/dev/null
cp main.o main.ticket
links
cmp main.o main.ticket
[[ ! -e main.d ]] || fail 'compiling again wrote into the build folder'
for flags in '-MD -MFmain.d' -Wp,-MD,main.d; do
  # shellcheck disable=SC2086
  cairn clang-22 -g $flags -c main.c
  cp main.d expected.d
  cairn clear >/dev/null
  links
  cmp main.d expected.d
done

cairn clear >/dev/null
put lib/value.c 'int value(void) { return 1; }'
fails_naming "delete $PWD/lib/value.o and build again" clang-22 main.o libvalue.a
fails_naming "delete $PWD/lib/value.o and build again" clang-22 -shared main.c libvalue.a
rm lib/value.o
(cd lib && cairn gcc -g -c value.c)
cairn clang-22 main.o lib/value.o -o program
if ./program; then fail 'the program has the old value'; fi
rm program

# A ticket that another tool has edited no longer stands for its object.
objcopy --redefine-sym value=other lib/value.o
fails_naming 'ticket' clang-22 -shared lib/value.o

# An object is compiled again in its own mode.
for name in main lib/value; do CAIRN_MODE=functions cairn clang-22 -O2 -c $name.c -o $name.o; done
cairn clang-22 main.o lib/value.o -o expected
cairn clear >/dev/null
cairn clang-22 main.o lib/value.o -o program
cmp program expected

# What LTO, a debugger or clang must read is written out.
put a.h 'struct S { int s; };'
cached clang-22 -g -gmodules -xc-header -c a.h -o a.pch
for flag in -flto -gsplit-dwarf=single; do cached clang-22 -g $flag -c main.c; done
cairn gcc -flto -c main.c
contains "$(readelf -S main.o)" .gnu.lto_
