#!/usr/bin/env bash
# With --target the program is for another architecture: here AArch64, under qemu-user.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

emulator=(qemu-aarch64 -L /usr/aarch64-linux-gnu)
PLACE=(--on "${emulator[*]}")
target=--target=aarch64-linux-gnu
put "$TOP/emulated" '#!/bin/sh' "exec ${emulator[*]} '$TOP/native' \"\$@\""
chmod +x "$TOP/emulated"
as_emulated() {
  build_native $target "$@"
  runs_like "$TOP/emulated" $target "$@"
}

cp "$TEST_DIR"/programs/{linked_*,objects*,passage.c} .
as_emulated -lm linked_main.c linked_other.c -- 9
as_emulated objects_main.cc objects_other.cc

put machine.c '#include <stdio.h>' '#include <sys/utsname.h>' \
  'static int isKnown(int value) { return __builtin_constant_p(value); }' \
  'int isHot(void) { return isKnown(3); }' 'int (*volatile call)(void) = isHot;' \
  'int main(void) { struct utsname names; uname(&names); while (!call()) {} puts(names.machine); }'
equal "$(timeout 60 "$CAIRN" run "${PLACE[@]}" $target machine.c </dev/null)" aarch64

observe ours "$CAIRN" run "${PLACE[@]}" $target passage.c -- crash </dev/null
equal "$(<"$TOP/ours/status")" 139
contains "$(<"$TOP/ours/stderr")" "passage.c:$(grep -n 'The fault' passage.c | cut -d : -f 1)"

converse --watch $target passage.c -- converse
answers hello 'heard hello'
reloads passage.c 's/"heard /"got /'
answers again 'got again'
hang_up TERM

fails_with --target "${PLACE[@]}" machine.c
