#!/usr/bin/env bash
# A job runs again from the store alone, with its sources deleted, to the same object.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put project/inc/once.h '#pragma once' 'inline int once() { return __LINE__; }'
put project/blob.bin 'embedded'
put project/ignore.txt 'fun:*size*'
ln -s inc project/link
put project/a.cc <<'END'
#include <vector>
#include "inc/once.h"
#include "link/once.h"
#if __has_include("absent.h")
#error
#endif
__asm__(".data\n.incbin \"blob.bin\"\n.text");
int size(std::vector<int> &v) { return v.size() + once(); }
END
(cd project && cairn clang++-22 -O1 -g -MD -fsanitize=address -fsanitize-ignorelist=ignore.txt -c a.cc -o a.o)
mv project/a.o kept.o
rm -r project
cairn server stop >/dev/null

report=$(cairn check kept.o)
contains "$report" 'compiled again from the store alone, to the same bytes'
cairn show "${report##* }" | cmp - kept.o
[[ ! -e project ]] || fail "the replay wrote files"
