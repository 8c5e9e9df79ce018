#!/usr/bin/env bash
# Misses go out to two distccd workers, and their results are kept apart and never stale.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=test/servers.sh
. "$TEST_DIR/servers.sh"

hosts=
start_distccd
start_distccd
export DISTCC_HOSTS=$hosts DISTCC_DIR=$TOP/distcc CAIRN_PREFIX=distcc
compiled() { cat "$TOP"/server-*.log | grep -c COMPILE_OK || true; }
has_compiled() { (($(compiled) == $1)); }

# goes_out COMPILER ARGS...: a miss that a worker compiles, with distcc's own result.
goes_out() {
  local before
  before=$(compiled)
  observe plain distcc "$@"
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log observe ours "$CAIRN" "$@"
  diff -r "$TOP/plain" "$TOP/ours" >&2 || fail "differs from distcc: $*"
  equal "$(logged .outcome)" miss
  wait_until has_compiled $((before + 2))
  rm -f "$TOP/log"
  CAIRN_LOG=$TOP/log observe ours "$CAIRN" "$@"
  diff -r "$TOP/plain" "$TOP/ours" >&2 || fail "the hit differs from distcc: $*"
  equal "$(logged .outcome)" hit
}

put late/h.h '#define N 1'
put a.cc '#include <h.h>' '#if __has_include("new.h")' 'int more;' '#endif' 'int a() { return N; }'
cp a.cc a.c
mkdir early "$DISTCC_DIR"
settle
for compile in 'clang++-22 a.cc' 'gcc a.c'; do
  read -ra command <<<"$compile -g -Iearly -Ilate -MD -c"
  goes_out "${command[@]}"
  for change in 'late/h.h 2' 'early/h.h 3' 'new.h 4'; do
    put "${change% *}" "#define N ${change#* }"
    goes_out "${command[@]}"
  done
  rm early/h.h new.h
  put late/h.h '#define N 1'
  CAIRN_PREFIX='' miss "${command[@]}"
done

# The Linux kernel's way to ask for a depfile.
goes_out clang++-22 -Ilate -Wp,-MD,other.d -c a.cc -o other.o

# A file that is being edited stays here, and gets a checkpoint.
edit() { put edit.cc '#include <vector>' "int one() { return $1; }"; }
edit 1
settle
goes_out clang++-22 -c edit.cc
before=$(compiled)
edit 2
restarts none_yet clang++-22 -c edit.cc
edit 3
resumes clang++-22 -c edit.cc
equal "$(compiled)" "$before"

# So does a compile that reads a file after preprocessing. These workers could see it.
put data one
put blob.c '#define TEXT(x) #x' '#define GLUE(a, b) a##b' \
  "GLUE(__as, m__)(\".data; .\" TEXT(inc) TEXT(bin) \" \\\"$PWD/data\\\"\");"
settle
cached gcc -c blob.c
put data two
miss gcc -c blob.c

put wrong.c 'int wrong = ;'
rejected gcc -c wrong.c
CAIRN_PREFIX=no-such-program cached gcc -Ilate -c a.c
equal "$(counter prefix_compiles) $(counter prefix_fallbacks)" '10 4'

# A worker that dies in the middle of a compile costs only time, and a hit does not tell of it.
put slow.cc '#include <regex>' 'std::regex pattern("a");'
settle
DISTCC_HOSTS=127.0.0.1:$port cairn clang++-22 -c slow.cc 2>"$TOP/notices" &
job=$!
is_compiling() { pgrep -s "$server" clang >/dev/null; }
wait_until is_compiling
mapfile -t workers < <(pgrep -s "$server")
stop_server "$server"
kill -KILL "${workers[@]}" 2>/dev/null || true
wait "$job"
contains "$(<"$TOP/notices")" 'distcc['
hit clang++-22 -c slow.cc
