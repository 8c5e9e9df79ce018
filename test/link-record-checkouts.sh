#!/usr/bin/env bash
# Where two checkouts make equal files, the link record of each names its own compiles.
# shellcheck source=test/checkouts.sh
. "$(dirname "$0")/checkouts.sh"

both main.c 'int member(void), shared(void);' 'int main(void) { return member() + shared(); }'
for name in member shared; do both "$name.c" "int $name(void) { return 0; }"; done

# The archive is neither in the folder of its member nor above it.
build() {
  cd "$1/build"
  mkdir -p objects lib
  cairn clang-22 -c ../main.c
  (cd objects && cairn gcc -c ../../member.c)
  cairn clang-22 -fPIC -c ../shared.c
  ar rcD lib/libm1.a objects/member.o
  cairn clang-22 -shared shared.o -o libshared.so.1
  ln -sf libshared.so.1 libshared.so
  cairn clang-22 main.o -Llib -lm1 libshared.so -o program
  cairn clang-22 ../main.c ../member.c ../shared.c -o whole
}

# names ROOT FILE COMPILES: the file's record has a link and so many compiles, all in that checkout.
names() {
  local shown
  shown=$(cairn show "$2" | grep -E '(^linked|: compiled) in ')
  equal "$(grep -cF " in $1/build" <<<"$shown") $(wc -l <<<"$shown")" "$(($3 + 1)) $(($3 + 1))"
}

check_both() {
  local root
  for root in "$FIRST" "$SECOND"; do
    names "$root" "$root/build/program" 2
    names "$root" "$root/build/libshared.so" 1
    names "$root" "$root/build/whole" 3
  done
}

for tickets in 0 1; do
  export CAIRN_TICKETS=$tickets
  cairn clear >/dev/null
  for root in "$FIRST" "$SECOND"; do
    rm -f "$root/build/lib/libm1.a"
    build "$root"
  done
  for file in program libshared.so whole; do cmp "$FIRST/build/$file" "$SECOND/build/$file"; done
  check_both

  # The objects stay the same, and the links hit.
  echo "// $tickets" | tee -a "$FIRST"/{main,member}.c >/dev/null
  build "$FIRST"
  check_both
done

# A copy has the last record of its contents.
cp "$FIRST/build/program" "$TOP/copy"
contains "$(cairn show "$TOP/copy")" 'main.o: compiled in'
