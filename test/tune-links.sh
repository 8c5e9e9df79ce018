#!/usr/bin/env bash
# A tuned program is linked as the program was: the same definitions prevail, in the same order.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/tuning.sh
. "$TEST_DIR/tuning.sh"

# announce NAME: a constructor, a destructor and a static whose name other files have too.
announce() {
  printf '%s\n' '#include <stdio.h>' "static const char *name = \"$1\";" \
    '__attribute__((constructor)) static void start(void) { printf("start %s\n", name); }' \
    '__attribute__((destructor)) static void end(void) { printf("end %s\n", name); }'
}
put main.c "$(announce main)" 'int member(void), alien(void), assembled(void), inlined(void);' \
  '__attribute__((weak)) int choice(void) { return 1; }' 'extern __thread int counter;' \
  'int called_back(void) { return 7; }' 'int called_by_assembly(void) { return 8; }' \
  'int main(void) { printf("%d %d %d %d %d\n", member(), alien(), assembled(), inlined(), choice());' \
  '  return ++counter - 6; }'
put one/member.c "$(announce one)" 'int deep(void); int member(void) { return deep() + 1; }'
put two/member.c "$(announce two)" '__thread int counter = 5;' \
  'int deep(void) { return 20; } int choice(void) { return 2; }'
put unused.c "$(announce unused)" 'int unused(void) { return 0; }'
put alien.c "$(announce alien)" 'int called_back(void); int alien(void) { return called_back(); }'
put assembled.S '.globl assembled' 'assembled: jmp called_by_assembly' '.section .note.GNU-stack'
put $'caf\xe9 top.c' '__asm__(".text; .globl inlined; inlined: xor %eax, %eax; ret");'

# check COMPILER ARCHIVE_MODE FLAG...
check() {
  local compiler=$1 mode=$2 source
  shift 2
  for source in main.c one/member.c two/member.c unused.c assembled.S $'caf\xe9 top.c'; do
    cairn "$compiler" -w -O2 "$@" -c "$source" -o "${source%.*}.o"
  done
  "$compiler" -w -O2 "$@" -c alien.c
  rm -f libparts.a
  llvm-ar-22 "$mode" libparts.a two/member.o unused.o one/member.o
  cairn "$compiler" -w "$@" main.o alien.o assembled.o $'caf\xe9 top.o' -L. libparts.a -o program
  tunes_well
  contains "$report" $'Linked as they are:\n'
  contains "$report" '  assembled.o'
  lacks "$report" member
}
check clang-22 qc
contains "$report" '  alien.o'
check clang-22 qcT -fuse-ld=lld -fno-pie -no-pie -O0 -g
check clang-22 qc -fuse-ld=mold -ffunction-sections -Wl,--gc-sections,-Map=map
check clang-22 qc -fuse-ld=lld -flto=thin
check gcc qc -static -fcf-protection
CAIRN_TICKETS=1 check gcc qc -fuse-ld=gold

# One command may compile and link.
cairn clang-22 -O2 main.c one/member.c two/member.c alien.c assembled.S $'caf\xe9 top.c' -o program
tunes_well

