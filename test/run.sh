# shellcheck shell=bash
# What the tests of `cairn run` start with. The oracle is the program that clang builds.
# shellcheck source=test/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
ulimit -c 0

PLACE=()        # Options of `cairn run` that say where the program runs.
INPUT=/dev/null # The program's stdin.

# runs_like PROGRAM WORD... [-- ARGUMENT...]: `cairn run WORD...` gives the status, streams and files
# of PROGRAM, twice. The second run finds its functions in the store.
runs_like() {
  local program=$1 round arguments=("${@:2}")
  while ((${#arguments[@]})) && [[ ${arguments[0]} != -- ]]; do arguments=("${arguments[@]:1}"); done
  observe plain "$program" "${arguments[@]:1}" <"$INPUT"
  [[ -s $TOP/plain/stdout ]] || fail "the native program says nothing: $(<"$TOP/plain/stderr")"
  for round in first second; do
    observe ours timeout -k 1 60 "$CAIRN" run "${PLACE[@]}" "${@:2}" <"$INPUT"
    diff -r "$TOP/plain" "$TOP/ours" >&2 || fail "the $round run is not the native one: ${*:2}"
  done
}

# build_native WORD... [-- ARGUMENT...]: as $TOP/native.
build_native() {
  local word words=()
  for word; do
    [[ $word != -- ]] || break
    words+=("$word")
  done
  [[ ${words[*]} != *.cc* ]] || words+=(-lstdc++ -lm)
  clang-22 -fuse-ld=lld "${words[@]}" -o "$TOP/native"
}

# as_native FLAG... SOURCE... [-- ARGUMENT...]
as_native() {
  build_native "$@"
  runs_like "$TOP/native" "$@"
}

# fails_with TEXT WORD...: `cairn run WORD...` runs nothing, and says TEXT.
fails_with() {
  observe ours timeout -k 1 60 "$CAIRN" run "${@:2}" </dev/null
  [[ $(<"$TOP/ours/status") != @(0|124) ]] || fail "did not fail: ${*:2}"
  equal "$(<"$TOP/ours/stdout")" ''
  contains "$(<"$TOP/ours/stderr")" "$1"
}

# Whether nothing still works in the background on a run of this test.
is_quiet() {
  local pid
  for pid in $(pgrep -x cairn-jit); do
    ! grep -qzxF "CAIRN_DIR=$CAIRN_DIR" "/proc/$pid/environ" 2>/dev/null || return 1
  done
}

# final NAME: a counter, once the runs so far have been stored.
final() {
  wait_until is_quiet
  counter "$1"
}

# A conversation with a program that answers each line with a line.

running=
# converse WORD...: starts `cairn run WORD...`, whose pid is $running. Its stderr is in $TOP/said.
converse() {
  rm -f "$TOP"/{questions,answers}
  mkfifo "$TOP"/{questions,answers}
  env --default-signal "$CAIRN" run "${PLACE[@]}" "$@" \
    <"$TOP/questions" >"$TOP/answers" 2>"$TOP/said" &
  running=$!
  exec {questions}>"$TOP/questions" {answers}<"$TOP/answers"
}

# Sets $line to the program's next one.
listen() { IFS= read -rt 30 -u "$answers" line || fail "no answer; stderr has: $(<"$TOP/said")"; }

hears() {
  listen
  [[ $line == "$1" ]] || fail "heard '$line', not '$1'; stderr has: $(<"$TOP/said")"
}

tell() { echo "$1" >&"$questions"; }

# answers QUESTION ANSWER
answers() {
  tell "$1"
  hears "$2"
}

# hang_up SIGNAL: ends the conversation, and sets $status.
hang_up() {
  kill "-$1" "$running"
  wait_until has_ended "$running"
  status=0
  wait "$running" || status=$?
  running=
  exec {questions}>&- {answers}<&-
}

end_runs() {
  [[ -z $running ]] || kill -KILL "$running" 2>/dev/null || true
  (wait_until is_quiet) || true
}
trap 'end_runs; clean_up' EXIT

times_said() { grep -cF -- "$1" "$TOP/said" || true; }
has_said() { (($(times_said "$1") > $2)); }

# provokes TEXT COMMAND...: after the command, cairn says TEXT once more.
provokes() {
  local before
  before=$(times_said "$1")
  "${@:2}"
  (wait_until has_said "$1" "$before") || fail "no '$1' after ${*:2}, but: $(<"$TOP/said")"
}

# reloads FILE SED_SCRIPT
reloads() {
  local restarts
  restarts=$(times_said 'cairn: restarting')
  provokes 'cairn: reloaded' sed -i "$2" "$1"
  equal "$(times_said 'cairn: restarting')" "$restarts"
}

# restarts_for REASON FILE SED_SCRIPT
restarts_for() {
  provokes 'cairn: restarting: ' sed -i "$3" "$2"
  contains "$(grep -F 'cairn: restarting: ' "$TOP/said" | tail -n 1)" "$1"
}

# What must hold wherever PLACE says that a program runs.
check_passage() {
  cp "$TEST_DIR/programs/passage.c" .
  # shellcheck disable=SC2016 # Nothing may expand it.
  as_native passage.c -- echo '' 'a b' '$(touch x); "' $'\n\xff' -- --watch
  head -c 3000000 /dev/urandom >"$TOP/noise"
  INPUT=$TOP/noise as_native passage.c -- copy
  equal "$(cairn run "${PLACE[@]}" passage.c -- alternate 2>&1 </dev/null)" "$("$TOP/native" alternate 2>&1)"
  equal "$(cairn run "${PLACE[@]}" passage.c -- flood </dev/null | head -n 1 || echo $?)" $'more\n141'

  local signal
  for signal in INT:130 TERM:143; do
    converse passage.c -- converse
    answers hello 'heard hello'
    kill -USR1 "$running"
    hears 'caught a signal'
    hang_up "${signal%:*}"
    equal "$status" "${signal#*:}"
  done

  observe ours "$CAIRN" run "${PLACE[@]}" passage.c -- crash </dev/null
  equal "$(<"$TOP/ours/status")" 139
  contains "$(<"$TOP/ours/stderr")" "passage.c:$(grep -n 'The fault' passage.c | cut -d : -f 1)"

  converse --watch passage.c -- converse
  answers hello 'heard hello'
  reloads passage.c 's/"heard /"got /'
  answers again 'got again'
  hang_up TERM
}
