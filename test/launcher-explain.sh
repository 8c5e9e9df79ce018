#!/usr/bin/env bash
# explain names the file, flag or variable behind a miss, and show prints what is stored.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

explained() { contains "$(cairn explain a.o)" "$1"; }
put inc/n.h '#define N 1'
put a.c '#include "n.h"' 'int n = N;'
cc=(cairn clang-22 -Inear -Iinc -c a.c -o a.o)

"${cc[@]}"
explained 'no earlier job'
"${cc[@]}"
explained "$PWD/a.o: hit"
put inc/n.h '#define N 2'
"${cc[@]}"
explained 'inc/n.h changed'
put near/n.h '#define N 3'
"${cc[@]}"
explained 'near was absent and now exists'
"${cc[@]}" -DX=1
explained 'arguments added: -DX=1'
CPATH=inc "${cc[@]}" -DX=1
explained 'variables added: CPATH=inc'
cairn clear >/dev/null
"${cc[@]}"
explained evicted
contains "$(cd inc && cairn explain)" evicted
cairn clang-22 -Iinc -E a.c -o a.i
contains "$(cairn explain a.i)" 'preprocess: the command only preprocesses or checks'
if cairn explain never.o 2>message; then fail "explains a file that was never built"; fi
contains "$(<message)" 'no job for never.o'

id_after() { grep -m 1 -- "$1" | grep -o -m 1 'cairn://[0-9a-f]*' | sed -n 1p; }
cairn show a.o >job
contains "$(<job)" 'clang-22 -Inear -Iinc -c a.c -o a.o'
cairn show "$(id_after '^output' <job)" | cmp - a.o
cairn show "$(id_after '^  near/n.h' <job)" | cmp - near/n.h
contains "$(cairn show "$(id_after '^facts' <job)")" 'absent:       ./n.h'
key=$(CAIRN_REMARKS=1 "${cc[@]}" 2>&1 | id_after key)
contains "$(cairn show "$key")" candidate
cp a.o copy.o
cairn show copy.o | cmp - job
if cairn show cairn://1234 2>/dev/null; then fail "shows half an id"; fi
