# shellcheck shell=bash disable=SC2154 # docs-commands.sh sets $section.
prepare() { put item.proto 'syntax = "proto3";' 'message Item { int32 id = 1; }'; }

verify() {
  case $section in
    generators)
      run_commands
      equal "$(counter misses) $(counter hits)" '1 1'
      ;;
    tickets) clang++-22 main.cc libutil.a -o app ;;
  esac
}
