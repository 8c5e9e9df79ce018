#!/usr/bin/env bash
# A damaged, full or read-only store gives a correct build, and mends itself.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export CAIRN_SERVER=0
put a.c '#include <stdio.h>' 'int f(void) { int idle; return puts("f"); }'
cc=(clang-22 -Wall -g -MD -c a.c -o a.o)
cached "${cc[@]}"
tar -C "$CAIRN_DIR" -cf "$TOP/store.tar" .
restore() {
  rm -rf "$CAIRN_DIR"
  mkdir "$CAIRN_DIR"
  tar -C "$CAIRN_DIR" -xf "$TOP/store.tar"
}

export CAIRN_DIR=$TOP/elsewhere
restore
hit "${cc[@]}"

RANDOM=1
while IFS= read -r file; do
  for harm in flip flip cut; do
    restore
    size=$(stat -c %s "$file")
    offset=$(((RANDOM * 32768 + RANDOM) % (size + 1)))
    if [[ $harm == cut ]]; then
      truncate -s $offset "$file"
    else
      printf '\x5a' | dd of="$file" bs=1 seek=$offset conv=notrunc status=none
    fi
    same "${cc[@]}"
    same "${cc[@]}"
    hit "${cc[@]}"
  done
done < <(find "$CAIRN_DIR" -type f | sort)

restore
truncate -s 1000 "$CAIRN_DIR"/cairn.store/packs/*
contains "$(cairn check)" Repaired
cached "${cc[@]}"

CAIRN_DIR=$PWD/a.c/store bypass store_error "${cc[@]}"

unshare -rm true 2>/dev/null || skip "a full and a read-only disk need a mount namespace"
restore
# in_mount COMMANDS -- COMMAND...: with the store's folder mounted anew.
in_mount() { unshare -rm bash -c "$1"' && exec "$@"' bash "${@:3}"; }
# shellcheck disable=SC2016
RUN=(in_mount 'mount --bind -o ro "$CAIRN_DIR" "$CAIRN_DIR"' --)
hit "${cc[@]}"
bypass store_error "${cc[@]}" -O1
for kilobytes in 4 16 40; do
  RUN=(in_mount "mount -t tmpfs -o size=${kilobytes}k none \"\$CAIRN_DIR\"" --)
  bypass store_error "${cc[@]}"
done
