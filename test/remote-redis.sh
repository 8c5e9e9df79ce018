#!/usr/bin/env bash
# Results travel through Redis, and its refusals are named.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

put a.c 'int a(void) { return 1; }'
put b.c 'int b(void) { return 2; }'
settle

start_redis --requirepass 'p@ss' --unixsocket "$TOP/socket" \
  --user reader on '>look' '~*' +get +select
ask() { REDISCLI_AUTH='p@ss' redis-cli -s "$TOP/socket" "$@"; }
export CAIRN_REMOTE="redis://p%40ss@127.0.0.1:$port/2 timeout=20s"
travels clang-22 -c a.c
equal "$(ask dbsize)" 0

# A kept connection that the server has closed is no fault.
ask client kill type normal >/dev/null
miss clang-22 -O1 -c a.c
equal "$(cairn stats --json | jq -c .remote_faults)" '{}'

CAIRN_REMOTE="redis+unix://reader:look@localhost$TOP/socket?db=2 timeout=20s"
remote_hit clang-22 -c a.c
suffers refused clang-22 -c b.c
for credentials in '' wrong@; do
  CAIRN_REMOTE="redis://${credentials}127.0.0.1:$port/2 timeout=20s"
  suffers refused clang-22 -c a.c
done

CAIRN_REMOTE="redis://p%40ss@127.0.0.1:$port/2 timeout=20s"
ask config set maxmemory 1 >/dev/null
suffers full clang-22 -c b.c
remote_hit clang-22 -c a.c
stop_server "$server"
suffers unreachable clang-22 -c a.c
