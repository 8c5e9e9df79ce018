#!/usr/bin/env bash
# A tarball has no .git, and its recursive make runs the compiler deep below its top.
# shellcheck source=test/checkouts.sh
. "$(dirname "$0")/checkouts.sh"

both config.h '#define ANSWER 42'
both build/a.c '#include "config.h"' 'int answer = ANSWER;'
both build/b.c '#include "config.h"' 'const char *name = __FILE__;'
rmdir "$FIRST/.git" "$SECOND/.git"
settle

for cc in clang-22 gcc; do
  shared $cc -g -ffile-prefix-map=ROOT=. -I.. -MD -c b.c
  shared $cc -g -ffile-prefix-map=ROOT=. -IROOT -c ROOT/build/b.c
done

both config.status ''
settle
shared clang-22 -g -IROOT -MD -c a.c
