# shellcheck shell=bash disable=SC2154 # docs-commands.sh sets $section.
prepare() {
  replace /usr/lib/cairn "$PREFIX/lib/cairn"
  [[ $section == autotools ]] || return 0
  put configure.ac 'AC_INIT([sample], [1])' AC_PROG_CC AC_PROG_CXX 'AC_CONFIG_FILES([Makefile])' \
    AC_OUTPUT
  put Makefile.in 'CC = @CC@' 'CXX = @CXX@' "$(<Makefile)"
  rm Makefile
  autoconf
}

# Done again from the start, both compiles and the link hit.
verify() {
  fresh_sample
  prepare
  CAIRN_LOG=$TOP/$section.log run_commands
  equal "$(jq -rs 'map(select(.output | test("/(app|(main|util)[.c]*[.]o)$")) | .outcome) | join(" ")' \
    "$TOP/$section.log")" 'hit hit hit'
  equal "$("$(find . -name app -type f)")" 42
}
