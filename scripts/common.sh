# shellcheck shell=bash
# What the scripts share: the repository's root, installing packages, and configuring the build.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

say() { printf '==> %s\n' "$*"; }

die() {
  printf '%s: %s\n' "${0##*/}" "$*" >&2
  exit 1
}

is_installed() {
  [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed* ]]
}

run_apt() {
  local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" "$@"
}

# install_packages PACKAGE...: installs those of the Debian packages that are missing.
install_packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian, so install the equivalents of these packages yourself: $*"
    return
  fi
  local package missing=()
  for package; do
    is_installed "$package" || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || command -v sudo >/dev/null ||
    die "packages are missing and there is no sudo. As root, run: apt-get install ${missing[*]}"
  say "Installing ${missing[*]}"
  run_apt update || say "Some package lists could not be updated; trying with the rest"
  run_apt install --yes --no-install-recommends "${missing[@]}" >/dev/null ||
    die "could not install ${missing[*]}. Check that apt's sources offer them."
}

has_micromamba() { command -v micromamba >/dev/null; }

# install_from_conda_forge FOLDER PACKAGE...: into build/FOLDER.
install_from_conda_forge() {
  say "Installing ${*:2} from conda-forge into build/$1"
  micromamba create --quiet --yes --prefix "$root/build/$1" --channel conda-forge "${@:2}"
}

# configure [--tests]: installs what the build needs and configures build/.
#
# Tests stay on once they are on: Ninja forgets the dependencies of targets that leave the build,
# and would compile them again when they came back.
configure() {
  local packages=(clang-22 libclang-cpp22-dev libclang-22-dev llvm-22-dev lld-22 cmake ninja-build
    g++ liblmdb-dev libzstd-dev libcli11-dev libtomlplusplus-dev libcurl4-openssl-dev libhiredis-dev)
  local testing=OFF log
  if [[ ${1-} == --tests ]]; then
    packages+=(libgtest-dev libgmock-dev)
    testing=ON
  elif grep -qsx 'BUILD_TESTING:BOOL=ON' "$root/build/CMakeCache.txt" &&
    is_installed libgmock-dev; then
    testing=ON
  fi
  install_packages "${packages[@]}"
  if ! log=$(cd "$root" && cmake --preset release "-DBUILD_TESTING:BOOL=$testing" 2>&1); then
    printf '%s\n' "$log" >&2
    die "CMake could not configure $root/build. If that folder came from elsewhere, remove it."
  fi
}
