# shellcheck shell=bash disable=SC2034,SC2154 # Variables shared with docs-commands.sh.
prepare() {
  [[ $section == install ]] || return 0
  cd "$ROOT" || return
  replace scripts/test :
  is_release_build || commands=
}

verify() {
  if [[ $section == use ]]; then
    equal "$(./app) $(counter misses)" '42 3'
  elif is_release_build; then
    contains "$(<"$TOP/output")" 'objects of both builds are byte for byte'
    "$HOME/.local/bin/cairn" --version >/dev/null
  fi
}
