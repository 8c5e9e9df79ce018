#!/usr/bin/env bash
# The server starts on a miss, holds none of the build's pipes, and ends when it has no purpose.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c '#include <stddef.h>' 'int a;'

CAIRN_SERVER=0 restarts no_server clang-22 -c a.c
hit clang-22 -c a.c
equal "$(server_pid)" ''

# `cat` ends only when nothing holds the pipe, here also as descriptor 7.
# shellcheck disable=SC2016
timeout 20 bash -c '"$0" clang-22 -O1 -c a.c 2>&1 7>&1 | cat' "$CAIRN"
server=$(server_pid)
checkpoint=$(pgrep -P "$server" | tail -n 1)
contains "$(cairn server status)" 'checkpoints: 1'
cairn server stop >/dev/null
wait_until has_ended "$server"
wait_until has_ended "$checkpoint"

miss clang-22 -O2 -c a.c
server=$(server_pid)
rm -r "$CAIRN_DIR"
wait_until has_ended "$server"

# Clients in another context get a server of their own.
miss clang-22 -O2 -c a.c
echo 'int b;' >>a.c
RUN=(nice)
restarts none_yet clang-22 -O2 -c a.c
equal "$(server_pid | wc -l)" 2
if unshare -rm true 2>/dev/null; then
  echo 'int c;' >>a.c
  RUN=(unshare -rm)
  restarts none_yet clang-22 -O2 -c a.c
fi
RUN=()
cairn server stop >/dev/null
equal "$(server_pid)" ''

# Servers that only ever get one job do not pile up.
for n in 1 2 3 4 5; do nice -n $n "$CAIRN" clang-22 -DN=$n -c a.c; done
are_few() { (($(server_pid | wc -l) <= 3)); }
wait_until are_few

# Short of descriptors, a server drops checkpoints and goes on.
(
  ulimit -n 32
  for n in {1..30}; do cairn clang-22 -DFEW="$n" -c a.c; done
  echo 'int d;' >>a.c
  resumes clang-22 -DFEW=30 -c a.c
)
