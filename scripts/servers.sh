# shellcheck shell=bash
# The servers that tests and benchmarks start on loopback. Source common.sh first.

# Puts them under build/servers. Debian's packages are only unpacked there, since installing them
# would start services, now and at each boot.
install_servers() {
  local servers=${root:?}/build/servers
  # redis-tools has the server's code and no service. The libraries are those of the others.
  install_packages redis-tools openssl python3 iproute2 file libpcre2-8-0 libavahi-client3 \
    libpopt0 libgssapi-krb5-2 libarchive13 libcap-ng0 liblzo2-2
  if [[ ! -e $servers/usr/bin/redis-server ]] && command -v dpkg-deb >/dev/null; then
    say "Unpacking nginx, distcc, icecc and redis-server into build/servers"
    mkdir -p "$servers/packages"
    (
      cd "$servers/packages" || exit
      local package download=(apt-get -qq -o APT::Sandbox::User=root download nginx distcc icecc)
      "${download[@]}" || { run_apt update && "${download[@]}"; } ||
        die "could not download nginx, distcc and icecc. Check that apt's sources offer them."
      for package in *.deb; do dpkg-deb --extract "$package" "$servers"; done
    )
    rm -r "$servers/packages"
    ln -s /usr/bin/redis-check-rdb "$servers/usr/bin/redis-server" # As Debian's own package does.
  fi
}

install_minio() {
  [[ ! -x ${root:?}/build/servers/minio/bin/minio ]] || return 0
  if command -v micromamba >/dev/null; then
    say "Installing MinIO from conda-forge into build/servers"
    micromamba create --quiet --yes --prefix "$root/build/servers/minio" --channel conda-forge \
      minio-server
  else
    say "Without micromamba, the test of S3 needs minio on PATH"
  fi
}
