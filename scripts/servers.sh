# shellcheck shell=bash
# The servers that tests and benchmarks start on loopback. Source common.sh first.

# unpack_servers PACKAGE...: into build/servers. Installing them would start services, now and at
# each boot.
unpack_servers() {
  local servers=${root:?}/build/servers
  say "Unpacking $* into build/servers"
  mkdir -p "$servers/packages"
  (
    cd "$servers/packages" || exit
    local package download=(apt-get -qq -o APT::Sandbox::User=root download "$@")
    "${download[@]}" || { run_apt update && "${download[@]}"; } ||
      die "could not download $*. Check that apt's sources offer them."
    for package in *.deb; do dpkg-deb --extract "$package" "$servers"; done
  )
  rm -r "$servers/packages"
}

install_servers() {
  local servers=${root:?}/build/servers
  # redis-tools has the server's code and no service. The libraries are those of the others.
  install_packages redis-tools openssl python3 iproute2 file libpcre2-8-0 libavahi-client3 \
    libpopt0 libgssapi-krb5-2 libarchive13 libcap-ng0 liblzo2-2 libwrap0 libnss-wrapper \
    openssh-client
  command -v dpkg-deb >/dev/null || return 0
  if [[ ! -e $servers/usr/bin/redis-server ]]; then
    unpack_servers nginx distcc icecc
    ln -s /usr/bin/redis-check-rdb "$servers/usr/bin/redis-server" # As Debian's own package does.
  fi
  [[ -e $servers/usr/sbin/sshd ]] || unpack_servers openssh-server
}

install_minio() {
  [[ ! -x ${root:?}/build/servers/minio/bin/minio ]] || return 0
  if has_micromamba; then
    install_from_conda_forge servers/minio minio-server
  else
    say "Without micromamba, the test of S3 needs minio on PATH"
  fi
}
