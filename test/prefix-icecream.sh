#!/usr/bin/env bash
# Misses go out through icecream.

# Its scheduler broadcasts, so all of it runs on a network that has only loopback.
if ((EUID == 0)) && [[ -z ${IS_ISOLATED-} ]] && unshare --net --mount true; then
  IS_ISOLATED=1 exec unshare --net --mount bash "$0"
fi
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

[[ -n ${IS_ISOLATED-} ]] || skip "an icecream worker needs root, and a network namespace"
command -v icecc-create-env >/dev/null || skip "there is no icecream; scripts/test installs it"
ip link set lo up
# A worker takes no job while other tests keep the processors busy, so it sees frozen counts.
cat /proc/stat >"$TOP/stat"
mount --bind "$TOP/stat" /proc/stat
chmod a+x "$TOP"
mkdir -m 777 "$TOP/icecream"

export ICECC_TESTS=1 ICECC_TEST_SOCKET=$TOP/icecream/local
scheduler=$(free_port)
port=$scheduler serve icecc-scheduler -p "$scheduler" -u nobody -vvv
# start_iceccd NAME JOBS
start_iceccd() {
  port=$(free_port)
  ICECC_TEST_SOCKET=$TOP/icecream/$1 serve iceccd -s "127.0.0.1:$scheduler" -p "$port" -N "$1" \
    -b "$TOP/icecream/$1-tools" -m "$2" -u nobody -vvv
}
start_iceccd local 0
start_iceccd worker 2
(cd "$TOP/icecream" && icecc-create-env /usr/bin/gcc --compression none >/dev/null)
ICECC_VERSION=$(echo "$TOP"/icecream/*.tar)
export ICECC_VERSION ICECC_PREFERRED_HOST=worker ICECC_TEST_REMOTEBUILD=1 CAIRN_PREFIX=icecc
for name in local worker; do wait_until grep -q "login $name" "$TOP/server-$scheduler.log"; done
compiled() { grep -c 'compilation completed with exit code 0' "$TOP/server-$port.log" || true; }

put h.h '#define N 1'
put a.c '#include "h.h"' 'int a(void) { return N; }'
cached gcc -MD -c a.c
equal "$(compiled)" 1
put h.h '#define N 2'
cached gcc -MD -c a.c
equal "$(compiled)" 2
CAIRN_PREFIX='' miss gcc -MD -c a.c
