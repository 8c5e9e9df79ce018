#!/usr/bin/env bash
# --watch restarts the program, and says why, when a change cannot be applied safely.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put state.h <<'EOF'
struct State { int low; int high; };
struct Shape {
  virtual int sides() { return 3; }
  virtual int corners() { return 4; }
};
int scale(int value);
extern int limit;
EOF
put state.cc '#include "state.h"' 'int limit = 5;' 'int scale(int value) { return value * 2; }'
put main.cc <<'EOF'
#include "state.h"
#include <stdio.h>
static int compute() { return 1; }
int computed = compute() + 1;
static void respond(State* state, Shape* shape) {
  printf("%d %d %d %d\n", (int)scale(++state->low), limit, shape->sides(), computed);
}
int main() {
  setlinebuf(stdout);
  setbuf(stdin, nullptr);
  puts("started");
  State* state = new State{};
  Shape* shape = new Shape;
  for (char line[99]; fgets(line, sizeof line, stdin);) respond(state, shape);
}
EOF
converse --watch main.cc state.cc
hears started
answers go '2 5 3 2'

# afresh REASON FILE SED_SCRIPT ANSWER
afresh() {
  restarts_for "$1" "$2" "$3"
  hears started
  answers go "$4"
}
afresh limit state.cc 's/limit = 5/limit = 6/' '2 6 3 2'
afresh State state.h 's/int low;/long extra; int low;/' '2 6 3 2'
# The size and the members' types stay the same.
afresh State state.h 's/int low; int high;/int high; int low;/' '2 6 3 2'
afresh Shape state.h '/sides/{h;d}; /corners/G' '2 6 3 2'
afresh computed main.cc 's/compute() + 1/compute() + 2/' '2 6 3 3'

# The return type is not in the function's symbol.
provokes 'cairn: restarting: ' sed -i 's/^int scale/double scale/' state.h state.cc
contains "$(tail -n 1 "$TOP/said")" scale
hears started
answers go '2 6 3 3'

# These are safe.
reloads state.h 's/return 3/return 8/'
answers go '4 6 8 3'
reloads state.cc '1a // A comment.
s/value \* 2/value * 3/'
answers go '9 6 8 3'
hang_up TERM

put sign.c '#include <stdio.h>' 'static int pick(int a) { return a; }' \
  'static void respond(void) { printf("%d\n", pick(1)); }' \
  'int main(void) { setlinebuf(stdout); puts("started"); while (getchar() > 0) respond(); }'
converse --watch sign.c
hears started
answers '' 1
restarts_for pick sign.c 's/int a) { return a/int a, int b) { return b/; s/pick(1)/pick(1, 2)/'
hears started
answers '' 2
restarts_for ': extra is new' sign.c 's/^static int pick/static _Thread_local int extra = 1; &/; s/return b/& + extra/'
hears started
answers '' 3
hang_up TERM
