#!/usr/bin/env bash
# The func- conformance cases pass, and by reuse: each either reuses fragments or counts why not.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

cases=$TEST_DIR/../../shared/cases
[[ -x $cases/run ]] || skip "../shared is absent"

for path in "$cases"/func-*.case; do
  name=$(basename "$path" .case)
  CAIRN_LOG=$TOP/$name.log "$cases/run" "$CAIRN" "$path" >result || fail "$(<result)"
  uses=$(jq -rs 'map(select(.outcome != "hit") | .fragments) | unique | join(" ")' "$TOP/$name.log")
  if [[ $name == func-asm-and-target ]]; then
    equal "$uses" 'assembly unoptimized'
  else
    equal "$name: $uses" "$name: assembled unoptimized"
    (($(jq -s 'map(.fragments_reused // 0) | add' "$TOP/$name.log") > 0)) || fail "$name reuses nothing"
  fi
done
