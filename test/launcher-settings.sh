#!/usr/bin/env bash
# Settings come from the environment and the config file, and each does what it says.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put a.c 'int n;'
config=$XDG_CONFIG_HOME/cairn/config.toml
printf '\xef\xbb\xbfMax_Size = "2 GiB"\r\nremarks = true\r\ncolour = 1\r\n' | put "$config"
contains "$(cairn config 2>&1)" "'colour' is not a setting"
contains "$(cairn config 2>&1 | grep max_size)" "2.1 GB       ($config)"
contains "$(CAIRN_MAX_SIZE=3M cairn config 2>&1 | grep max_size)" '3.0 MB       (CAIRN_MAX_SIZE)'
contains "$(cairn clang-22 -c a.c 2>&1)" "cairn: miss for $PWD/a.o, key cairn://"
equal "$(CAIRN_REMARKS=0 cairn clang-22 -c a.c 2>&1)" ''

put "$config" 'max_size = '
if cairn config >/dev/null 2>message; then fail "a broken config file passes"; fi
contains "$(<message)" "$config:1:"
rm "$config"

contains "$(cairn clang-22 -Rcompile-job-cache -c a.c 2>&1)" 'cairn: hit for'
CAIRN_RECACHE=1 miss clang-22 -c a.c
contains "$(cairn explain a.o)" CAIRN_RECACHE
hit clang-22 -c a.c

before=$(cairn stats --json)
CAIRN_DISABLE=1 same clang-22 -O1 -c a.c
equal "$(cairn stats --json)" "$before"

(
  unset CAIRN_DIR
  XDG_CACHE_HOME=$TOP/cache CAIRN_SERVER=0 cached clang-22 -c a.c
  equal "$(stat -c %a "$TOP/cache/cairn")" 700
)

odd=$'caf\xe9 "x".o'
same clang-22 -c a.c -o "$odd"
equal "$(logged '.command[-1]')" $'caf\xef\xbf\xbd "x".o'

contains "$(cairn --help)" 'cairn clang++-22'
contains "$(cairn --version)" 'cairn 0.'
if cairn stats --nonsense 2>/dev/null; then fail "an unknown option passes"; fi
