#!/usr/bin/env bash
# What cannot change the result still hits, and what can misses.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put far/n.h '#define N 1'
put a.c '#include <stdio.h>' '#include "n.h"' '#if __has_include(<turbo.h>)' 'int turbo;' '#endif' \
  'int f(void) { int idle; return N; }'
put unused/README ''
mkdir near
cc=(clang-22 -Wall -g -MD -MF a.d -MT a)
cached "${cc[@]}" -Inear -Ifar -c a.c -o a.o
settle
hit "${cc[@]}" -Inear -Ifar -c a.c -o a.o

touch a.c far/n.h
put near/unrelated.h ''
hit "${cc[@]}" -Inear -Ifar -c a.c -o a.o
hit "${cc[@]}" -Iunused -Inear -Inone -Ifar -c a.c -o a.o
hit "${cc[@]}" -Ifar -c a.c -o a.o
hit "${cc[@]}" -isystem unused -iquote none -Inear -Ifar -c a.c -o a.o
hit "${cc[@]}" -Inear -Ifar -c a.c -o b.o
LANG=de_DE.UTF-8 TERM=vt100 MAKEFLAGS=-j8 hit "${cc[@]}" -Inear -Ifar -c a.c -o a.o
equal "$(counter content_key_hits)" 4

# A folder that was unused when its result was adopted does not stay so.
put unused/stdio.h 'int shadowed;'
cached "${cc[@]}" -Iunused -Inear -Inone -Ifar -c a.c -o a.o
put none/turbo.h ''
cached "${cc[@]}" -Iunused -Inear -Inone -Ifar -c a.c -o a.o

put near/n.h '#define N 2'
cached "${cc[@]}" -Inear -Ifar -c a.c -o a.o
cached "${cc[@]}" -Ifar -Inear -Wextra -c a.c -o a.o
miss "${cc[@]}" -Inear -Ifar -Wextra -c a.c -o a.o
rm near/n.h
hit "${cc[@]}" -Inear -Ifar -c a.c -o a.o

# These flags show the folders and names that otherwise do not count.
cached clang-22 -Wmissing-include-dirs -Ifar -c a.c -o a.o
miss clang-22 -Wmissing-include-dirs -Imissing -Ifar -c a.c -o a.o
cached clang-22 -frecord-command-line -Ifar -c a.c -o a.o
miss clang-22 -frecord-command-line -Ifar -Imissing -c a.c -o a.o
miss clang-22 -frecord-command-line -Ifar -c a.c -o b.o
cached clang-22 -MD -Ifar -c a.c -o a.o
miss clang-22 -MD -Ifar -c a.c -o b.o
