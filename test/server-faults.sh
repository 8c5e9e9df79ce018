#!/usr/bin/env bash
# A dead or stuck server, checkpoint or runner costs a moment, never the build.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

number=0
edit() {
  number=$((number + 1))
  put a.c '#include <stddef.h>' "int n = $number;"
}
cc=(clang-22 -c a.c)

for signal in KILL STOP; do
  edit && miss "${cc[@]}"
  kill -$signal "$(server_pid)"
  edit && miss "${cc[@]}"
  edit && miss "${cc[@]}"
  edit && resumes "${cc[@]}"

  server=$(server_pid)
  mapfile -t parked < <(pgrep -s "$server" | grep -vx "$server")
  kill -$signal "${parked[@]}" 2>/dev/null || true
  edit && miss "${cc[@]}"
  equal "$(server_pid)" "$server"
  kill -KILL "${parked[@]}" 2>/dev/null || true
  edit && miss "${cc[@]}"
  edit && resumes "${cc[@]}"
done

put slow.cc 'constexpr unsigned spin() { unsigned h = 1; for (int i = 0; i < STEPS; i++) h = h * 33 + i; return h; }' \
  'static_assert(spin() != 1);'
slow=(clang++-22 -fconstexpr-steps=2000000000 -c slow.cc)
server=$(server_pid)
runner() { pgrep -s "$server" -r R | grep -vx "$server"; }
has_runner() { [[ -n $(runner) ]]; }
has_no_runner() { [[ -z $(runner) ]]; }

# The job ends with its client.
wait_until has_no_runner
"$CAIRN" "${slow[@]}" -DSTEPS=500000000 &
client=$!
wait_until has_runner
kill -TERM $client
wait $client || true
wait_until has_no_runner
[[ ! -e slow.o ]] || fail "a cancelled job wrote its object"

"$CAIRN" "${slow[@]}" -DSTEPS=1000000 &
client=$!
# A checkpoint may be at work too, or have just ended.
find_victims() { mapfile -t victims < <(runner) && ((${#victims[@]})); }
wait_until find_victims
kill -STOP "$server"
kill -KILL "${victims[@]}" || true
wait $client
kill -CONT "$server" 2>/dev/null || true
"${slow[@]}" -DSTEPS=1000000 -o plain.o
cmp slow.o plain.o

# Without its worker, cairn runs clang as it would any other compiler.
mkdir -p "$TOP/copy/bin" "$TOP/copy/lib/cairn"
cp "$CAIRN" "$TOP/copy/bin"
cp "${CAIRN%/*}/../lib/cairn/libcairn-trace.so" "$TOP/copy/lib/cairn"
edit
CAIRN=$TOP/copy/bin/cairn restarts outside_compiler "${cc[@]}"
