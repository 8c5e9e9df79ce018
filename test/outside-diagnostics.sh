#!/usr/bin/env bash
# An outside compiler's messages are the plain command's, on a terminal too, and failures are
# never stored.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c "int f(void) { $(printf '%100s' '') int idle; return 0; }"
put bad.c 'int f(void) { return missing; }'
for cc in gcc clang-14; do
  RUN=()
  cached "$cc" -Wall -c a.c
  put bad.o old
  rejected "$cc" -c bad.c
  rejected "$cc" -c bad.c

  RUN=(on_terminal)
  cached "$cc" -Wall -c a.c
  contains "$(<"$TOP/ours/stdout")" $'\e['
  rejected "$cc" -c bad.c
done

hit gcc -Wall -c a.c
cp "$TOP/ours/stdout" "$TOP/wide"
WIDTH=40 cached gcc -Wall -c a.c
if cmp -s "$TOP/ours/stdout" "$TOP/wide"; then fail "the width made no difference to GCC"; fi
