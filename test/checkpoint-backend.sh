#!/usr/bin/env bash
# The back end is skipped when the IR is unchanged, and only then.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

skips() {
  miss "${@:2}"
  equal "$(logged .backend_skipped)" "$1"
}
header() { put a.h "// $1" "static inline int h(int x) { __asm__(\"nop\"); return x * $2; }" "${@:3}"; }
put a.c '#include "a.h"' 'int f(int x) { return h(x); } // main'
for flags in '-O2' '-O2 -g' '-O1 -gdwarf-4'; do
  read -ra cc <<<"clang-22 -MD $flags -c a.c"
  header one 3
  skips false "${cc[@]}"
  header 'another comment' 3
  skips true "${cc[@]}"
  header one 3 'int unused_declaration(void);' '#warning still shown'
  skips true "${cc[@]}"
  sed -i 's|// main|& again|' a.c
  skips true "${cc[@]}"
  header one 5
  skips false "${cc[@]}"
done
equal "$(counter backends_skipped)" 9

# What the back end reads or reports is not in the IR.
put blob.bin one
put b.c '__asm__(".data\n.incbin \"blob.bin\"");'
skips false clang-22 -O2 -c b.c
put blob.bin two
skips false clang-22 -O2 -c b.c

big='void use(char *); void big(void) { char frame[999]; use(frame); }'
put c.c '#pragma clang diagnostic ignored "-Wframe-larger-than"' "$big"
skips false clang-22 -O2 -Wframe-larger-than=100 -c c.c
put c.c '' "$big"
skips false clang-22 -O2 -Wframe-larger-than=100 -c c.c

header two 3
skips false clang-22 -O2 -g -gz -c a.c
header three 3
skips false clang-22 -O2 -g -gz -c a.c

# The numbers in local names run on from those that the front end used up.
for size in '' 3; do
  put d.c 'int printf(const char *, ...);' "extern int a[$size];" 'int *g(void) { return a; }' \
    'void f(void) { printf("x\n"); printf("y\n"); }' 'int a[3] = {1, 2, 3};'
  skips false clang-22 -O2 -c d.c
done
