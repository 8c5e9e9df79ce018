#!/usr/bin/env bash
# Under --watch, a name never keeps a meaning that a fresh build would not give it.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

loop=('#include <stdio.h>' 'int tick(void);'
  'int main(void) { setbuf(stdin, 0); setlinebuf(stdout); puts("started");'
  '  while (getchar() > 0) printf("%d\n", tick()); }')
put main.cc "${loop[@]}"
put main.c "${loop[@]}"

# begin ANSWER WORD...
begin() {
  converse --watch "${@:2}"
  hears started
  answers '' "$1"
}

# afresh REASON FILE SED_SCRIPT ANSWER
afresh() {
  restarts_for "$1" "$2" "$3"
  hears started
  answers '' "$4"
}

# A loop that is under way, with a callee that the optimiser would inline.
put inlined.c "${loop[@]}" 'int tick(void) { return 1; }'
begin 1 -O2 inlined.c
reloads inlined.c 's/return 1/return 2/'
answers '' 2
hang_up TERM

put order.cc <<'EOF'
static int (*first)(), (*second)();
static void setUp() {
  first = [] { return 1; };
  second = [] { return 2; };
}
struct Box { int value; Box(const int& given) : value(given) {} };
int small = 100, large = 200;
Box box(small);
struct Grid { int cells[2][3]; } grid;
int tick() {
  if (!first) setUp();
  static int calls;
  return box.value + grid.cells[0][0] + first() * 10 + second() + 1000 * ++calls;
}
EOF
begin 1112 main.cc order.cc
reloads order.cc 's/return 2/return 3/'
answers '' 2113
afresh lambdas order.cc '2a auto other = [] { return 9; }; other();' 1113
afresh calls order.cc '/if (!first)/a { static int calls; ++calls; }' 1113
afresh '' order.cc 's/box(small)/box(large)/' 1213
afresh '' order.cc 's/value(given)/value(given + 1)/' 1214
afresh Grid order.cc 's/\[2\]\[3\]/[3][2]/' 1214
hang_up TERM

put tick.c '__attribute__((weak)) int level = 1;' 'int tick(void) { return level; }'
put other.c 'int level = 2;' 'int spare(void) { return 0; }'
begin 2 main.c tick.c other.c
afresh level other.c '/level/d' 1
reloads tick.c 's/return level/__attribute__((weak)) int hook(void); return hook ? hook() : 5/'
answers '' 5
afresh hook other.c 's/^/int hook(void) { return 6; }/' 6
hang_up TERM

# A folder goes and comes back, as on a change of branches. Then a library changes.
put inc/value.h '#define VALUE 1'
put value.c '#include "inc/value.h"' 'int more(void); int tick(void) { return VALUE + more(); }'
archive() { echo "int more(void) { return $1; }" | clang-22 -c -xc - -o more.o && ar rc libmore.a more.o; }
archive 10
begin 11 main.c value.c libmore.a
rm -r inc
put inc/value.h '#define VALUE 1'
sleep 0.5
reloads inc/value.h s/1/2/
answers '' 12
archive 20
afresh libmore.a inc/value.h s/2/3/ 23
hang_up TERM
