#!/usr/bin/env bash
# --sandbox leaves a program its streams, the system's libraries and the project, read-only.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"
trap 'end_runs; stop_servers; clean_up' EXIT

put hello.c '#include <stdio.h>' 'int main(void) { puts("hello"); }'
observe ours env PATH=/absent "$CAIRN" run --sandbox hello.c
contains "$(<"$TOP/ours/stderr")" bubblewrap
equal "$(<"$TOP/ours/stdout")" ''

type bwrap >/dev/null
bwrap --unshare-all --ro-bind / / --proc /proc true || skip "this machine forbids namespaces"
PLACE=(--sandbox)
check_passage
cp "$TEST_DIR"/programs/linked_*.c .
as_native -lm linked_main.c linked_other.c -- 9

put try.c <<'EOF'
#include <arpa/inet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>
static int succeeds(const char *what, const char *name) {
  struct sockaddr_in port = {AF_INET, htons(atoi(name)), {htonl(INADDR_LOOPBACK)}};
  struct sockaddr_un path = {AF_UNIX};
  strncpy(path.sun_path, name, sizeof path.sun_path - 1);
  if (!strcmp(what, "read")) return open(name, O_RDONLY) >= 0;
  if (!strcmp(what, "write")) return open(name, O_WRONLY | O_CREAT, 0600) >= 0;
  if (!strcmp(what, "getenv")) return getenv(name) != NULL;
  if (!strcmp(what, "find")) return kill(atoi(name), 0) == 0;
  if (!strcmp(what, "tcp")) return connect(socket(AF_INET, SOCK_STREAM, 0), (void *)&port, sizeof port) == 0;
  return connect(socket(AF_UNIX, SOCK_STREAM, 0), (void *)&path, sizeof path) == 0;
}
int main(int argc, char **argv) { puts(succeeds(argv[1], argv[2]) ? "yes" : "no"); }
EOF
# forbids WHAT NAME: it works outside the sandbox, and not inside.
forbids() {
  equal "$(cairn run try.c -- "$@")" yes
  equal "$(cairn run --sandbox try.c -- "$@" </dev/null)" no
}
put data/input text
equal "$(cairn run --sandbox try.c -- read data/input </dev/null)" yes
forbids write data/input
forbids write data/new
put "$TOP/private" text
ln -s "$TOP/private" link
for path in "$TOP/private" link "$CAIRN_DIR" /etc/passwd /usr/bin; do forbids read "$path"; done
SECRET=text forbids getenv SECRET
start_redis --unixsocket "$PWD/redis.socket"
forbids find "$server"
forbids tcp "$port"
forbids unix redis.socket
equal "$(on_terminal "$CAIRN" run try.c -- read /dev/tty)" $'yes\r'
equal "$(on_terminal "$CAIRN" run --sandbox try.c -- read /dev/tty)" $'no\r'

# A store inside the project is out of sight too.
cairn server stop >/dev/null
export CAIRN_DIR=$PWD/store
cairn run try.c -- read . >/dev/null
forbids read "$(find store -type f -print -quit)"
