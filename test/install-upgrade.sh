#!/usr/bin/env bash
# When clang is upgraded under cairn, results stay clang's and cairn says what it has lost.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

# Clang and the worker both load this copy, which is replaced as dpkg would replace it.
library=$(ldd "$(type -P clang-22)" | awk '/libclang-cpp/ { print $3 }')
mkdir "$TOP/lib"
cp "$library" "$TOP/lib"
export LD_LIBRARY_PATH=$TOP/lib
upgrade() { LC_ALL=C sed -i "s/$1/$2/g" "$TOP/lib/${library##*/}"; }
notices() { { cairn "$@" >/dev/null; } 2>&1; }

compile=(clang++-22 -O2 -g -c a.cc)
put a.cc '#include <utility>' 'const char* version() { return __VERSION__; }'
settle
cached "${compile[@]}"
equal "$(notices stats)" ''

# Another build of the same version still serves, but none of the old one's results or checkpoints.
upgrade 'Clang ' 'Klang '
cached "${compile[@]}"
grep -q Klang a.o
echo 'int zero() { return 0; }' >>a.cc
miss "${compile[@]}"
echo 'int one() { return 1; }' >>a.cc
resumes "${compile[@]}"
equal "$(notices stats)" ''

version=$(clang-22 -dumpversion)
newer=${version%?}$(((${version: -1} + 1) % 10))
upgrade "${version//./\\.}" "$newer"
restarts outside_compiler "${compile[@]}"
grep -qF "$newer" a.o
hit "${compile[@]}"
echo 'int two() { return 2; }' >>a.cc
CAIRN_MODE=functions restarts outside_compiler "${compile[@]}"
for command in stats 'explain a.o' 'server status'; do
  # shellcheck disable=SC2086 # A command's words.
  notice=$(notices $command)
  contains "$notice" "cairn was built for clang $version, not for"
  contains "$notice" 'no checkpoints and no function reuse'
done

# So it is with a launcher that was copied away from its worker.
unset LD_LIBRARY_PATH
mkdir -p "$TOP/copy/bin" "$TOP/copy/lib/cairn"
cp "$CAIRN" "$TOP/copy/bin"
cp "${CAIRN%/*}/../lib/cairn/libcairn-trace.so" "$TOP/copy/lib/cairn"
CAIRN=$TOP/copy/bin/cairn
cached "${compile[@]}"
contains "$(notices stats)" "$TOP/copy/lib/cairn/cairn-worker"
