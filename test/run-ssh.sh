#!/usr/bin/env bash
# --on runs the program at the other end of ssh, while compiling stays here.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"
trap 'end_runs; stop_servers; clean_up' EXIT

start_sshd
PLACE=(--on "$ssh")
chmod 700 . # When root runs this test, the far side cannot read the sources.
check_passage
cp "$TEST_DIR"/programs/linked_*.c .
as_native -lm linked_main.c linked_other.c -- 9

# The project's shared libraries travel with the program.
put part.c 'int part(void) { return 1; }'
put where.c <<'EOF'
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int part(void);
int main(int argc, char **argv) {
  dprintf(1, "%d %d\n%d\n%s\n", part(), getenv("SSH_CONNECTION") != NULL, getpid(), argv[0]);
  pause();
}
EOF
for source in part.c where.c; do cairn clang-22 -fPIC -c $source; done
cairn clang-22 -shared part.o -o libpart.so
cairn clang-22 where.o -L. -lpart "-Wl,-rpath,$PWD" -o where
sed -i s/1/2/ part.c

start_far() {
  converse ./where
  hears '2 1'
  listen
  far=$line
  listen
  image=$line
}
# Nothing stays behind there, however the connection ends.
is_gone() { has_ended "$far" && [[ ! -e ${image%/*} ]]; }
start_far
[[ $(ss -Hltnp) != *\"@(cairn|.agent)* ]] || fail "a port is open: $(ss -Hltnp)"
hang_up KILL
wait_until is_gone

start_far
mapfile -t session < <(ss -Htnp "sport = :$port" | grep -oP 'pid=\K\d+')
provokes 'cairn: ' kill -KILL "${session[@]}"
wait_until has_ended "$running"
wait "$running" && fail "a lost connection counts as success"
running=
wait_until is_gone

fails_with 'Permission denied' --on "${ssh/ssh /ssh -o PubkeyAuthentication=no }" ./where
contains "$(<"$TOP/ours/stderr")" 'status 255'
fails_with terminal --on "${ssh/ssh /ssh -tt }" ./where
