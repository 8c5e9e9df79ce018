#!/usr/bin/env bash
# CAIRN_VERIFY passes a right result, and fails loudly on a wrong one.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c '#include <stddef.h>' 'int f(void) { int idle; return 1; }'
export CAIRN_VERIFY=1
cached clang-22 -Wall -g -gsplit-dwarf -MD -c a.c
echo 'int g;' >>a.c
resumes clang-22 -Wall -g -gsplit-dwarf -MD -c a.c
cached gcc -Wall -MD -c a.c

# A compiler that takes an input from somewhere no cache can see.
put fickle.c '#include <stdio.h>' '#include <string.h>' 'extern char** environ;' \
  'int main(void) {' \
  '  for (char** v = environ; *v; ++v) if (!strncmp(*v, "MOOD=", 5)) fputs(*v, stderr);' \
  '}'
mkdir bin
gcc fickle.c -o bin/gcc
MOOD=calm cairn bin/gcc -c a.c 2>/dev/null
status=0
MOOD=angry cairn bin/gcc -c a.c 2>message || status=$?
equal $status 1
contains "$(<message)" 'cairn: verification failed: stderr differs'
