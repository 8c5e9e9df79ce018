#!/usr/bin/env bash
# Whatever is not one compile runs as the real command, and is counted by its reason.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int main(void) { return 0; }'
put b.c 'int b;'
put a.m 'int m;'
put wrapper/clang-22 '#!/bin/sh' "exec $(type -P clang-22) \"\$@\""
chmod +x wrapper/clang-22

bypass link clang-22 -MD a.c -o program
bypass no_compile clang-22 --version
bypass preprocess clang-22 -E a.c
bypass preprocess clang-22 -fsyntax-only a.c
bypass several_sources clang-22 -c a.c b.c -o both.o
bypass standard_stream clang-22 -S a.c -o -
bypass special_output clang-22 -c a.c -o /dev/null
bypass unsupported_language clang-22 -c a.m
bypass unsupported_flag clang-22 -save-temps -c a.c
CCC_OVERRIDE_OPTIONS='#+-O1' bypass unsupported_variable clang-22 -c a.c
bypass plugin clang-22 -fplugin=./missing.so -c a.c
bypass bad_command clang-22 -c missing.c
bypass bad_command clang-22 @missing.rsp
bypass unknown_compiler wrapper/clang-22 -c a.c
CAIRN_MAX_SIZE=lots bypass bad_setting clang-22 -c a.c
equal "$(counter bypasses) $(counter bypass_reasons.preprocess) $(counter misses)" '15 2 0'

status=0
cairn no-such-compiler -c a.c 2>message || status=$?
equal $status 127
contains "$(<message)" "cannot find a program named 'no-such-compiler'"
