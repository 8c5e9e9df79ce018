#!/usr/bin/env bash
# The conformance cases pass by reuse, not by bypass: key- cases hit, and prefix- cases resume.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

cases=$TEST_DIR/../../shared/cases
[[ -x $cases/run ]] || skip "../shared is absent"

for path in "$cases"/key-*.case "$cases"/prefix-*.case; do
  name=$(basename "$path" .case)
  CAIRN_LOG=$TOP/$name.log "$cases/run" "$CAIRN" "$path" >result || fail "$(<result)"
  seen() { jq -rs "$1 | unique | join(\" \")" "$TOP/$name.log"; }

  reasons=''
  case $name in
    key-compiler-replaced) reasons=unknown_compiler ;;
    key-date-and-time) reasons=clock ;;
    key-edit-during-compile) reasons='?(input_changed)' ;;
    key-response-file) reasons=bad_command ;;
    key-several-sources) reasons='no_compile several_sources' ;;
    key-streams) reasons='preprocess special_output standard_stream' ;;
  esac
  # shellcheck disable=SC2053
  [[ $(seen 'map(.reason // empty)') == $reasons ]] || fail "$name bypasses: $(seen 'map(.reason // empty)')"

  case $name in
    key-*) [[ $(seen 'map(.outcome)') == *hit* ]] || fail "$name never hits" ;;
    prefix-*)
      resumed=$(jq -s 'map(select(.checkpoint == "resumed")) | length' "$TOP/$name.log")
      ((resumed >= 2)) || fail "$name resumes $resumed times"
      ;;
  esac
done
