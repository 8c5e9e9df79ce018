#!/usr/bin/env bash
# Through 20 builds a full store stays at its limit, and a collector that is killed loses nothing.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

limit=2000000
export CAIRN_MAX_SIZE=$limit
bytes_on_disk() { find "$CAIRN_DIR" -type f -printf '%s\n' | awk '{ sum += $1 } END { print sum }'; }
build() { printf '%s\n' {0..3}.c | xargs -P 2 -n 1 "$CAIRN" clang-22 -g -c; }

for n in {0..3}; do
  head -c 100000 /dev/urandom >"$n.bin"
  put "$n.c" "__asm__(\".data\\n.incbin \\\"$n.bin\\\"\\n.text\");"
done
# In each build two objects are new, and two are deltas.
for round in {1..20}; do
  for n in 0 1; do head -c 100000 /dev/urandom >"$n.bin"; done
  for n in 2 3; do echo "int f$round(void) { return $round; }" >>"$n.c"; done
  build
  counter misses >/dev/null # It waits for results that are still being stored.
  size=$(bytes_on_disk)
  ((size <= limit * 11 / 10)) || fail "build $round left $size bytes"
  # A collection keeps up to 85%, in whole results that take a tenth each.
  ((round < 10 || size >= limit * 2 / 3)) || fail "build $round left only $size bytes"
done

# With no limit, all that a collection does is to compact.
export CAIRN_MAX_SIZE=0
mkdir expected
cp ./*.o expected
for round in {1..20}; do
  CAIRN_RECACHE=1 cairn clang-22 -g -c 2.c
  "$CAIRN" gc >/dev/null &
  sleep "0.00$((round % 10))"
  kill -9 $! 2>/dev/null || true
  wait $! 2>/dev/null || true
  rm ./*.o
  hits=$(counter hits)
  build
  equal "$(counter hits)" $((hits + 4))
  for n in {0..3}; do cmp "$n.o" "expected/$n.o"; done
done
[[ $(cairn check) != *Repaired* ]] || fail "the check found damage"
