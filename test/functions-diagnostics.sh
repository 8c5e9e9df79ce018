#!/usr/bin/env bash
# The back end's warnings come again, at today's lines, when a fragment is reused. Its errors are
# clang's own.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

for debug in -g0 -g; do
  put a.c <<'END'
void use(char *);
__attribute__((warning("think twice"))) void doubtful(void);
static void helper(void) { doubtful(); }
void big(void) { char frame[999]; use(frame); }
void calls(void) { helper(); use(0); }
void loop(char *p) {
#pragma clang loop unroll(full)
  for (int i = 0; p[i]; i++) use(p + i);
}
END
  cc=(clang-22 -O2 "$debug" -Wframe-larger-than=100 a.c)
  assembled "${cc[@]}"
  for warning in frame-larger-than attribute-warning pass-failed; do
    contains "$(<"$TOP/ours.err")" "[-W$warning"
  done
  sed -i '1s/^/\n\n/; s/^void loop/\n&/' a.c
  assembled "${cc[@]}"
  counts 3 0
  sed -i '1s/^/#pragma clang diagnostic ignored "-Wpass-failed"\n/' a.c
  assembled "${cc[@]}"
  counts 3 0
  rejected "${cc[@]}" -Werror -c
done

put b.c '__attribute__((error("never"))) void forbidden(void);' 'void f(void) { forbidden(); }'
rejected clang-22 -O2 -c b.c
put b.c 'void f(void) { __asm__("no_such_instruction"); }'
rejected clang-22 -O2 -c b.c

# Only the whole module shows that this call is dead.
put c.c '__attribute__((error("never"))) void forbidden(void);' \
  '__attribute__((noinline)) static int f(int x) { if (x != 1) forbidden(); return x; }' \
  'int g(void) { return f(1); }'
miss clang-22 -O2 -c c.c
equal "$(logged .fragments)" diagnostic
