#!/usr/bin/env bash
# Kbuild tries each flag on /dev/null, at every run of make.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

for cc in clang-22 gcc; do
  probe=("$cc" -Werror -xc /dev/null -o /dev/null)
  put forced.h 'int sound;'
  settle
  cached "${probe[@]}" -S -Wshadow
  CAIRN_VERIFY=1 CAIRN_MODE=functions cached "${probe[@]}" -c -O2
  cached "${probe[@]}" -S -Wno-error -pedantic
  contains "$(<"$TOP/ours/stderr")" 'translation unit'
  for _ in 1 2; do rejected "${probe[@]}" -S -fno-such-flag; done

  cached "${probe[@]}" -S -include forced.h
  put forced.h 'unsound'
  rejected "${probe[@]}" -S -include forced.h
  bypass special_output "${probe[@]}" -S -MD -MF probe.d
  bypass standard_stream "$cc" -S -xc /dev/null -o probe.s
done
[[ -c /dev/null ]] || fail "/dev/null is no longer a device"
