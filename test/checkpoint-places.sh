#!/usr/bin/env bash
# Files of any layout get a checkpoint, but never where the lexer has met the end of the text.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

grows_and_resumes() {
  miss clang-22 "$@" -c a.c
  echo 'int more;' >>a.c
  resumes clang-22 "$@" -c a.c
}
put h.h 'int h;'
put a.c 'int forced;'
grows_and_resumes -include stdio.h
put a.c 'static int early(void) { return 1; }' '#include <stdio.h>'
grows_and_resumes -DLATE
put a.c '#include "h.h"' '#ifdef _WIN32' '#include <windows.h>' '#endif' 'int first;'
grows_and_resumes -DSKIPPED
put a.c 'int alone;'
restarts unsupported clang-22 -c a.c

put a.c '#ifdef NOPE' '#include "h.h"'
rejected clang-22 -DOPEN -c a.c
printf '%s\n' 'int skipped;' '#endif' 'int kept;' >>a.c
miss clang-22 -DOPEN -c a.c

put a.c "#include \"h.h\" // spliced \\"
miss clang-22 -DSPLICE -c a.c
echo 'int comment;' >>a.c
miss clang-22 -DSPLICE -c a.c

# Clang reads the clock once, for both macros.
put date.h 'const char date[] = __DATE__;'
put a.c '#include "date.h"'
miss clang-22 -DCLOCK -c a.c
echo 'const char time[] = __TIME__;' >>a.c
sleep 1.1
before=$(date +%T)
cairn clang-22 -DCLOCK -c a.c
grep -qaF -e "$before" -e "$(date +%T)" a.o || fail "__TIME__ is stale"
