#!/usr/bin/env bash
# The steps of `cairn tune` are reused while they hold, and one that fails writes nothing.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/tuning.sh
. "$TEST_DIR/tuning.sh"

mkdir "it's here"
cd "it's here"
put limit.h '#define LIMIT 100'
put work.c '#include "limit.h"' '#include <stdio.h>' \
  'void work(int kind) { for (int i = 0; i < LIMIT; i++) kind == 97 ? puts("a") : printf("%d %d\n", i, kind); }'
put main.c '#include <stdio.h>' '#include <unistd.h>' 'void work(int);' \
  'int main(int count, char **v) { if (count > 1) _exit(0); work(getchar()); }'
build clang-22 -O2 -g -- work.c main.c

echo a >input
training='"{}" <input >/dev/null && {} <input | cat >/dev/null'
files=$(ls)
tune --train "$training"
mv tuned "$TOP/first"
equal "$(ls)" "$files"
lacks "$progress" reused
misses=$(counter misses)
tune --train "$training"
for step in merging instrumenting optimizing; do contains "$progress" "$step (reused)"; done
equal "$(counter misses)" "$misses"
cmp tuned "$TOP/first"

# The same command trains on other input.
echo b >input
tune --train "$training"
lacks "$progress" 'optimizing (reused)'
if cmp -s tuned "$TOP/first"; then fail 'the new profile was not used'; fi

# An empty store gives the same bytes.
mv tuned "$TOP/second"
cairn clear >/dev/null
build clang-22 -O2 -g -- work.c main.c
tune --train "$training"
cmp tuned "$TOP/second"

# {} is one word in any quotes, and in a command inside the command.
# shellcheck disable=SC2016 # It is for the training's shell.
tune --train 'test "$({} <input)" && sh -c "{} <input >/dev/null" && test -f "$(dirname {})/input"'

# refused MESSAGE ARGUMENT...
refused() {
  local message=$1 said
  shift
  echo kept >tuned
  files=$(ls)
  if said=$(cairn tune "$@" --report report.html 2>&1 </dev/null); then fail "accepted: $*"; fi
  contains "$said" "$message"
  equal "$(ls)" "$files"
  equal "$(<tuned)" kept
}
refused 'exited with status 3' program -o tuned --train '{}; exit 3'
refused 'ended by a signal' program -o tuned --train '{}; kill $$'
refused 'left no counts' program -o tuned --train '{} early'
refused 'has no {}' program -o tuned --train ./program
refused 'cannot write absent/tuned' program -o absent/tuned
refused 'the report would overwrite' program -o ./report.html
refused absent absent -o tuned
clang-22 main.o work.o -s -o foreign
refused 'foreign was not linked through cairn' foreign -o tuned

put limit.h '#define LIMIT 101'
refused 'limit.h has changed since program was built' program -o tuned
build clang-22 -O2 -g -- work.c main.c
tune
equal "$(outcome_of ./tuned <input)" "$(outcome_of ./program <input)"
mv main.c moved.c
refused 'main.c has changed' program -o tuned
mv moved.c main.c

clang-22 -O1 -c work.c main.c
cairn clang-22 work.o main.o -o program
refused "none of the program's sources was compiled through cairn" program -o tuned
build clang-22 -fsanitize=undefined -- work.c main.c
refused 'was compiled with -fsanitize=undefined' program -o tuned

# An archive that cairn had no part in must not change either.
build clang-22 -O2 -- work.c main.c
clang-22 -O0 -c work.c
llvm-ar-22 rc libwork.a work.o
cairn clang-22 main.o -L. -lwork -o program
tune
clang-22 -O2 -c work.c
llvm-ar-22 rc libwork.a work.o
refused 'libwork.a has changed' program -o tuned

# The merge depends on each file that the link reads.
put two.c 'int one(void) { return 1; } int two(void) { return 2; }'
put exports '{ global: one; local: *; };'
build clang-22 -w -O2 -fPIC -shared -Wl,--version-script=exports -- two.c
tune
lacks "$(nm -D tuned)" two
put exports '{ global: one; two; local: *; };'
tune
contains "$(nm -D tuned)" two
