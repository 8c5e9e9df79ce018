#!/usr/bin/env bash
# C programs behave as their native builds.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

cp "$TEST_DIR"/programs/{linked_*,constructs}.c .
as_native -lm linked_main.c linked_other.c
as_native -lm linked_other.c linked_main.c -- 9
as_native -O2 -g -lm linked_main.c linked_other.c
as_native -fPIC -fvisibility=hidden -fstack-protector-all -lm linked_main.c linked_other.c
as_native -w constructs.c

# A program's own malloc serves libc too, from before any constructor.
put heap.c <<'EOF'
#include <stdio.h>
#include <string.h>
static _Alignas(16) char heap[1 << 20];
static size_t used;
void *malloc(size_t size) { used += (size + 15) & ~15; return heap + sizeof heap - used; }
void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return old ? memmove(malloc(size), old, size) : malloc(size); }
void free(void *block) { (void)block; }
int main(void) { char *copy = strdup("text"); printf("%d\n", copy > heap && copy < heap + sizeof heap); }
EOF
as_native heap.c

# Assembly, in a file of its own, at file scope and inline, with names that only it mentions.
put seven.S '#define SEVEN 7' '.globl seven' 'seven: jmp helper' '.section .note.GNU-stack, ""'
put assembly.c <<'EOF'
#include <stdio.h>
int seven(void), eight(void);
int helper(void) { return 7; }
__attribute__((used)) static int hidden(void) { return 8; }
__attribute__((used)) static int cell = 9;
__asm__(".text\n.globl eight\neight: jmp hidden");
static int nine(void) { int value; __asm__("movl cell(%%rip), %0" : "=r"(value)); return value; }
int main(void) { printf("%d %d %d\n", seven(), eight(), nine()); }
EOF
as_native assembly.c seven.S

# Common symbols, large zeroed data, helpers of the compiler's library, and vector arguments.
put common.c 'int common; void bump(void) { ++common; }'
put data.c <<'EOF'
#include <complex.h>
#include <stdio.h>
typedef double Vector __attribute__((vector_size(16)));
int common;
void bump(void);
static char large[300 << 20];
static _Alignas(4096) int aligned = 1;
static __int128 divide(__int128 a, __int128 b) { return a / b; }
static double complex square(double complex z) { return z * z; }
static Vector add(Vector a, Vector b) { return a + b; }
int main(void) {
  bump();
  large[sizeof large - 1] = 2;
  printf("%d %d %ld\n", common, large[sizeof large - 1], (long)&aligned % 4096);
  printf("%ld %g %g\n", (long)divide((__int128)1 << 70, 1 << 20), creal(square(3 * I)),
         add((Vector){1, 2}, (Vector){3, 4})[1]);
}
EOF
as_native -fcommon data.c common.c

# Flags apply to each language, and files may have any name.
put 'in c/value.h' '#define VALUE (BASE + 1)'
odd=$'odd \xff $name.c'
printf '\xef\xbb\xbf#include "value.h"\r\nint value(void) { int class = VALUE; return class; }\r\n' >"$odd"
put mixed.cc '#include <cstdio>' 'extern "C" int value();' \
  'int main() { std::printf("%d %s\n", value(), __FILE__); }'
as_native '-Iin c' -D BASE=4 "$odd" mixed.cc
as_native '-Iin c' -D BASE=5 "$odd" mixed.cc
