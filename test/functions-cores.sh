#!/usr/bin/env bash
# An object does not depend on how many cores compiled it, and the jobserver gets its tokens back.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

for n in $(seq 150); do
  echo "static int g$n(int x) { return x * $n; }"
  echo "int f$n(int *p, int n) { int s = 0; while (n--) s += g$n(p[n]) / (s | 1); return s; }"
done >a.c
export CAIRN_RECACHE=1 CAIRN_SERVER=0
taskset --cpu-list "$(taskset --cpu-list --pid $$ | grep -oE '[0-9]+$')" "$CAIRN" clang-22 -O2 -g -c a.c -o one.o

# In a namespace of its own, the machine can be made to look idle.
put loadavg '0.00 0.00 0.00 1/100 1'
idle() { unshare --map-root-user --mount sh -c 'mount --bind loadavg /proc/loadavg && exec "$@"' - "$@"; }
idle true || skip "mount namespaces are forbidden"
(($(nproc) > 1)) || skip "there is one core"

# helpers COMMAND...: how many copies of itself the worker makes.
helpers() {
  idle strace -f -qq -o trace -e trace=prctl "$@"
  cmp one.o a.o
  grep -c 'prctl(PR_SET_PDEATHSIG, SIGKILL' trace || true
}
compile=("$CAIRN" clang-22 -O2 -g -c a.c)
alone=$(MAKEFLAGS='-j2 --jobserver-auth=-2,-2' helpers "${compile[@]}")
(($(helpers "${compile[@]}") > alone))

# Make's pipe reaches only recipes that start with +, and with -j2 it holds one token.
# shellcheck disable=SC2016
put Makefile 'plus: ; +@$(COMPILE)' 'plain: ; @$(COMPILE)'
equal "$(helpers make -j2 plus COMPILE="${compile[*]}" 2>make.err)" $((alone + 1))
equal "$(<make.err)" '' # Make complains if a token is missing at its end.
equal "$(helpers make -j2 plain COMPILE="${compile[*]}")" "$alone"

mkfifo tokens
exec 7<>tokens
equal "$(MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/tokens" helpers "${compile[@]}")" "$alone"
printf x >&7
equal "$(MAKEFLAGS="-j2 --jobserver-auth=fifo:$PWD/tokens" helpers "${compile[@]}")" $((alone + 1))
read -r -n 1 -t 5 -u 7 token
equal "$token" x
