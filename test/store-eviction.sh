#!/usr/bin/env bash
# The store stays within its limit while builds run, and keeps what was used last.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_MAX_SIZE=2M
for n in {0..39}; do
  head -c 100000 /dev/urandom >"$n.bin"
  put "$n.c" "__asm__(\".data\\n.incbin \\\"$n.bin\\\"\");"
  cairn clang-22 -c "$n.c"
  cairn clang-22 -c 0.c
  (($(counter store_bytes) <= 2000000)) || fail "the store holds $(counter store_bytes) bytes"
done
hit clang-22 -c 0.c
hit clang-22 -c 39.c
miss clang-22 -c 1.c
contains "$(cairn explain 1.o)" evicted

CAIRN_MAX_SIZE=700K cairn gc >/dev/null
(($(counter store_bytes) <= 700000)) || fail "gc left $(counter store_bytes) bytes"
hit clang-22 -c 1.c
cairn clear >/dev/null
equal "$(counter source_bytes)" 0
miss clang-22 -c 1.c
