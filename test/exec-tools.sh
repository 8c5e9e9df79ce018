#!/usr/bin/env bash
# `cairn exec` on TableGen and protoc, against the plain commands.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

# generates OUTCOME OPTIONS... -- COMMAND...: everything is written under out/.
generates() {
  local words=("${@:2}") dashes=0
  while [[ ${words[dashes]} != -- ]]; do ((++dashes)); done
  rm -rf out "$TOP/plain" "$TOP/log"
  mkdir out
  "${words[@]:dashes+1}"
  mv out "$TOP/plain"
  mkdir out
  CAIRN_LOG=$TOP/log cairn exec "${words[@]}"
  diff -r "$TOP/plain" out
  equal "$(logged .outcome)" "$1"
}

put include/base.td 'class Colour<int v> { int value = v; }'
put colours.td 'include "base.td"' 'def Red : Colour<1>;'
tblgen=(--input colours.td --depfile out/colours.d --output out/colours.inc --
  llvm-tblgen-22 -Iinclude colours.td --write-if-changed -o out/colours.inc -d out/colours.d)
generates miss "${tblgen[@]}"
generates hit "${tblgen[@]}"
put include/base.td 'class Colour<int v> { int value = !add(v, 1); }'
generates miss "${tblgen[@]}"

# A hit spares the output as TableGen does, and writes the depfile as it does.
touch -d 2020-01-01 out/*
CAIRN_LOG=$TOP/log cairn exec "${tblgen[@]}"
equal "$(jq -rs '.[1].outcome' "$TOP/log") $(find out -type f -newermt 2021-01-01)" 'hit out/colours.d'

put proto/base.proto 'syntax = "proto3";' 'message Base { int32 id = 1; }'
put proto/shop/item.proto 'syntax = "proto3";' 'import "base.proto";' 'message Item { Base base = 1; }'
protoc=(--depfile out/item.d --output out/shop/item.pb.cc --output out/shop/item.pb.h --
  protoc -Iproto --cpp_out=out --dependency_out=out/item.d proto/shop/item.proto)
generates miss "${protoc[@]}"
generates hit "${protoc[@]}"
echo 'message More {}' >>proto/base.proto
generates miss "${protoc[@]}"
CAIRN_VERIFY=1 generates hit "${protoc[@]}"
