#!/usr/bin/env bash
# A signal ends the job as it ends the plain command: no process or temporary stays behind, and
# nothing is stored.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

set -m # Each job gets its own process group.
export TMPDIR=$TOP/temporaries
mkdir "$TMPDIR"
mkfifo pipe
put a.c '#include "pipe"'

has_child() { pgrep -P "$1" >/dev/null; }

# Leaves cc1 waiting for the pipe.
start() {
  env --default-signal "$CAIRN" gcc -c a.c 2>"$TOP/stderr" &
  job=$!
  wait_until has_child "$job"
  driver=$(pgrep -P "$job")
  wait_until has_child "$driver"
  cc1=$(pgrep -P "$driver")
  wait_until grep -q cairn-trace "/proc/$cc1/maps"
  wait_until grep -q 'cc1) S' "/proc/$cc1/stat"
}

ends_with() {
  local status=0
  wait "$job" || status=$?
  equal "$status" "$1"
  wait_until has_ended "$driver"
  wait_until has_ended "$cc1"
  equal "$(ls "$TMPDIR")" ''
  [[ ! -e a.o ]]
}

start
kill -TERM "$job"
ends_with 143
start
kill -KILL "$job"
ends_with 137
start
kill -INT -- "-$job"
ends_with 130
start
kill -TERM "$driver"
ends_with 143
start
kill -KILL "$cc1"
ends_with 1
contains "$(<"$TOP/stderr")" 'Killed signal terminated program cc1'

rm pipe
put pipe ''
miss gcc -c a.c
