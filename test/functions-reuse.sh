#!/usr/bin/env bash
# An edit recompiles what it must and no more, and `explain`, `show` and `stats` say so.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

put a.c <<'END'
#include <assert.h>
#include <stdio.h>
#define APART __attribute__((noinline))
struct Pair { int left, right; };
static const int limits[] = {3, 4};
static int step(int x) { return x + 1; }
APART int early(int x) { puts("early"); return x; }
APART int inlines(int x) { return step(x) * step(x * x); }
APART int reads(void) { return limits[1]; }
APART int checks(struct Pair *pair) { assert(pair->left > 0); printf("%d\n", __LINE__); return 1; }
int main(void) { printf("%d\n", early(1) + inlines(2) + reads() + checks(&(struct Pair){1, 2})); }
END
build() {
  assembled clang-22 -O2 -g a.c
  counts "$@"
  runs_alike clang-22
}
explains() { contains "$(cairn explain ours.o)" "$1"; }
build 0 5

sed -i 's/puts("early");/puts("new string"); &/' a.c
build 4 1
equal "$(logged .checkpoint)" resumed
explains 'reused 4 of 5 functions'
explains 'compiled early, as its own code changed'
sed -i 's/x + 1/x + 2/' a.c
build 4 1
explains 'compiled inlines, as a function that may be inlined into it changed: step'
sed -i 's/{3, 4}/{3, 5}/' a.c
build 4 1
explains 'compiled reads, as a constant that it reads changed: limits'
sed -i 's/^int main/int added(void) { return 0; }\n&/' a.c
build 5 1
explains 'compiled added, as it is new'

# Neither lines, even those that reach the code, nor the names of variables and members are in keys.
sed -i 's/^struct Pair/\n\n\n&/; s/right/second/; s/int early(int x)\(.*\)return x/int early(int y)\1return y/' a.c
build 6 0
contains "$(llvm-dwarfdump-22 --name=second ours.o)" DW_TAG_member
equal "$(counter fragments_reused) $(counter fragments_compiled)" '23 9'

listed=$(cairn show ours.o | grep '^fragment:')
equal "$(awk '{ print $4 }' <<<"$listed" | xargs)" 'early inlines reads checks added main'
[[ -n $(cairn show "$(awk '{ print $2; exit }' <<<"$listed")" | tr -d '\0') ]]
contains "$(cairn check ours.o)" 'to the same bytes'

# The modes never serve each other's results.
CAIRN_MODE=exact miss clang-22 -O2 -g a.c -c -o ours.o
contains "$(cairn explain ours.o)" 'CAIRN_MODE changed'
hits=$(counter hits)
CAIRN_VERIFY=1 cairn clang-22 -O2 -g a.c -c -o ours.o
equal "$(counter hits)" $((hits + 1))
cmp ours.o fresh.o

# Flags that reach the back end are in the keys, and others are not.
assembled clang-22 -O2 -g -Wall -Iunused -DUNUSED a.c
counts 6 0
assembled clang-22 -O2 -g -fno-unroll-loops a.c
counts 0 6

# Two files share what they instantiate, wherever it stands in them.
put shared.h 'template <class T> [[gnu::noinline]] T twice(T x) { static T sum; return sum += x; }' \
  '[[gnu::noinline]] inline const char *name() { return "name"; }'
put one.cc '#include "shared.h"' 'int one(int x) { return twice(x) + *name(); }'
put other/two.cc 'const char *first = "shifts the numbers of strings";' '#include "../shared.h"' \
  'long two(int x) { return twice(long{x}) + twice(x) + *name(); }'
assembled clang++-22 -O2 -g one.cc
counts 0 3
assembled clang++-22 -O2 -g other/two.cc
counts 2 2

CAIRN_MODE=function bypass bad_setting clang-22 -O2 -c a.c
