#!/usr/bin/env bash
# What a unit cannot see of the rest of its file must not change the program, nor keep it from linking.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

# program EXPRESSION LINE...: a.c prints the expression.
program() {
  put a.c 'int printf(const char *, ...);' "${@:2}" \
    "int main(int count, char **words) { printf(\"%d\\n\", (int)($1)); }"
}
behaves() {
  program "$@"
  assembled clang-22 -std=gnu11 -O2 -w a.c
  runs_alike clang-22 -lm
}
whole() {
  program "${@:2}"
  miss clang-22 -O2 -w -c a.c
  equal "$(logged .fragments)" "$1"
}

both_names='__attribute__((noinline)) int f(void) { a = 1; b = 2; return a + (&a == &b); }'
behaves 'f()' 'int a; extern int b __attribute__((alias("a")));' "$both_names"
whole construct 'f()' 'int a; extern int b __attribute__((weak, alias("a")));' "$both_names"
whole construct 'f == g' 'void f(void) {} void g(void) __attribute__((weak, alias("f")));'

# The optimiser would turn these calls into ones to bcmp and exp2.
behaves 'same("abc", "axy", count + 2) + other(0, 0)' 'int memcmp(const void *, const void *, unsigned long);' \
  'static int bcmp(const void *a, const void *b) { return a == b ? 10 : 0; }' \
  'int (*other)(const void *, const void *) = bcmp;' \
  '__attribute__((noinline)) int same(char *a, char *b, long n) { return memcmp(a, b, n) == 0; }'
behaves 'power(count) + exp2[count]++' 'double pow(double, double); static int exp2[4];' \
  '__attribute__((noinline)) double power(double x) { return pow(2.0, x); }'

behaves a.x 'struct A { int x __attribute__((annotate("field"))); } a = {4};'

# These link only if the call is inlined, or found to be dead.
whole construct 'table.call(count)' \
  'extern inline __attribute__((gnu_inline, always_inline)) int next(int x) { return x + 1; }' \
  'static const struct { int (*call)(int); } table = {next};'
large="$(printf 'printf("%%d", %s); ' {1..40})"
behaves 'show(0)' "inline int show(int all) { if (all) { $large } return 3; }"
behaves 'line(__LINE__)' 'void not_constant(void);' \
  'static inline __attribute__((always_inline)) int line(int l) {' \
  '  if (!__builtin_constant_p(l)) not_constant(); return l; }'
behaves 'once(count)' "static int once(int all) { $(printf 'printf("%%d", %s); ' {1..30}) return all; }"
[[ $(llvm-nm-22 ours.o) != *once* ]] || fail "the only call to a static was not inlined"
behaves 'flat(count) + flat(0)' "static int large(int all) { if (all) { $large } return 3; }" \
  '__attribute__((flatten)) int flat(int x) { return large(x) + large(x > 1); }'
[[ $(llvm-nm-22 ours.o) != *large* ]] || fail "flatten left a call"

behaves 'copy(words, count)' 'struct Big { char bytes[999]; } one, two;' 'void first(void) { one = two; }' \
  'extern void *memcpy(void *, const void *, unsigned long) __attribute__((weak));' \
  'int copy(void *to, long n) { void *(*volatile f)() = memcpy; return f != 0; }'
contains "$(llvm-nm-22 ours.o)" 'w memcpy'

whole assembly 0 'void f(void) { __asm__(".pushsection notes, \"a\"; .byte 1; .popsection"); }' \
  'void g(void) { __asm__(".pushsection notes; .byte 2; .popsection"); }'

# The count behind %= must not run on from one unit to the next.
for instruction in nop pause; do
  behaves 1 "void f(void) { __asm__ volatile(\"again%=: $instruction\" ::: \"memory\"); }" \
    'void g(int x) { __asm__ volatile("nop; again%=: nop" :: "r"(x) : "memory"); }'
done
counts 2 1

# A ring of small functions, as in a generated state machine.
size=1500
for ((n = 0; n < size; n++)); do echo "int s$n(int);"; done >a.c
for ((n = 0; n < size; n++)); do
  echo "int s$n(int x) { return x < 2 ? x : x & 1 ? s$(((n + 1) % size))(x / 2) : s$(((n + size - 1) % size))(x / 2); }"
done >>a.c
# A sanitizer's shadow takes terabytes of address space.
[[ -v SANITIZED ]] || ulimit -v 1500000
CAIRN_SERVER=0 cairn clang-22 -O1 -c a.c
contains "$(cairn explain a.o)" "of $size functions"
