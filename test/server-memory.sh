#!/usr/bin/env bash
# Checkpoints stay within CAIRN_MEMORY, and a file that is being edited keeps its own.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_MEMORY=80M
for n in {0..15}; do put "$n.c" '#include <stdio.h>' "int n = $n;"; done
miss clang-22 -c 0.c
echo 'int edited;' >>0.c
resumes clang-22 -c 0.c
for n in {1..15}; do cairn clang-22 -c "$n.c"; done

is_within_budget() {
  local kilobytes=0 process
  for process in $(pgrep -s "$(server_pid)"); do
    kilobytes=$((kilobytes + $(awk '/^Pss_Anon/ { n = $2 } END { print n + 0 }' "/proc/$process/smaps_rollup" 2>/dev/null || echo 0)))
  done
  ((kilobytes > 0 && kilobytes <= 80000))
}
wait_until is_within_budget

for n in 0 15 1; do echo 'int again;' >>$n.c; done
resumes clang-22 -c 0.c
resumes clang-22 -c 15.c
restarts evicted clang-22 -c 1.c
