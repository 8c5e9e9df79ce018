#!/usr/bin/env bash
# Runs the commands of the manual's pages, or of those named as arguments. See docs/testing.md.
# shellcheck disable=SC2031 # No subshell changes $TOP.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"
# shellcheck source=test/installed.sh
. "$TEST_DIR/installed.sh"

# was_printed LINE...: by the last command of a transcript.
was_printed() {
  local pattern
  pattern=$(printf '%s\n' "$@" | sed -Ez 's/[][\*?(]/\\&/g; s/\.\.\.\n/*/g; s/\.\.\./*/g')
  # shellcheck disable=SC2053 # It is a pattern.
  [[ $(<"$TOP/printed")$'\n' == ${pattern}?($'\n') ]] ||
    fail "the page shows:"$'\n'"$(printf '%s\n' "$@")"$'\nbut this was printed:\n'"$(<"$TOP/printed")"
}

# What a page's file in test/docs may define anew. $section is the heading, such as a-ci-job.
prepare() { :; }
verify() { :; }
# replace TEXT OTHER: in the section's commands.
replace() { commands=${commands//"$1"/"$2"}; }

fresh_sample() {
  cd "$TOP"
  rm -rf work
  cp -r "$TEST_DIR/docs/sample" work
  cd work
}

run_commands() {
  # An example's host or system folder must have been replaced by one of the test's own.
  ! grep -E '^[^#]*(example\.com|\bsudo |\bssh |[ =">](file://)?/(etc|srv|usr|var)/)' <<<"$commands" ||
    fail "$page, $section: these would reach outside the test. Replace them in test/docs."
  (eval "$commands") >"$TOP/output" </dev/null
}

run_section() (
  servers=()
  trap 'stop_servers; cairn server stop >/dev/null' EXIT
  export HOME=$TOP/home
  rm -rf "$HOME"
  mkdir "$HOME"
  unset CAIRN_DIR XDG_CONFIG_HOME XDG_CACHE_HOME
  fresh_sample
  prepare
  run_commands
  verify
)

run_page() (
  local name=${page##*/} script
  # shellcheck disable=SC1090 # Each is checked by itself.
  [[ ! -e $TEST_DIR/docs/${name%.md}.sh ]] || . "$TEST_DIR/docs/${name%.md}.sh"
  rm -rf "$TOP/sections"
  mkdir "$TOP/sections"
  python3 "$TEST_DIR/docs/extract.py" "$ROOT/$page" "$TOP/sections"
  shopt -s nullglob
  for script in "$TOP"/sections/*.sh; do
    section=$(basename "$script" .sh | cut -d - -f 2-)
    commands=$(<"$script")
    echo "$page: $section"
    run_section
  done
)

cd "$TOP"
pages=("$@")
((${#pages[@]})) || mapfile -t pages < <(cd "$ROOT" && printf '%s\n' README.md docs/*.md)
for page in "${pages[@]}"; do run_page; done
