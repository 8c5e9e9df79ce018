#!/usr/bin/env bash
# Pipes, full devices and limits affect a job as they do the plain command.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c '#include <stdio.h>'
cached gcc -M a.c
if cairn gcc -M a.c >/dev/full 2>/dev/null; then fail "a lost dependency list passes"; fi

mkfifo pipe.c pipe.h
echo 'int piped;' >pipe.c &
timeout 20 "$CAIRN" clang-22 -c pipe.c
put b.c '#include "pipe.h"'
echo 'int piped;' >pipe.h &
timeout 20 "$CAIRN" clang-22 -c b.c
contains "$(nm pipe.o b.o | grep -c piped)" 2
rm pipe.c pipe.h

# cairn's own files are already longer than this.
head -c 20000 /dev/zero >>"$CAIRN_DIR/cairn.history"
(ulimit -f 8 && cairn gcc -c a.c && cairn gcc -c a.c && cairn gcc -fsyntax-only a.c)

put loud.c "$(seq -f '#warning number %g' 3000)"
clang-22 -c loud.c 2>plain.txt
perl -MFcntl -e 'fcntl(STDERR, F_SETFL, O_NONBLOCK); exec @ARGV' "$CAIRN" clang-22 -c loud.c 2>&1 |
  (sleep 0.5 && cmp - plain.txt)
