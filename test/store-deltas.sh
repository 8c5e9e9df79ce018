#!/usr/bin/env bash
# An edit adds little to the store, and every earlier version still hits.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_SERVER=0
# version N: a source with N functions more.
version() {
  local n
  {
    echo '#include <stdio.h>'
    for ((n = 0; n < $1; n++)); do echo "int added$n(void) { return puts(\"$n\"); }"; done
    for n in {1..60}; do
      echo "struct s$((n * 7919)) { long m$((n * n))[$n]; };"
      echo "int f$((n * 104729))(struct s$((n * 7919)) *p, FILE *o) { return fprintf(o, \"%p $n\", p); }"
    done
  } >a.c
}

for compiler in clang-22 gcc; do
  cairn clear >/dev/null
  cc=("$compiler" -O1 -g -MD -c a.c)
  version 0
  cairn "${cc[@]}"
  outputs=$(counter output_bytes) sources=$(counter source_bytes)
  for n in {1..6}; do
    version "$n"
    cairn "${cc[@]}"
  done
  (($(counter output_bytes) < 2 * outputs)) || fail "$compiler: $outputs grew to $(counter output_bytes)"
  (($(counter source_bytes) <= sources + 1500)) || fail "the sources grew to $(counter source_bytes)"
  (($(counter raw_output_bytes) > 7 * $(stat -c %s a.o) * 9 / 10)) || fail "too few raw bytes"
  contains "$(cairn stats)" 'x smaller than their'
  for n in 0 4 6; do
    version "$n"
    hit "${cc[@]}"
  done
  [[ $(cairn check) != *Repaired* ]] || fail "the check found damage"
done
