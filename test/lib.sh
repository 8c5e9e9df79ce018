# shellcheck shell=bash
# What a test script starts with. It runs in a fresh folder with a fresh store, and $CAIRN names
# the launcher:
#
#   CAIRN=build/bin/cairn bash test/hit-inputs.sh
set -euo pipefail
shopt -s inherit_errexit

CAIRN=$(realpath "${CAIRN:?set CAIRN to the launcher}")
TEST_DIR=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
TOP=$(realpath "$(mktemp -d)")
for name in "${!CAIRN_@}"; do unset "$name"; done
unset name CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH SOURCE_DATE_EPOCH NO_COLOR COLUMNS MAKEFLAGS
export TEST_DIR LC_ALL=C TZ=UTC0 CAIRN_DIR=$TOP/store XDG_CONFIG_HOME=$TOP/config
umask 022
mkdir "$TOP/work"
cd "$TOP/work"

clean_up() {
  "$CAIRN" server stop >/dev/null 2>&1 || true
  chmod -R u+rwX "$TOP" || true
  rm -rf "$TOP"
}
trap clean_up EXIT
trap 'echo "${BASH_SOURCE[0]##*/}:$LINENO: failed: $BASH_COMMAND" >&2' ERR

cairn() { "$CAIRN" "$@"; }

fail() {
  echo "${0##*/}:${BASH_LINENO[-2]}: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# put FILE [LINE...]: writes the lines, or standard input if there are none.
put() {
  local file=$1
  shift
  mkdir -p -- "$(dirname -- "$file")"
  if (($# > 0)); then printf '%s\n' "$@"; else cat; fi >"$file"
}

# Lets files grow old enough for cairn to trust their times.
settle() { sleep 0.15; }

# counter NAME: a number of `stats --json`, such as hits or bypass_reasons.link.
counter() { cairn stats --json | jq ".$1 // 0"; }

equal() { [[ $1 == "$2" ]] || fail "got '$1', not '$2'"; }
contains() { [[ $1 == *"$2"* ]] || fail "no '$2' in: $1"; }

# wait_until COMMAND...: for up to ten seconds.
wait_until() {
  local tries
  for ((tries = 0; tries < 500; tries++)); do
    if "$@"; then return; fi
    sleep 0.02
  done
  fail "never came true: $*"
}

# has_ended PID: it is gone, or waits to be reaped.
has_ended() { [[ $(ps -o state= -p "$1") != [^Z]* ]]; }

server_pid() { cairn server status | sed -n 's/^pid: //p'; }

# Runs the command for `observe`. A test may wrap it, as in `RUN=(on_terminal)`.
RUN=()

list_files() { find "$TOP/work" ! -type d -printf '%P\t%y %m %i %s %T@ %C@\n' | sort; }

# observe LABEL COMMAND...: records the status, the streams and each file written or removed.
observe() {
  local into=$TOP/$1 status=0 path
  shift
  rm -rf "$into"
  mkdir -p "$into/files"
  list_files >"$TOP/before"
  "${RUN[@]}" "$@" >"$into/stdout" 2>"$into/stderr" || status=$?
  echo "$status" >"$into/status"
  list_files >"$TOP/after"
  sort "$TOP/before" "$TOP/after" | uniq -u | cut -f 1 | uniq >"$TOP/touched"
  while IFS= read -r path; do
    if [[ -e $TOP/work/$path ]]; then
      stat -c '%n %F %a %h' -- "$TOP/work/$path"
      cp -- "$TOP/work/$path" "$into/files/${path//\//%}"
    else
      echo "$path removed"
    fi
  done <"$TOP/touched" >"$into/list"
}

# same COMPILER ARGS...: runs the plain command, undoes it, runs it through cairn, and wants the
# same status, streams and files. They stay in $TOP/ours.
same() {
  local path
  rm -rf "$TOP/start"
  cp -a "$TOP/work" "$TOP/start"
  observe plain "$@"
  while IFS= read -r path; do
    rm -f -- "$TOP/work/$path"
    if [[ -e $TOP/start/$path ]]; then cp -a -- "$TOP/start/$path" "$TOP/work/$path"; fi
  done <"$TOP/touched"
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log observe ours "$CAIRN" "$@"
  diff -r "$TOP/plain" "$TOP/ours" >&2 || fail "differs from the plain command: $*"
}

# logged FILTER: a jq filter on the log line of the last `same`.
logged() { jq -r "$1" "$TOP/log"; }

expect_outcome() {
  local wanted=$1 filter=$2
  shift 2
  same "$@"
  [[ $(logged "$filter") == "$wanted" ]] || fail "not '$wanted': $(<"$TOP/log")"
}

# These are `same`, and also assert how the job went and that the compile succeeded.
hit() { expect_outcome hit .outcome "$@"; }
miss() { expect_outcome 'miss 0' '"\(.outcome) \(.exit_code)"' "$@"; }
# A miss that resumes from a checkpoint, and one that does not, for REASON.
resumes() { expect_outcome 'resumed 0' '"\(.checkpoint) \(.exit_code)"' "$@"; }
restarts() { expect_outcome "$1 0" '"\(.checkpoint) \(.exit_code)"' "${@:2}"; }
# A miss whose compile fails.
rejected() { expect_outcome 'miss 1' '"\(.outcome) \(.exit_code)"' "$@"; }
# bypass REASON COMPILER ARGS...
bypass() { expect_outcome "$1" .reason "${@:2}"; }

cached() {
  miss "$@"
  hit "$@"
}

# on_terminal COMMAND...: with a terminal of ${WIDTH:-80} columns for its three streams.
on_terminal() {
  TERM=xterm SHELL=$BASH script -qec "stty cols ${WIDTH:-80}; $(printf '%q ' "$@")" /dev/null </dev/null
}
