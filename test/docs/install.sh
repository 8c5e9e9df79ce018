# shellcheck shell=bash disable=SC2034,SC2154 # Variables shared with docs-commands.sh.
prepare() {
  cd "$ROOT" || return
  replace 'sudo apt' 'apt-get --simulate --reinstall'
  is_release_build || commands=
}

verify() {
  is_release_build || return 0
  [[ $section == as-a-debian-package ]] || return 0
  contains "$(<"$TOP/output")" 'Inst cairn '

  local package=("$BUILD"/cairn_*.deb) name
  for name in clang-22 lld-22 libclang-cpp22 libllvm22 libcurl4 libhiredis; do
    contains "$(dpkg-deb --field "${package[-1]}" Depends)" $name
  done
  dpkg-deb --extract "${package[-1]}" "$TOP/unpacked"
  CAIRN=$TOP/unpacked/usr/bin/cairn
  fresh_sample
  cached clang++-22 -c main.cc
  echo 'int edited;' >>main.cc
  resumes clang++-22 -c main.cc
  cached gcc -c util.c
}
