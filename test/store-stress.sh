#!/usr/bin/env bash
# Sixteen jobs at once, with eviction running and writers killed at random, give no wrong object.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_MAX_SIZE=1M
for n in {0..23}; do
  head -c 30000 /dev/urandom >"$n.bin"
  put "$n.c" '#include <stddef.h>' "__asm__(\".data\\n.incbin \\\"$n.bin\\\"\");"
  clang-22 -c "$n.c" -o "$n.plain"
done

lane() {
  local round n job status
  RANDOM=$1
  for ((round = 0; round < 40; round++)); do
    n=$((RANDOM % 24))
    "$CAIRN" clang-22 -c "$n.c" -o "lane$1.o" &
    job=$! status=0
    if ((RANDOM % 3 == 0)); then
      sleep "0.0$((RANDOM % 10))$((RANDOM % 10))"
      kill -KILL $job 2>/dev/null || true
    fi
    wait $job 2>/dev/null || status=$?
    if ((status != 137)); then
      equal $status 0
      cmp "lane$1.o" "$n.plain"
    fi
  done
}

lanes=()
for seed in {1..16}; do
  lane "$seed" &
  lanes+=($!)
done
for job in "${lanes[@]}"; do wait "$job"; done
(($(counter hits) > 0 && $(counter misses) > 24)) || fail "nothing hit, or nothing was evicted"
cairn check >/dev/null
cached clang-22 -O1 -c 0.c
