#!/usr/bin/env bash
# Results travel through nginx, with and without TLS, and credentials stay secret.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

put a.c 'int a(void) { return 1; }'
put b.c 'int b(void) { return 2; }'
settle

start_nginx
export CAIRN_REMOTE="http://127.0.0.1:$port/plain timeout=20s"
travels clang-22 -c a.c

# Jobs share a connection, and a local hit asks nothing.
new_machine
: >"$TOP/requests"
hit clang-22 -c a.c
miss clang-22 -c b.c
equal "$(awk '$1 == "GET" { print $3 }' "$TOP/requests" | sort -u | wc -l)" 1
cairn server stop >/dev/null
: >"$TOP/requests"
hit clang-22 -c b.c
equal "$(<"$TOP/requests")" ''
equal "$(cairn server status)" 'The server is not running.'

# The certificate must be trusted, and be that host's.
secret=s3cr3t-pa55
put "$TOP/users" "ci:{PLAIN}$secret"
TLS=1 start_nginx "auth_basic cairn; auth_basic_user_file $TOP/users;"
CAIRN_REMOTE="https://ci:$secret@127.0.0.1:$port/tls timeout=20s"
suffers tls clang-22 -c a.c
CAIRN_REMOTE="https://ci:$secret@localhost:$port/tls timeout=20s ca-file=$TOP/cert.pem"
suffers tls clang-22 -c a.c
CAIRN_REMOTE="https://ci:$secret-not@127.0.0.1:$port/tls timeout=20s ca-file=$TOP/cert.pem"
suffers refused clang-22 -c a.c
CAIRN_REMOTE="https://ci:$secret@127.0.0.1:$port/tls timeout=20s ca-file=$TOP/cert.pem"
travels clang-22 -c a.c

{
  cat "/proc/$(courier_pid)/cmdline" "/proc/$(courier_pid)/environ" "$TOP/log"
  cairn stats && cairn stats --json && cairn config && cairn explain a.o && cairn show a.o
  CAIRN_REMOTE="https://ci:$secret @host" cairn config || true
  CAIRN_REMOTE="https://host $secret" CAIRN_LOG=/dev/stdout cairn clang-22 -c a.c
  put "$XDG_CONFIG_HOME/cairn/config.toml" "remote = https://ci:$secret@host"
  cairn config || true
} >"$TOP/shown" 2>&1
contains "$(tr -d '\0' <"$TOP/shown")" "https://127.0.0.1:$port/tls"
equal "$(grep -rlF "$secret" "$TOP/shown" "$TOP"/store* "$TOP/dav" || true)" ''

# The team server of docs/sharing.md: anybody reads, and few write.
start_nginx "location /team/ {
  limit_except GET { auth_basic cairn; auth_basic_user_file $TOP/users; } }"
rm "$XDG_CONFIG_HOME/cairn/config.toml"
CAIRN_REMOTE="http://127.0.0.1:$port/team timeout=20s"
suffers refused clang-22 -c a.c
CAIRN_REMOTE=${CAIRN_REMOTE/127/ci:$secret@127} travels clang-22 -c a.c
remote_hit clang-22 -c a.c

# A token, from the config file.
start_nginx "if (\$http_authorization != 'Bearer $secret') { return 403; }"
unset CAIRN_REMOTE
put "$XDG_CONFIG_HOME/cairn/config.toml" \
  "remote = ['http://127.0.0.1:$port/token|timeout=20s|bearer-token=$secret']"
travels clang-22 -c a.c
