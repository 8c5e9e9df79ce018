#!/usr/bin/env bash
# A link's record names the compile of each input, and lasts as long as its program.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put main.c 'int member(void), shared(void), alien(void);' \
  'int main(void) { return member() + shared() + alien(); }'
for name in member shared alien; do put "$name.c" "int $name(void) { return 0; }"; done

build() {
  cairn clang-22 -DMAIN -c main.c
  cairn gcc -c member.c -o a_member_with_a_long_name.o
  cairn clang-22 -fPIC -c shared.c
  clang-22 -c alien.c
  rm -f libm1.a
  ar rc libm1.a a_member_with_a_long_name.o
  cairn clang-22 -shared shared.o -o libshared.so
  cairn clang-22 main.o alien.o -L. -lm1 libshared.so -o program
}

has_record() {
  local shown
  shown=$(cairn show program)
  contains "$shown" "main.o: compiled in $PWD: clang-22 -DMAIN -c main.c"
  contains "$shown" "libm1.a(a_member_with_a_long_name.o): compiled in $PWD: gcc -c member.c"
  contains "$shown" 'alien.o: not compiled through cairn'
  contains "$shown" 'libshared.so: has a link record of its own'
  contains "$(cairn show libshared.so)" 'shared.o: compiled in'
}

# Newer results that take the whole store.
crowd_out() {
  local number
  for number in {1..12}; do
    head -c 100000 /dev/urandom >noise
    CAIRN_MAX_SIZE=1M cairn exec --input noise --output "copy$number" -- cp noise "copy$number"
  done
  CAIRN_MAX_SIZE=1M cairn gc >/dev/null
}

for tickets in 0 1; do
  export CAIRN_TICKETS=$tickets
  cairn clear >/dev/null
  build
  has_record
  rm program
  build
  crowd_out
  [[ $(cairn show program) != *result:* ]] || fail 'the link was not evicted'
  has_record
  mv program moved
  crowd_out
  if cairn show moved &>/dev/null; then fail 'the record outlived its program'; fi
done
