// See linked_main.c.
#include <setjmp.h>
#include <stdio.h>

typedef int Function(void);
typedef int Printer(const char*);

int shared(void) { return 7; }
int aliased(void) __attribute__((alias("shared")));
Function* const table[] = {shared};
Function* sharedFromOther(void) { return shared; }
Printer* putsFromOther(void) { return puts; }

int overridden(void) { return 2; }
int overriddenVariable = 2;
_Thread_local int perThread = 10;
__attribute__((used, section("registry"))) static const int entry = 12;

static int private(void) { return 200; }
int otherPrivate(void) { return private(); }

static Function* choose(void) { return private; }
int chosen(void) __attribute__((ifunc("choose")));

__attribute__((constructor(101))) static void first(void) { puts("constructor 101"); }
__attribute__((constructor)) static void last(void) { puts("constructor of other"); }
__attribute__((destructor)) static void earliest(void) { puts("destructor of other"); }

void leap(jmp_buf place, int depth) {
  if (depth == 0)
    longjmp(place, 42);
  leap(place, depth - 1);
}
