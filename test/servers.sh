# shellcheck shell=bash
# Real servers for a test, on loopback. Each start_ function sets $port and $server, its pid, and
# all end with the test. Source it after lib.sh.

SERVERS=${TEST_DIR%/*}/build/servers
PATH=$PATH:$SERVERS/usr/bin:$SERVERS/usr/sbin:$SERVERS/minio/bin:/usr/sbin
unset http_proxy https_proxy HTTPS_PROXY all_proxy ALL_PROXY CURL_CA_BUNDLE SSL_CERT_FILE
for name in "${!AWS_@}" "${!DISTCC_@}" "${!ICECC@}"; do unset "$name"; done
servers=()

# stop_server PID: kills it with all that it has started.
stop_server() {
  kill -KILL -- "-$1"
  wait "$1" 2>/dev/null || true
  local pid others=()
  for pid in "${servers[@]}"; do ((pid == $1)) || others+=("$pid"); done
  servers=("${others[@]}")
}

stop_servers() {
  local status=$? store
  ((status == 0)) || tail -n 20 "$TOP"/server-*.log >&2 2>/dev/null || true
  for store in "$TOP"/store-*; do CAIRN_DIR=$store cairn server stop >/dev/null || true; done
  while ((${#servers[@]})); do stop_server "${servers[0]}" 2>/dev/null || true; done
}
trap 'stop_servers; clean_up' EXIT

free_port() {
  python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])'
}

is_listening() { [[ -n $(ss -Hltn "sport = :$1") ]]; }

# serve COMMAND...: runs it in a process group of its own, until it listens on $port.
serve() {
  command -v "$1" >/dev/null || skip "there is no $1; scripts/test installs it"
  setsid "$@" >>"$TOP/server-$port.log" 2>&1 </dev/null &
  server=$!
  servers+=("$server")
  wait_until is_listening "$port"
}

# start_nginx DIRECTIVE...: WebDAV on $TOP/dav, as in docs/sharing.md. With TLS=1 it has a
# certificate for 127.0.0.1, in $TOP/cert.pem.
start_nginx() {
  port=$(free_port)
  local folder=$TOP/nginx-$port listen="listen 127.0.0.1:$port;"
  mkdir -p "$TOP/dav"
  if [[ -n ${TLS-} ]]; then
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=cairn \
      -addext subjectAltName=IP:127.0.0.1 -keyout "$TOP/key.pem" -out "$TOP/cert.pem" 2>/dev/null
    listen="${listen%;} ssl; ssl_certificate $TOP/cert.pem; ssl_certificate_key $TOP/key.pem;"
  fi
  put "$folder/conf" <<EOF
daemon off; master_process off; pid pid; events {}
http {
  log_format brief '\$request_method \$status \$connection';
  access_log $TOP/requests brief;
  client_body_temp_path body; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t;
  scgi_temp_path t;
  server {
    $listen
    root $TOP/dav;
    dav_methods PUT; create_full_put_path on; client_max_body_size 600m;
    $*
  }
}
EOF
  serve nginx -p "$folder" -c conf -e stderr
}

# start_redis OPTION...
start_redis() {
  port=$(free_port)
  serve redis-server --bind 127.0.0.1 --port "$port" --save '' --dir "$TOP" "$@"
}

# start_distccd: adds a worker to $hosts, for DISTCC_HOSTS.
start_distccd() {
  port=$(free_port)
  put "$TOP/compilers" /usr/bin/{clang-22,clang++-22,x86_64-linux-gnu-gcc,gcc}
  chmod a+x "$TOP" # Started by root, a worker becomes nobody.
  mkdir -m 777 "$TOP/worker-$port"
  DISTCC_CMDLIST=$TOP/compilers TMPDIR=$TOP/worker-$port serve distccd --daemon --no-detach \
    --listen 127.0.0.1 --allow 127.0.0.1 --port "$port" --jobs 2 --log-stderr --log-level info \
    --enable-tcp-insecure # It then needs no /usr/lib/distcc. DISTCC_CMDLIST still limits it.
  hosts+="127.0.0.1:$port/1 "
}

# start_sshd: sets $ssh to a command that logs in there. The account exists only for the server.
start_sshd() {
  port=$(free_port)
  local folder=$TOP/sshd-$port uid=$EUID gid=${GROUPS[0]} as=() key
  mkdir "$folder"
  cp "$(command -v sshd)" "$folder"
  for key in "$folder/host" "$TOP/key"; do ssh-keygen -q -t ed25519 -N '' -f "$key"; done
  cp "$TOP/key.pub" "$folder/authorized"
  put "$TOP/known" "far $(<"$folder/host.pub")"
  put "$folder/config" "ListenAddress 127.0.0.1:$port" "HostKey $folder/host" 'PidFile none' \
    "AuthorizedKeysFile $folder/authorized" 'StrictModes no' 'AuthenticationMethods publickey'
  if ((EUID == 0)); then # As root it would need an account and a folder of the system's.
    uid=65534 gid=65534 as=(setpriv --reuid "$uid" --regid "$gid" --clear-groups)
    chmod a+x "$TOP"
    chown -R "$uid" "$folder"
  fi
  put "$folder/passwd" "far:x:$uid:$gid::$folder:/bin/sh"
  put "$folder/group" "far:x:$gid:"
  serve "${as[@]}" env LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_PASSWD="$folder/passwd" \
    NSS_WRAPPER_GROUP="$folder/group" "$folder/sshd" -D -e -f "$folder/config"
  # shellcheck disable=SC2034 # It is for the caller.
  ssh="ssh -F none -i $TOP/key -o BatchMode=yes -o IdentitiesOnly=yes -o IdentityAgent=none \
    -o UserKnownHostsFile=$TOP/known -o HostKeyAlias=far -o KexAlgorithms=curve25519-sha256 \
    -p $port far@127.0.0.1"
}

# start_proxy FAULT PORT: stands before the server on PORT. See faulty_proxy.py.
start_proxy() {
  port=$(free_port)
  serve python3 "$TEST_DIR/faulty_proxy.py" "$1" "$port" "$2"
}

courier_pid() { cairn server status | sed -n 's/^The courier .* process \([0-9]*\).*/\1/p'; }

# Finishes the uploads, and goes on with an empty store, as another machine would.
new_machine() {
  cairn server stop >/dev/null
  CAIRN_DIR=$(mktemp -d "$TOP/store-XXXXXX")
  export CAIRN_DIR
}

# remote_hit COMPILER ARGS...: on a new machine.
remote_hit() {
  new_machine
  hit "$@"
  equal "$(counter remote_hits)" 1
}

# travels COMPILER ARGS...: the remote lacks the job, and then serves it.
travels() {
  new_machine
  miss "$@"
  cairn server stop >/dev/null
  equal "$(cairn stats --json | jq -c .remote_faults)" '{}'
  remote_hit "$@"
}

# suffers FAULT COMPILER ARGS...: a new machine compiles rightly, and names the fault.
suffers() {
  new_machine
  miss "${@:2}"
  cairn server stop >/dev/null
  (($(counter "remote_faults.$1") > 0)) || fail "no fault '$1' in: $(cairn stats)"
  contains "$(cairn stats)" "  $1 "
}
