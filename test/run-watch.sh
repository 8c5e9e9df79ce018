#!/usr/bin/env bash
# --watch replaces changed functions in the running program, whose data stays.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put step.h 'static inline int step(void) { return 1; }'
put logic.c <<'EOF'
#include "step.h"
static int total;
const char *label(void) { return "total"; }
int advance(void) {
  static int calls;
  ++calls;
  return total += step();
}
EOF
put main.c <<'EOF'
#include <stdio.h>
int advance(void);
const char *label(void);
static void respond(int (*call)(void), const char *first) {
  int value = call();
  printf("%s %s %d %d\n", first, label(), value, call == advance);
}
int main(void) {
  setlinebuf(stdout);
  int (*kept)(void) = advance;
  const char *first = label();
  for (char line[99]; fgets(line, sizeof line, stdin) && *line != 'q';) respond(kept, first);
  puts("bye");
}
EOF
converse --watch -lm main.c logic.c
answers go 'total total 1 1'
reloads logic.c 's/+= step()/+= 10 * step()/'
contains "$(<"$TOP/said")" logic.c
answers go 'total total 11 1'
reloads step.h 's/return 1/return 2/'
answers go 'total total 31 1'
reloads logic.c 's/"total"/"sum"/' # The old text is still in use.
answers go 'total sum 51 1'

# New functions, variables and calls into libraries.
reloads logic.c '1a #include <math.h>\nstatic double fresh = 27; static int root(void) { return lround(cbrt(fresh)); }
s/10 \* step()/root() + calls/'
answers go 'total sum 59 1'

# An error leaves the program running.
provokes "error: use of undeclared identifier 'oops'" sed -i 's/root() + calls/oops/' logic.c
answers go 'total sum 68 1'
provokes nowhere sed -i 's/return total += oops/int nowhere(void); return total += nowhere()/' logic.c
answers go 'total sum 78 1'
reloads logic.c 's/+= nowhere()/+= 100/'
answers go 'total sum 178 1'

# Editors save in place, or move the old file away first.
in_place() { put logic.c "$(sed "$1" logic.c)"; }
provokes 'cairn: reloaded' in_place 's/+= 100/+= 200/'
answers go 'total sum 378 1'
with_backup() {
  mv logic.c logic.c~
  sed "$1" logic.c~ >logic.c
}
provokes 'cairn: reloaded' with_backup 's/+= 200/+= 1/'
answers go 'total sum 379 1'
equal "$(times_said restarting)" 0

# A program that has ended runs again.
provokes 'exited with status' answers quit bye
sed -i 's/"sum"/"again"/' logic.c
answers go 'again again 1 1'
hang_up INT

# So does one that never compiled, or that crashed.
mkdir inc
put late.c '#include "absent.h"' 'int main(void) { puts("runs"); fflush(stdout); *(volatile int *)0 = 1; }'
# The header comes while cairn still waits for another file.
put slow.cc '#include <regex>'
converse --watch -Iinc late.c slow.cc
wait_until has_said "'absent.h' file not found" 0
put inc/absent.h '#include <stdio.h>'
hears runs
wait_until has_said 'was ended by a signal' 0
sed -i 's/"runs"/"runs again"/' late.c
hears 'runs again'
hang_up TERM

# A callee is replaced even where it was inlined into hot code.
put hot.c <<'EOF'
#include <stdio.h>
static int isKnown(int value) { return __builtin_constant_p(value); }
static int callee(void) { return 1; }
int caller(void) { return isKnown(3) ? callee() : 0; }
int main(void) {
  for (char line[99]; fgets(line, sizeof line, stdin); fflush(stdout)) {
    int (*volatile call)(void) = caller;
    while (!call()) {}
    printf("%d\n", call());
  }
}
EOF
converse --watch hot.c
answers go 1
reloads hot.c 's/return 1;/return 2;/'
answers go 2
hang_up TERM

# A program that was linked through cairn, with an edit in its archive.
for source in main.c logic.c; do cairn clang-22 -c $source; done
ar rc liblogic.a logic.o
cairn clang-22 main.o liblogic.a -lm -o app
converse --watch ./app
answers go 'again again 1 1'
reloads logic.c 's/+= 1;/+= 5;/'
answers go 'again again 6 1'
hang_up TERM
