#!/usr/bin/env bash
# A cairn that is built from other sources reuses neither fragments nor assembled objects, and
# still serves exact results.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

put a.c 'int one(void) { return 1; }' 'int two(void) { return 2; }'
settle
assembled clang-22 -O2 a.c
counts 0 2
CAIRN_MODE=exact miss clang-22 -O2 -c a.c
cairn server stop >/dev/null

mkdir -p "$TOP/next/bin" "$TOP/next/lib/cairn"
for program in bin/cairn lib/cairn/cairn-worker; do
  sed -E 's/(function mode )[0-9a-f]{8}/\1upgraded/' "${CAIRN%/bin/*}/$program" >"$TOP/next/$program"
  chmod +x "$TOP/next/$program"
done
CAIRN=$TOP/next/bin/cairn

assembled clang-22 -O2 a.c
counts 0 2
contains "$(cairn explain ours.o)" 'another version of cairn'
CAIRN_MODE=exact hit clang-22 -O2 -c a.c
