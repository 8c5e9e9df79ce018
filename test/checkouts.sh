# shellcheck shell=bash
# What the tests of hits across checkouts start with. Both stand in the work folder.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"

FIRST=$TOP/work/one
SECOND="$TOP/work/a/second checkout with a far longer path"

# both FILE [LINE...]: `put`, in each checkout.
both() {
  put "$FIRST/$1" "${@:2}"
  mkdir -p "$(dirname "$SECOND/$1")" "$FIRST"/{.git,build} "$SECOND"/{.git,build}
  cp "$FIRST/$1" "$SECOND/$1"
}

# within ROOT CHECK COMMAND...: in the checkout's build folder.
within() { (cd "$1/build" && "$2" "${@:3}"); }

# at ROOT CHECK COMMAND...: the same, with the word ROOT in the command replaced.
at() {
  local words=("${@:3}")
  within "$1" "$2" "${words[@]//ROOT/$1}"
}

# shared COMMAND...: what the first checkout stores, the second gets.
shared() {
  at "$FIRST" miss "$@"
  at "$SECOND" hit "$@"
  equal "$(logged .checkout)" "$FIRST"
}

# tied TIE COMMAND...: the second checkout must not get it, for that reason.
tied() {
  at "$FIRST" miss "${@:2}"
  at "$SECOND" miss "${@:2}"
  equal "$(logged .tied_by)" "$1"
}
