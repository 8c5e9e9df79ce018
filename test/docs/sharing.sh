# shellcheck shell=bash disable=SC2154 # docs-commands.sh sets $section.
# The team server is nginx on loopback, with the page's own configuration.

start_team_server() {
  local folder=$TOP/team
  port=$(free_port)
  mkdir -p "$folder"/{srv/cairn,etc/nginx,etc/ssl/{certs,private}}
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=cairn \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$folder/etc/ssl/private/cache.key" \
    -out "$folder/etc/ssl/certs/cache.pem" 2>/dev/null
  put "$folder/conf" 'daemon off; master_process off; pid pid; events {}' 'http { access_log off;' \
    'client_body_temp_path body;' {proxy,fastcgi,uwsgi,scgi}'_temp_path t;' \
    "$(sed -n '/^server {/,/^}/p' "$ROOT/docs/sharing.md" |
      sed -E "s# /(etc|srv)# $folder&#; s#$folder /#$folder/#; s/ 443 / 127.0.0.1:$port /")" '}'
  serve nginx -p "$folder" -c conf -e stderr
  export SSL_CERT_FILE=$folder/etc/ssl/certs/cache.pem CACHE_PASSWORD=secret
  replace cache.example.com "127.0.0.1:$port"
}

prepare() {
  rm -rf "$TOP/team"
  replace /srv/ "$TOP/team/srv/"
  replace /etc/ "$TOP/team/etc/"
  replace '-o www-data' "-o $(id -u)"
  replace '-g devs' "-g $(id -g)"
  case $section in
    top | a-team-server) start_team_server ;;
    a-ci-job)
      start_team_server
      put "$TOP/team/etc/nginx/cairn.users" "ci:$(openssl passwd -apr1 secret)"
      ;;
    distcc-and-icecream)
      hosts=
      start_distccd
      replace 'one/8 two/8' "$hosts"
      ;;
  esac
}

verify() {
  case $section in
    a-ci-job)
      fresh_sample
      rm -r "$HOME/.cache"
      run_commands
      equal "$(counter remote_hits) $(counter misses)" '3 0'
      ;;
    a-team-server)
      CAIRN_REMOTE=https://ci:secret@127.0.0.1:$port/cairn travels clang-22 -c util.c
      CAIRN_REMOTE="https://127.0.0.1:$port/cairn read-only" remote_hit clang-22 -c util.c
      ;;
    a-folder-for-a-group)
      eval "$commands"
      travels clang-22 -c util.c
      ;;
    distcc-and-icecream) equal "$(counter prefix_compiles)" 2 ;;
  esac
}
