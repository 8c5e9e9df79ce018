#!/usr/bin/env bash
# `cairn tune` moves cold code out and packs hot code. Unwinding and debugging still work.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/tuning.sh
. "$TEST_DIR/tuning.sh"

put paths.cc <<'EOF'
#include <cstdio>
#include <cstdlib>
#include <execinfo.h>
#define KEPT extern "C" __attribute__((noinline))
#define CHATTER(n) for (int i = 0; i < 3; i++) std::printf("%d %d %d\n", n, n * i, n / 7)
struct Guard {
  int number;
  ~Guard() { std::printf("unwound %d %d\n", number, number * 3); }
};
KEPT __attribute__((cold)) void complain(int n) {
  void* frames[32];
  std::printf("complaint %d under %d frames\n", n, backtrace(frames, 32));
}
KEPT int by_cold(int n) {
  if (n == 1) { CHATTER(n); complain(n); std::puts("complained"); }
  return n + 1;
}
KEPT int by_noreturn(int n) {
  if (n == 2) { CHATTER(n); std::exit(9); }
  return n + 2;
}
KEPT int by_trap(int n) {
  if (n == 99) { CHATTER(n); __builtin_trap(); }
  return n + 3;
}
KEPT int by_expect(int n) {
  if (__builtin_expect(n == 3, 0)) { CHATTER(n); }
  return n + 4;
}
KEPT int by_throw(int n) {
  if (n == 4) { Guard guard{n}; CHATTER(n); throw n; }
  return n + 5;
}
KEPT int by_catch(int n) {
  try { Guard guard{n}; return by_throw(n); } catch (int thrown) { CHATTER(thrown); return -1; }
}
KEPT int by_chance(int n) {
  if (n == 5) { CHATTER(n); }
  return n + 6;
}
EOF
put main.cc '#include <cstdlib>' '#include <cstdio>' \
  'extern "C" int by_cold(int), by_noreturn(int), by_trap(int), by_expect(int), by_catch(int), by_chance(int);' \
  'int main(int, char** words) { int n = std::atoi(words[1]); for (int i = 0; i < 200; i++, n += 100)' \
  '  std::printf("%d\n", by_cold(n) + by_noreturn(n) + by_trap(n) + by_expect(n) + by_catch(n) + by_chance(n)); }'
build clang++-22 -O2 -g -- paths.cc main.cc

still_works() {
  local number trace
  for number in 0 1 2 3 4 5; do behaves "$number"; done
  trace=$(gdb -nx -batch -ex 'break complain' -ex run -ex bt --args ./tuned 1 2>&1)
  grep -qE '^#1 .* by_cold \(n=.*paths.cc:15$' <<<"$trace" || fail "$trace"
  grep -qE '^#2 .* main \(.*main.cc:5$' <<<"$trace" || fail "$trace"
  llvm-dwarfdump-22 --verify --quiet tuned
}

tune
still_works
for name in by_cold by_noreturn by_trap by_expect by_throw; do
  lacks "$(code_of "$name")" printf
  contains "$(code_of "$name.cold")" printf
done
lacks "$(code_of by_catch)" __cxa_begin_catch
contains "$(code_of by_catch.cold)" __cxa_begin_catch
contains "$(code_of by_chance)" printf

tune --train '{} 0 >/dev/null'
still_works
lacks "$(code_of by_chance)" printf
# Now the exception's path is the one that ran.
tune --train '{} 4 >/dev/null'
still_works

# An interpreter: control jumps into the middle of loops, and few of its paths return.
{
  echo '#include <stdio.h>'
  echo 'int main(int count, char **v) { unsigned char code[64]; unsigned n = count, at = 0, left = 100000;'
  echo "static void *const labels[] = {$(printf '&&op%d, ' {0..23})};"
  echo 'for (int i = 0; i < 64; i++) code[i] = i * count % 12; goto *labels[code[0]];'
  for op in {0..23}; do
    echo "op$op: n = n * $((op * 2 + 3)) + left; while (n % 5 == 0) n = n / 5 + 1;"
    if ((op >= 12)); then echo "printf(\"$op %u\", n);"; else echo "getchar_unlocked();"; fi
    echo "if (!--left) return n & 1; goto *labels[code[++at & 63]];"
  done
  echo '}'
} >interpreter.c
build clang-22 -O2 -fno-inline -- interpreter.c
tune --train '{} </dev/null; true'
behaves </dev/null
lacks "$(code_of main.cold)" getchar
contains "$(code_of main.cold)" printf

# Forty hot functions, each with a page of code that never runs.
for number in {1..40}; do
  echo "__attribute__((noinline)) unsigned step$number(unsigned n) { if (n == $((number + 64))) {"
  for call in {1..200}; do echo "printf(\"%u %u\", n + $call, $((number * 1000 + call)));"; done
  echo "} return n * 33 + $number; }"
done >steps.h
put '<b>steps.c' '#include <stdio.h>' '#include "steps.h"' \
  "int main(int count, char **v) { unsigned n = 1000 * count; for (int i = 0; i < 1000; i++) {" \
  "$(printf 'n = step%d(n | 64);\n' {1..40})" '} printf("%u\n", n); }'
build clang-22 -O2 -- '<b>steps.c'
mv program '<b>program'
report=$(cairn tune '<b>program' -o tuned --train '{}' --report report.html 2>/dev/null)
mv '<b>program' program
behaves
pages_of() { nm "$1" | sed -n 's/... . step[0-9]*$//p' | sort -u | wc -l; }
(($(pages_of program) >= 35)) || fail 'the plain program is dense already'
equal "$(pages_of tuned)" 1
read -r before after < <(sed -n 's/^Hot pages (99% of instructions)//p' <<<"$report")
((before >= 30 && after == 1)) || fail "$report"
contains "$report" 'Start-up pages'
grep -qE 'Moved out as cold: 1[0-9]{2}(\.[0-9])? KB split from 40 functions' <<<"$report" ||
  fail "$report"
page=$(<report.html)
contains "$page" '&lt;b&gt;program'
lacks "$page" '<b>'
equal "$(sed -n '/<h3>After/,/<\/div>/p' report.html | grep -c '<i class=h4 ')" 1
