# shellcheck shell=bash
# Helpers for the tests of `cairn tune`. Source it after lib.sh.

# build COMPILER FLAG... -- SOURCE...: compiles each source and links ./program, all through cairn.
build() {
  local command=() source objects=()
  while [[ $1 != -- ]]; do
    command+=("$1")
    shift
  done
  for source in "${@:2}"; do
    cairn "${command[@]}" -c "$source" -o "${source%.*}.o"
    objects+=("${source%.*}.o")
  done
  cairn "${command[@]}" "${objects[@]}" -o program
}

# tune [OPTION...]: makes ./tuned of ./program, and sets $report and $progress.
# shellcheck disable=SC2034 # The tests read them.
tune() {
  report=$(cairn tune program -o tuned "$@" 2>"$TOP/progress") || fail "$(<"$TOP/progress")"
  progress=$(<"$TOP/progress")
}

outcome_of() { "$@" 2>&1 && echo 'status 0' || echo "status $?"; }

# behaves [ARGUMENT...]: ./tuned prints and ends as ./program does.
# shellcheck disable=SC2120 # The tests pass some.
behaves() { equal "$(outcome_of ./tuned "$@")" "$(outcome_of ./program "$@")"; }

# Untrained, and then trained.
# shellcheck disable=SC2119 # The program gets no arguments.
tunes_well() {
  tune
  behaves
  tune --train '{}'
  behaves
}

lacks() { [[ $1 != *"$2"* ]] || fail "'$2' is in: $1"; }

# code_of SYMBOL: in ./tuned.
code_of() { llvm-objdump-22 --no-show-raw-insn --disassemble-symbols="$1" tuned; }
