#!/usr/bin/env bash
# `cairn tune` copies functions of other files for the constants that pay, and for no others.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/tuning.sh
. "$TEST_DIR/tuning.sh"

put generic.h <<'EOF'
#include <stddef.h>
struct tree { struct tree *left, *right; long value; };
struct format { int shift, mask; };
void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));
void walk(struct tree *tree, void (*visit)(struct tree *, long *), long *state);
void walk_all(struct tree *trees, int count, void (*visit)(struct tree *, long *), long *state);
void blend(int *into, const int *from, int count, int mode);
long decode(const int *words, int count, const struct format *format);
long tally(const int *words, int count, int bias);
EOF
put generic.c <<'EOF'
#include "generic.h"
#include <stdio.h>
#include <string.h>
void sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  char held[32], *first = items;
  for (size_t next = 1; next < count; next++)
    for (char *at = first + next * size; at > first && compare(at - size, at) > 0; at -= size)
      memcpy(held, at, size), memcpy(at, at - size, size), memcpy(at - size, held, size);
}
void walk(struct tree *tree, void (*visit)(struct tree *, long *), long *state) {
  if (!tree) return;
  walk(tree->left, visit, state);
  visit(tree, state);
  walk(tree->right, visit, state);
}
__attribute__((noinline))
void walk_all(struct tree *trees, int count, void (*visit)(struct tree *, long *), long *state) {
  for (int i = 0; i < count; i++) walk(trees + i, visit, state);
}
void blend(int *into, const int *from, int count, int mode) {
  for (int i = 0; i < count; i++) switch (mode) {
    case 0: into[i] += from[i]; break;
    case 1: into[i] ^= from[i]; break;
    case 2: into[i] /= from[i] | 1; break;
    default: into[i] = 0;
  }
}
long decode(const int *words, int count, const struct format *format) {
  long sum = 0;
  for (int i = 0; i < count; i++) sum += format->mask ? words[i] & format->mask : words[i] / format->shift;
  return sum;
}
long tally(const int *words, int count, int bias) {
  for (int i = 0; i < count; i++) printf("%d\n", words[i] + bias);
  return count;
}
EOF
put main.c <<'EOF'
#include "generic.h"
#include <stdio.h>
static int up(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }
static int down(const void *a, const void *b) { return *(const long *)a < *(const long *)b; }
static void add(struct tree *tree, long *sum) { *sum += tree->value; }
static void mix(struct tree *tree, long *sum) { *sum = *sum * 3 % 1009 + tree->value; }
static const struct format masked = {0, 15}, divided = {8, 0};
int words[300], others[300];
long longs[300];
struct tree trees[300];
int main(int argc, char **argv) {
  int count = 300 - argc;
  long sum = 0;
  for (int i = 0; i < count; i++) {
    trees[i].value = longs[i] = others[i] = words[i] = i * 7919 % 1013;
    if (i) *(i % 2 ? &trees[(i - 1) / 2].left : &trees[(i - 1) / 2].right) = &trees[i];
  }
  sort(words, count, sizeof(int), up);
  sort(longs, count, sizeof(long), down);
  walk_all(trees, count, add, &sum);
  walk_all(trees, count, mix, &sum);
  blend(words, others, count, 0);
  blend(words, others, count, 1);
  blend(others, words, count, argc);
  if (argc > 1) sum += decode(words, count, &masked) + decode(others, count, &divided);
  printf("%ld %ld\n", sum + tally(words, argc, 1) + tally(others, argc, 2), longs[7]);
}
EOF
build clang-22 -O2 -- generic.c main.c
tune
behaves
behaves with arguments
for copy in 'sort(_, _, 4, up)' 'sort(_, _, 8, down)' 'walk_all(_, _, add, _)' 'walk(_, add, _)' \
  'walk(_, mix, _)' 'blend(_, _, _, 0)' 'blend(_, _, _, 1)' 'decode(_, _, &divided)'; do
  contains "$report" "  $copy: "
done
contains "$report" '1 indirect call can be inlined'
lacks "$report" tally
indirect_calls() { llvm-objdump-22 -j .text -d "$1" | grep -v %rip | grep -c 'call.*\*' || true; }
(($(indirect_calls program) >= 2)) || fail 'the plain program has no indirect calls'
equal "$(indirect_calls tuned)" 0

# A profile tells which calls never run.
tune --train '{}'
behaves with arguments
contains "$report" 'sort(_, _, 4, up)'
lacks "$report" decode

# The header asks for a copy that saves nothing, and suits every compiler.
put asked.c <<'EOF'
#include <cairn/specialize.h>
#include <stdio.h>
void greet(const char *name, CAIRN_SPECIALIZE int times) { printf("%s %d\n", name, times); }
void relay(int times) { greet("relayed", times); }
EOF
put asking.c 'void greet(const char *, int), relay(int);' \
  'int main(int n, char **v) { (void)v; greet("a", 1); greet("b", 2); greet("c", n); relay(3); return 0; }'
for compiler in 'gcc -std=c89' 'clang-14' 'g++ -xc++' 'clang-22'; do
  # shellcheck disable=SC2086 # It has flags.
  $compiler -I"$TEST_DIR/../include" -Wall -Wextra -pedantic -Werror -fsyntax-only asked.c
done
for compiler in gcc clang-22; do
  build "$compiler" -O2 -I"$TEST_DIR/../include" -- asked.c asking.c
  tunes_well
  for times in 1 2 3; do contains "$report" "greet(_, $times): CAIRN_SPECIALIZE asks for it"; done
done

# Each of 200 modes would pay, but the budget for growth ends first.
{
  echo 'unsigned hash(const unsigned *words, int count, unsigned mode) { unsigned h = 0;'
  echo 'for (int i = 0; i < count; i++) {'
  for step in {1..25}; do echo "h = h * $((step * 2 + 1)) + words[i] / (mode + $step);"; done
  echo '} return h; }'
} >hash.c
{
  echo 'unsigned hash(const unsigned *, int, unsigned), words[9] = {1000, 2000};'
  echo 'int main(int count, char **v) { unsigned h = 0;'
  for mode in {1..200}; do echo "h += hash(words, count, $mode);"; done
  echo 'return h % 100; }'
} >modes.c
build clang-22 -O2 -- hash.c modes.c
tune
behaves x
copies=$(sed -n 's/^Specialized \([0-9]*\) .*/\1/p' <<<"$report")
((copies > 0 && copies < 50)) || fail "$copies copies"
