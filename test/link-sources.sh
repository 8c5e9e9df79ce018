#!/usr/bin/env bash
# A command that both compiles and links gives the plain command's result, and has a link record.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

export TMPDIR=$TOP/temporary
mkdir "$TMPDIR"
put a.c '#include <math.h>' 'int b(void), c(void);' \
  'int main(int n, char** v) { int unused; return b() + c() + (int)sqrt(n - 1); }'
put 'sub dir/a.c' 'int b(void) { int idle; return 0; }'
put c.c 'int c(void) { return 0; }'
gcc -c c.c
sources=(a.c c.o 'sub dir/a.c' -lm)

for compiler in clang-22 gcc; do
  cached $compiler -O2 -g -Wall "${sources[@]}" -o program
  contains "$(<"$TOP/ours/stderr")" idle
  ./program
  shown=$(cairn show program)
  contains "$shown" "a-1.o: compiled in $PWD: $compiler -O2 -g -Wall"
  contains "$shown" '/a-1.o c.o '
  [[ $shown == *a-2.o:\ compiled* ]] || fail "no second compile in: $shown"
  cached $compiler -static -s "${sources[@]}"
  cached $compiler -shared -fPIC -x c++ c.c -x none c.o -o libc++.so
  RUN=(on_terminal)
  cached $compiler -Wall "${sources[@]}" -o coloured
  same $compiler -Wall -fno-rtti -finline-limit=9 "${sources[@]}" -o coloured
  RUN=()

  # What the steps might do in another way is the plain command's to do.
  for flag in -MD -gsplit-dwarf -fstack-usage -Wl,--print-memory-usage -lmissing; do
    bypass link $compiler -g "$flag" "${sources[@]}" -o program
  done
  bypass link $compiler "${sources[@]}" -x c
  put wrong.c 'int wrong = ;'
  bypass link $compiler wrong.c "${sources[@]}" -Wall
done
cached clang-22 -O2 -flto -fuse-ld=lld "${sources[@]}" -o program
bypass link clang-22 -finline-limit=9 "${sources[@]}"
bypass link clang++-22 a.c c.c 'sub dir/a.c'
bypass link gcc -shared c.c -o c.c
bypass link gcc -aux-info prototypes.txt "${sources[@]}"

# An edit compiles only its source again.
edit() { put main.cc '#include <vector>' 'extern "C" int c();' "int main() { return c() + $1; }"; }
edit 1
settle
cached clang++-22 main.cc -x c c.c -o edited
edit 2
resumes clang++-22 main.cc -x c c.c -o edited
contains "$(cairn explain edited)" 'main.cc changed'
cairn stats --zero >/dev/null
CAIRN_VERIFY=1 CAIRN_TICKETS=1 hit clang++-22 main.cc -x c c.c -o edited
equal "$(counter hits) $(counter misses) $(counter bypasses)" '1 0 0'
equal "$(ls -A "$TMPDIR")" ''
TMPDIR=$TOP/absent same gcc "${sources[@]}"
