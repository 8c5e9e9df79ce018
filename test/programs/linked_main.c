// With linked_other.c: what C programs count on a linker and a loader for.
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef int Function(void);
typedef int Printer(const char*);

Function shared, aliased, chosen, otherPrivate;
Function* sharedFromOther(void);
Printer* putsFromOther(void);
void leap(jmp_buf place, int depth);
extern Function* const table[];
extern _Thread_local int perThread;
extern const int __start_registry[], __stop_registry[];

__attribute__((weak)) Function absent;
__attribute__((weak)) extern int absentVariable;
__attribute__((weak)) int overridden(void) { return 1; }
__attribute__((weak)) int overriddenVariable = 1;
__attribute__((used, section("registry"))) static const int entry = 30;
static int private(void) { return 100; }
static int twin(void) { return 100; }

__attribute__((constructor(200))) static void second(void) { puts("constructor 200"); }
__attribute__((constructor)) static void third(void) { puts("constructor of main"); }
__attribute__((destructor)) static void early(void) { puts("destructor of main"); }
__attribute__((destructor(200))) static void late(void) { puts("destructor 200"); }
static void firstHandler(void) { puts("first handler"); }
static void secondHandler(void) { puts("second handler"); }

static int interpret(const char* code) {
  static const void* const labels[] = {&&add, &&twice, &&end};
  int value = 0;
  goto* labels[*code++ - '0'];
add:
  ++value;
  goto* labels[*code++ - '0'];
twice:
  value *= 2;
  goto* labels[*code++ - '0'];
end:
  return value;
}

static double sum(int pairs, ...) {
  va_list list;
  va_start(list, pairs);
  double total = 0;
  while (pairs-- > 0) {
    total += va_arg(list, int);
    total *= va_arg(list, double);
  }
  va_end(list);
  return total;
}

struct Wide {
  long words[5];
};

static struct Wide crowded(long a, long b, long c, long d, long e, long f, long g, long h, long i,
                           float j, double k, long double l) {
  return (struct Wide){{a + 2 * b + 3 * c, d - e, f * g, h - i, (long)(j * k * l)}};
}

static int readErrno(void) { return errno; }
static int descending(const void* a, const void* b) { return *(const int*)b - *(const int*)a; }
static int inFork(int number) { return number + perThread; }

int main(int argc, char** argv) {
  atexit(firstHandler);
  atexit(secondHandler);
  Function* const before = shared;
  Function* volatile privates[] = {private, twin};
  shared();
  printf("equal: %d %d %d %d %d\n", before == sharedFromOther(), table[0] == shared,
         sharedFromOther() == aliased, putsFromOther() == puts, privates[0] == privates[1]);
  printf("weak: %d %d %d %d\n", !absent, !&absentVariable, overridden(), overriddenVariable);
  printf("private: %d %d, ifunc: %d\n", private(), otherPrivate(), chosen());
  for (const int* each = __start_registry; each < __stop_registry; ++each)
    printf("entry %d\n", *each);
  printf("goto: %d\n", interpret("0010112"));
  printf("varargs: %g\n",
         sum(10, 1, .5, 2, 1.5, 3, 2.5, 4, .25, 5, 2., 6, 3., 7, .125, 8, 4., 9, 1., 10, 7.));
  const struct Wide wide = crowded(1, 2, 3, 4, 5, 6, 7, 8, 9, 1.5F, 2.5, 100.L);
  for (int index = 0; index < 5; ++index)
    printf("%ld\n", wide.words[index]);

  jmp_buf place;
  const int value = setjmp(place);
  if (value == 0)
    leap(place, 5);
  printf("longjmp: %d\n", value);

  errno = EDOM;
  printf("errno: %d\n", readErrno());
  int numbers[] = {2, 9, 4};
  qsort(numbers, 3, sizeof *numbers, descending);
  struct stat status;
  printf("libc: %d %g %d\n", numbers[0], cbrt(8. * argc), stat("/", &status));

  fflush(stdout);
  for (int number = 0; number < 4; ++number)
    if (fork() == 0)
      _exit(inFork(number));
  int total = 0;
  for (int ending; wait(&ending) > 0;)
    total += WEXITSTATUS(ending);
  printf("forks: %d %d\n", total, inFork(0));
  if (argv[1])
    exit(atoi(argv[1]));
  return 3;
}
