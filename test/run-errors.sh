#!/usr/bin/env bash
# Errors read as those of clang and its linker, and bad usage is named.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put good.c '#include <stdio.h>' 'int other(void);' 'int main(void) { printf("%d\n", other()); }'
put bad.c 'int other(void) { return missing; }'
clang-22 -c bad.c 2>"$TOP/expected" && fail "bad.c compiles"
for _ in cold warm; do
  fails_with undeclared good.c bad.c
  diff "$TOP/expected" "$TOP/ours/stderr" >&2
  equal "$(<"$TOP/ours/status")" 1
done
equal "$(on_terminal "$CAIRN" run good.c bad.c)" "$(on_terminal clang-22 -c bad.c)"

put other.c 'int other(void) { int unused; return 1; }'
clang-22 -Wall -fsyntax-only other.c 2>"$TOP/expected"
for _ in cold warm; do
  equal "$(cairn run -Wall good.c other.c 2>"$TOP/warned")" 1
  diff "$TOP/expected" "$TOP/warned" >&2
done
fails_with 'unused variable' -Wall -Werror good.c other.c

# As in a native build, these are found before the program starts, even in code that never runs.
fails_with 'undefined symbol: other' good.c
put uncalled.c 'int nowhere(void);' 'int uncalled(void) { return nowhere(); }'
fails_with 'undefined symbol: nowhere' good.c other.c uncalled.c
cp other.c twin.c
fails_with 'duplicate symbol: other' good.c other.c twin.c
fails_with main other.c
fails_with absent good.c other.c -labsent

fails_with absent.c absent.c
fails_with absent absent
fails_with -fnonsense -fnonsense good.c other.c
fails_with -o good.c other.c -o good
fails_with source -Wall
clang-22 good.c other.c -o unrecorded
fails_with unrecorded ./unrecorded
fails_with --on --target=aarch64-linux-gnu good.c other.c
fails_with aarch64 --target=riscv64-linux-gnu good.c other.c
