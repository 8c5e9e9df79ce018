// Much of what C and its GNU extensions let a file hold, each with an effect on the output.
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define APART __attribute__((noinline))

int common_counter;
static int never_written = 7;
_Thread_local int per_thread = 3;
static _Thread_local int own_per_thread;
extern int absent(void) __attribute__((weak));
__attribute__((visibility("hidden"))) int hidden_value = 11;
__attribute__((used, retain)) static int kept(void) { return 5; }

__attribute__((constructor(300))) static void second(void) { puts("second"); }
__attribute__((constructor(200))) static void first(void) { puts("first"); }
__attribute__((constructor)) static void third(void) { puts("third"); }
__attribute__((constructor)) static void fourth(void) { puts("fourth"); }
__attribute__((destructor)) static void last(void) { puts("last"); }

__attribute__((section("registry"), used)) static const int entry_a = 1;
__attribute__((section("registry"), used)) static const int entry_b = 20;
extern const int __start_registry[], __stop_registry[];
__attribute__((section(".text.special"))) APART int special(int x) { return x * never_written; }

int target(int x) { return x + hidden_value; }
int nickname(int) __attribute__((alias("target")));
int weak_name(int) __attribute__((weak, alias("target")));
extern int other_name __attribute__((alias("hidden_value")));
static int slow(void) { return 1; }
static int (*resolve(void))(void) { return slow; }
int chosen(void) __attribute__((ifunc("resolve")));
__attribute__((target_clones("avx2", "default"))) int cloned(int x) { return x * 3; }

// A static with a library function's name, and other habits.
static int calls;
APART static double floor(double x) { return ++calls + x; }

APART static int machine(const char* op) {
  static void* const table[] = {&&add, &&twice, &&stop};
  int x = 1;
  goto* table[*op++ - '0'];
add:
  x += 3;
  goto* table[*op++ - '0'];
twice:
  x *= 2;
  goto* table[*op++ - '0'];
stop:
  return x;
}

APART static const char* name_of(int n) {
  switch (n) {
  case 0:
    return "zero";
  case 1:
    return "one";
  case 2:
    return "two";
  case 3:
    return "three";
  }
  return "";
}

static const char* label(void) { return "label"; }
APART const char* label_elsewhere(void) { return label(); }

__attribute__((used)) static int by_name = 40;
APART int by_assembly(int x) {
  __asm__("addl by_name(%%rip), %0\n jmp 1f\n .p2align 3\n1:" : "+r"(x));
  __asm__ goto("test %0, %0; jz %l1" : : "r"(x) : : zero);
  return x;
zero:
  return -1;
}

APART static double sum(int count, ...) {
  va_list list;
  va_start(list, count);
  double total = 0.5;
  while (count-- > 0)
    total += va_arg(list, double) * 1.25;
  va_end(list);
  return total;
}

struct Big {
  long parts[6];
};
APART static struct Big twice(struct Big big) {
  big.parts[5] *= 2;
  return big;
}

static jmp_buf way_back;
APART static void leave(int line) { longjmp(way_back, line); }
static int noted;
static int scaled(int line, int by) { return line * by + (line == 1) + (char)line; }

int main(int count, char**) {
  int registered = 0;
  for (const int* entry = __start_registry; entry < __stop_registry; ++entry)
    registered += *entry;
  own_per_thread += per_thread + count;
  printf("%d %d %d %d\n", registered, special(count), own_per_thread, absent ? absent() : -1);
  printf("%d %d %d %d %d\n", nickname(1), weak_name(2), other_name, chosen(), cloned(count));
  const double floored = floor(count / 2.0);
  printf("%g %d %d %s\n", floored, calls, machine("00102" + count - 1), name_of(count + 1));
  printf("%d %d %g\n", label() == label_elsewhere(), by_assembly(count), sum(2, 1.0, 2.0));
  printf("%ld %d\n", twice((struct Big){{[5] = 21}}).parts[5], common_counter++);
  noted = __LINE__;
  printf("%d %d\n", noted, scaled(__LINE__, count + 2));
  const int line = setjmp(way_back);
  if (line == 0)
    leave(__LINE__);
  printf("%d\n", line);
}
