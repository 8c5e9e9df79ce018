#!/usr/bin/env bash
# Shared folders: read-only mode, the order of remotes, and CAIRN_SERVER=0.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

put a.c 'int a(void) { return 1; }'
put b.c 'int b(void) { return 2; }'
settle
files_in() { find "$TOP/$1" -type f | wc -l; }

# Whatever a user's umask, the group can use and replace what they add.
mkdir -m 2770 "$TOP/team"
export CAIRN_REMOTE="file://$TOP/team timeout=20s"
umask 077
travels clang-22 -c a.c
umask 022
equal "$(find "$TOP/team" -printf '%y%m\n' | sort -u | xargs)" 'd2770 f660'

put main.c 'int main(void) { return 0; }'
gcc -c main.c
settle
travels gcc main.o -o main

# A large program is stored and uploaded by a child of its link. `stop` waits for a slow one too.
put large.c 'char large[30000000] = {1};'
gcc -c large.c
settle
link=(gcc main.o large.o -o "$PWD/large")
new_machine
before=$(files_in team)
cairn "${link[@]}"
if child=$(pgrep -f "^$CAIRN ${link[*]}") && kill -STOP "$child" 2>/dev/null; then
  (sleep 2.5 && kill -CONT "$child") &
fi
cairn server stop >/dev/null
equal "$(files_in team)" $((before + 1))
wait
remote_hit "${link[@]}"

# The first remote lacks the job, and only the writable one gains a result.
before=$(files_in team)
CAIRN_REMOTE="file://$TOP/mine timeout=20s file://$TOP/team read-only timeout=20s"
remote_hit clang-22 -c a.c
travels clang-22 -c b.c
equal "$(files_in team)" "$before"
(($(files_in mine) > 0)) || fail "nothing was uploaded"

# A remote that fails does not hide the next.
CAIRN_REMOTE="file://$TOP/unmounted read-only file://$TOP/team timeout=20s"
remote_hit clang-22 -c a.c
contains "$(cairn stats)" "file://$TOP/unmounted read-only, last fault: unreachable"

# With no server, the upload is done and the courier gone when the job ends.
new_machine
export CAIRN_SERVER=0 CAIRN_REMOTE="file://$TOP/alone timeout=20s"
miss gcc -c a.c
(($(files_in alone) > 0)) || fail "nothing was uploaded"
equal "$(pgrep -f "cairn-courier $TOP" || true)" ''
remote_hit gcc -c a.c
equal "$(pgrep -f "cairn-courier $TOP" || true)" ''
unset CAIRN_SERVER

# A courier that is suspended or killed is replaced.
CAIRN_REMOTE="file://$TOP/team timeout=3s"
for signal in KILL STOP; do
  new_machine
  miss gcc -D$signal -c b.c
  kill -$signal "$(courier_pid)"
  miss gcc -D$signal -c a.c
  remote_hit gcc -D$signal -c a.c
done