# The build's objects may be gone.
build clang-22 -O2 -DOTHER -- main.c one/member.c two/member.c alien.c assembled.S $'caf\xe9 top.c'
rm ./*.o
tunes_well

# A file may list a constructor by hand.
put first.c "$(announce first)" 'int main(void) { return 0; }'
put listed.c 'static void start(void) { __builtin_printf("listed\n"); }' \
  '__attribute__((used, section(".init_array"))) static void (*entry)(void) = start;'
build clang-22 -O2 -- first.c listed.c
tune
behaves

# Inline assembly names a static, and so does that of another file.
for number in 1 2; do
  put "reads$number.c" "__attribute__((used)) static int own = $number;" \
    "int read$number(void) { int n; __asm__(\"mov own(%%rip), %0\" : \"=r\"(n)); return n; }"
done
put readers.c 'int read1(void), read2(void); int main(void) { return read1() * 10 + read2(); }'
build clang-22 -O2 -- reads1.c reads2.c readers.c
tune
behaves

# Without optimization, a signed sum wraps around.
put overflow.c 'int main(int count, char **v) { int n = __INT_MAX__ - 1 + count; return n + 1 > n; }'
build clang-22 -O0 -- overflow.c
tune
behaves

# What only GCC compiles stays as it is.
put nested.c 'int outer(int n) { int inner(void) { return n + 1; }' \
  '  int (*volatile on_stack)(void) = inner; return on_stack(); }'
put caller.c 'int outer(int); int main(void) { return outer(-1); }'
put parallel.c 'int threads;' '__attribute__((constructor)) static void count(void) {' \
  '#pragma omp parallel num_threads(2)' '__sync_fetch_and_add(&threads, 1);' \
  '__builtin_printf("%d\n", threads); }'
for name in nested caller; do cairn gcc -O2 -c "$name.c"; done
cairn gcc -O2 -fopenmp -c parallel.c
cairn gcc -fopenmp nested.o caller.o parallel.o -s -o program
tunes_well
contains "$report" $'  nested.o\n  parallel.o'
contains "$report" stripped

# So does what clang would take, but in another sense.
put order.c 'struct __attribute__((scalar_storage_order("big-endian"))) big { int value; };' \
  'int order(void) { union { struct big big; char first; } both = {{1}}; return both.first; }'
put wraps.c '#pragma GCC optimize("wrapv")' 'int grows(int n) { return n + 1 > n; }'
put bits.c 'struct { int two : 2; } bits = {3};' 'int field(void) { return bits.two; }'
put senses.c 'int order(void), grows(int), field(void);' \
  'int main(void) { __builtin_printf("%d %d %d\n", order(), grows(__INT_MAX__), field()); }'
for name in order wraps senses; do cairn gcc -w -O2 -c "$name.c"; done
cairn gcc -O2 -funsigned-bitfields -c bits.c
cairn gcc order.o wraps.o bits.o senses.o -o program
tune
behaves
lacks "$report" senses.o

# A library calls back into the program, which also overrides one of its functions.
put library.c 'int hook(void), other(void); int entry(void) { return hook() + other(); }'
put other.c 'int other(void) { return 100; }'
put host.c '#include <dlfcn.h>' '#include <stdio.h>' 'int entry(void);' \
  'int hook(void) { return 1; } int other(void) { return 10; } int sought(void) { return 5; }' \
  'int main(void) { printf("%d %d\n", entry(), ((int (*)(void))dlsym(0, "sought"))()); }'
for name in library other; do cairn clang-22 -O2 -fPIC -c "$name.c"; done
cairn clang-22 -shared library.o other.o -o libentry.so
cairn clang-22 -O2 -c host.c
# shellcheck disable=SC2016 # It is for the loader.
cairn clang-22 host.o -L. -lentry -rdynamic -Wl,-rpath,'$ORIGIN' -o program
tunes_well
cairn tune libentry.so -o libentry.so --train 'LD_PRELOAD={} ./program' &>/dev/null
equal "$(./program)" '11 5'

# It also overrides a function for the calls from that function's own file.
put hooked.c '__attribute__((noinline)) int sum(const int *all, int count, int by) { int total = 0;' \
  '  while (count--) total += by ? all[count] / by : 1; return total; }' \
  'int one(void) { return 1; }' \
  'int entry(const int *all, int count) { return sum(all, count, 8) + sum(all, count, 0) + one(); }'
put hooks.c 'int entry(const int *, int), all[3]; int one(void) { return 20; }' \
  'int sum(const int *all, int count, int by) { return 100; }' \
  'int main(void) { __builtin_printf("%d\n", entry(all, 3)); }'
for command in 'gcc -O2' 'clang-22 -O0' 'clang-22 -O2'; do
  # shellcheck disable=SC2086 # It has flags.
  build $command -fPIC -shared -- hooked.c
  clang-22 hooks.c ./program -o host
  expected=$(./host)
  tune
  mv tuned program
  equal "$(./host)" "$expected"
done

# GNU ld wraps only the calls from other files, and lld all of them.
put wrapped.c '__attribute__((noinline)) int value(int n) { static int sum; return sum += n; }' \
  'int near(void) { return value(1); }'
put wrapper.c 'int __real_value(int), value(int), near(void);' \
  'int __wrap_value(int n) { return __real_value(n * 10); }' \
  'int main(void) { int a = near(); return __builtin_printf("%d %d\n", a, value(2)) < 0; }'
for linker in bfd lld; do
  build clang-22 -w -O2 -fuse-ld="$linker" -Wl,--wrap=value -- wrapped.c wrapper.c
  tunes_well
done

# Each construct that a compiler must get right.
cp "$TEST_DIR"/programs/constructs.{c,cc} .
build clang-22 -w -O2 -g -- constructs.c
tunes_well
build clang++-22 -w -std=c++20 -O2 -g -- constructs.cc
tunes_well
