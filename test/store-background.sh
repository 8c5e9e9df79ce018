#!/usr/bin/env bash
# A large store is collected behind the job's back, unless no child may outlive the job or the store
# is far over its limit.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_MAX_SIZE=100000000
# add MEGABYTES [WRAPPER...]: stores a new result of that size.
add() { "${@:2}" "$CAIRN" exec --output "$((++made))" -- sh -c "head -c ${1}000000 /dev/urandom >$made"; }
made=0
is_within_limit() { (($(counter store_bytes) <= CAIRN_MAX_SIZE)); }
fill() { while (($(counter store_bytes) < 97000000)); do add 2; done; }
# collects_itself MEGABYTES: whether the job's own process replaces the index.
collects_itself() {
  add "$1" strace -e trace=/rename -o "$TOP/calls"
  grep -q index.new "$TOP/calls"
}

for _ in {1..9}; do add 10; done
fill
! collects_itself 4 || fail "the job waited for the collection"
wait_until is_within_limit
flock "$CAIRN_DIR/cairn.store" true

fill
CAIRN_SERVER=0 collects_itself 4
is_within_limit

fill
collects_itself 10
is_within_limit
