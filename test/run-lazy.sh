#!/usr/bin/env bash
# A function is compiled on its first call and kept, and is never reused once it has changed.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

{
  echo '#include "value.h"'
  for index in $(seq 50); do echo "int f$index(void) { return VALUE + $index; }"; done
  echo "int (*const table[])(void) = {$(seq -s , -f f%g 50)};"
} >many.c
put inc/value.h '#define VALUE 100'
put main.c '#include <stdio.h>' '#include <stdlib.h>' 'extern int (*const table[])(void);' \
  'int main(int argc, char **argv) { while (*++argv) printf("%d\n", table[atoi(*argv)]()); }'

# compiles COUNT INDEX...: two runs that call these functions compile that many.
compiles() {
  local before
  before=$(final functions_compiled)
  as_native -Iinc main.c many.c -- "${@:2}"
  equal $(($(final functions_compiled) - before)) "$1"
}
compiles 3 0 1
compiles 0 1 0
compiles 1 0 1 7
equal "$(counter misses)" 2

sed -i 's/VALUE + 2;/VALUE - 2;/; s/VALUE + 30;/VALUE - 30;/' many.c
compiles 1 0 1 7
equal "$(counter misses)" 3
put inc/value.h '#define VALUE 200'
compiles 2 0 1
put value.h '#define VALUE 300' # It comes first on the search path.
compiles 2 0 1
rm value.h
compiles 0 0 1
equal "$(final functions_promoted)" 0
contains "$(cairn stats)" promoted

# No compiler could make code of this function, so it shows that none tries.
put broken.c 'void broken(void) { __asm__("no such instruction"); }'
clang-22 -c broken.c 2>/dev/null && fail "broken.c compiles"
equal "$(cairn run -Iinc main.c many.c broken.c -- 4)" 205

# What a function names may change while its own text does not.
put names.c '#include <stdio.h>' 'static const char *word = "one"; static int numbers[] = {1, 2};' \
  'int value(void);' 'int main(void) { printf("%s %d %d\n", word, numbers[1], value()); }'
put weak.c '__attribute__((weak)) int value(void) { return 1; }'
put strong.c 'int spare(void) { return 2; }'
as_native names.c weak.c strong.c
sed -i 's/"one"/"two"/; s/{1, 2}/{3, 4, 5}/' names.c
as_native names.c weak.c strong.c
sed -i 's/spare/value/' strong.c
as_native names.c weak.c strong.c

# An edit resumes from the file's checkpoint.
put text.cc '#include <cstdio>' '#include <string>' 'int main() {' \
  '  std::puts(std::string("one").c_str());' '}'
settle
equal "$(cairn run text.cc)" one
before=$(final checkpoint_resumes)
sed -i s/one/two/ text.cc
equal "$(cairn run text.cc)" two
equal "$(final checkpoint_resumes)" $((before + 1))

cairn clear >/dev/null
as_native names.c weak.c strong.c
wait_until is_quiet
cairn check >/dev/null
