#!/usr/bin/env bash
# What a generator takes over from an old output, or from an input's mode, reaches no other run.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put one 1
put two 2
settle
ar rc list.a two
cairn exec --input one --output list.a -- ar rc list.a one
rm list.a
cairn exec --input one --output list.a -- ar rc list.a one
equal "$(ar t list.a)" one

copy() { cairn exec --input one --output copy -- cp one copy; }
copy
ln copy twin
put twin stale
copy
equal "$(<twin)" 1
rm copy twin
chmod +x one
settle
copy
equal "$(stat -c %a copy)" 755
