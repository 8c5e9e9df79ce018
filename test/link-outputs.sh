#!/usr/bin/env bash
# A link's hit gives every file and message of the plain link, with its permissions.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put main.c 'int main(void) { return 0; }'
put big.c 'char big[3 << 20] = {1};'
put warns.c 'char* mktemp(char*);' 'char* f(char* name) { return mktemp(name); }'
clang-22 -fPIC -c main.c big.c warns.c

for linker in bfd gold lld mold; do
  cc=(clang-22 "-fuse-ld=$linker")
  cached "${cc[@]}" main.o -o program -Wl,--dependency-file=program.d
  rm program program.d
  umask 027
  hit "${cc[@]}" main.o -o program -Wl,--dependency-file=program.d
  umask 022
  cached "${cc[@]}" -shared main.o -o libmain.so -Wl,-Map=main.map
  cached "${cc[@]}" -r main.o warns.o -o both.o
done
cached gcc -static main.o
cached gcc main.o warns.o
contains "$(<"$TOP/ours/stderr")" 'is dangerous'
put objects.rsp 'main.o big.o'
cached gcc @objects.rsp -o big
CAIRN_MODE=functions hit gcc @objects.rsp -o big
CAIRN_VERIFY=1 hit gcc @objects.rsp -o big

# GNU ld keeps an empty file, as mktemp leaves it.
cached gcc main.o -o kept
: >kept
chmod 600 kept
hit gcc main.o -o kept

cp main.o self.o
bypass input_changed clang-22 -fuse-ld=lld -r self.o warns.o -o self.o
bypass special_output clang-22 main.o -o /dev/null
bypass unsupported_flag clang-22 -fuse-ld=lld main.o -Wl,--thinlto-cache-dir=cache
bypass plugin gcc main.o -Wl,-plugin,./missing.so
put wrapper/ld '#!/bin/sh' "exec $(type -P ld) \"\$@\""
chmod +x wrapper/ld
bypass unknown_compiler gcc -Bwrapper main.o
