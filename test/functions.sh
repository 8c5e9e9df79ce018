# shellcheck shell=bash
# What the tests of CAIRN_MODE=functions start with.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
export CAIRN_MODE=functions

strong_symbols() {
  llvm-readelf-22 --symbols "$1" |
    awk '$5 == "GLOBAL" && $7 != "UND" { print $8, $4, $6, ($4 == "FUNC" || $4 == "IFUNC" ? "" : $3) }' | sort
}

# assembled COMPILER ARGS...: compiles to plain.o, and through cairn to ours.o, which must be made
# of fragments, with clang's messages and strong symbols, and be what an empty store gives.
assembled() {
  "$@" -c -o plain.o 2>"$TOP/plain.err" || fail "clang rejects it: $(<"$TOP/plain.err")"
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log cairn "$@" -c -o ours.o 2>"$TOP/ours.err" || fail "$(<"$TOP/ours.err")"
  [[ $(logged .fragments) == assembled ]] || fail "$(cairn explain ours.o)"
  diff "$TOP/plain.err" "$TOP/ours.err" >&2 || fail "other messages: $*"
  diff <(strong_symbols plain.o) <(strong_symbols ours.o) >&2 || fail "other symbols: $*"
  if [[ $(logged .fragments_reused) != 0 ]]; then
    CAIRN_DIR=$TOP/other CAIRN_RECACHE=1 CAIRN_SERVER=0 cairn "$@" -c -o fresh.o 2>/dev/null
    cmp ours.o fresh.o || fail "an empty store gives another object: $*"
  fi
}

# counts REUSED COMPILED: of the last `assembled`.
counts() { equal "$(logged '"\(.fragments_reused) \(.fragments_compiled)"')" "$1 $2"; }

# runs_alike DRIVER LINK_ARGS...: both objects give programs that succeed and print the same.
runs_alike() {
  local name
  for name in plain ours; do
    "$1" "$name.o" "${@:2}" -o "$name" || fail "$name.o does not link with: $*"
    "./$name" >"$TOP/$name.out" || fail "$name fails"
  done
  [[ -s $TOP/plain.out ]] || fail "the program prints nothing"
  diff "$TOP/plain.out" "$TOP/ours.out" >&2 || fail "the programs differ: $*"
}
