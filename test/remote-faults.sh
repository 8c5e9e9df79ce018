#!/usr/bin/env bash
# A remote that misbehaves never spoils a build, is named, and is soon left alone.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

put a.c 'int a(void) { return 1; }'
settle

start_nginx 'location /small { client_max_body_size 10; } location /broken { return 500; }'
http=$port
start_redis --loglevel warning
redis=$port
for remote in "http://127.0.0.1:$http" "redis://127.0.0.1:$redis"; do
  export CAIRN_REMOTE="$remote timeout=20s"
  travels gcc -c a.c
  for case in silent:slow garbage:garbage flipped:garbage endless:garbage half:cut_short \
    stalled:cut_short; do
    start_proxy "${case%:*}" "${remote##*:}"
    CAIRN_REMOTE="${remote%:*}:$port read-only"
    suffers "${case#*:}" gcc -c a.c
    stop_server "$server"
  done
  suffers unreachable gcc -c a.c
done

CAIRN_REMOTE="http://127.0.0.1:$http/small timeout=20s"
suffers full gcc -c a.c
CAIRN_REMOTE="http://127.0.0.1:$http/broken timeout=20s"
suffers server_error gcc -c a.c

# However the time is lost, and with or without a server, later jobs do without the remote.
for case in silent:1 silent:0 late:1 late:0 dripping:1; do
  start_proxy "${case%:*}" "$http"
  CAIRN_REMOTE=http://127.0.0.1:$port/${case/:/-}
  new_machine
  for number in {1..8}; do CAIRN_SERVER=${case#*:} cairn gcc "-DN=$number" -c a.c; done
  (($(counter remote_faults.skipped) >= 5)) || fail "$case: jobs kept waiting: $(cairn stats)"
  contains "$(cairn stats)" 'last fault: slow'
  stop_server "$server"
done

# A remote that comes back is noticed, with no job waiting for it.
start_redis --loglevel warning
CAIRN_REMOTE=redis://127.0.0.1:$port
new_machine
kill -STOP "$server"
miss gcc -c a.c
contains "$(cairn stats)" resting
kill -CONT "$server"
is_back() { cairn gcc "-DN=$RANDOM" -c a.c && [[ $(cairn stats) == *'in use'* ]]; }
wait_until is_back

# A large value on a narrow link takes longer than the patience, and arrives.
put big.c "char big[] = \"$(openssl rand -hex 900000)\";"
settle
CAIRN_REMOTE="http://127.0.0.1:$http timeout=20s"
travels gcc -c big.c
start_proxy narrow "$http"
CAIRN_REMOTE=http://127.0.0.1:$port
remote_hit gcc -c big.c
