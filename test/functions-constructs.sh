#!/usr/bin/env bash
# Assembled objects link with every linker and behave as clang's, under the flags that shape them.
# shellcheck source=test/functions.sh
. "$(dirname "$0")/functions.sh"

cp "$TEST_DIR"/programs/constructs.* .
for flags in '-O2' '-O1 -g -fcommon -fno-pie' '-O3 -ffunction-sections -fdata-sections' \
  '-Os -g -ffunction-sections -fno-unique-section-names' '-Oz -fPIC -fvisibility=hidden -fno-plt' \
  '-O2 -g -fno-asynchronous-unwind-tables -fcf-protection -fstack-protector-all' \
  '-O2 -mretpoline -fstack-size-section -fpatchable-function-entry=3,1'; do
  read -ra cc <<<"$flags"
  link=(-pie)
  [[ $flags != *no-pie* ]] || link=(-no-pie)
  assembled clang-22 -w "${cc[@]}" constructs.c
  for linker in bfd lld mold; do
    runs_alike clang-22 "${link[@]}" -fuse-ld=$linker
  done
  runs_alike clang-22 "${link[@]}" -fuse-ld=lld -Wl,--gc-sections,--icf=safe,-z,nostart-stop-gc
  contains "$(llvm-nm-22 ours)" ' t kept'
  llvm-dwarfdump-22 --verify --quiet ours.o
  diff <(llvm-readelf-22 --notes plain.o | grep feature) <(llvm-readelf-22 --notes ours.o | grep feature)
done
contains "$(llvm-nm-22 ours.o)" ' t machine'

# Clang's copy of a comdat group may stand in for ours, and ours for clang's.
clang++-22 -std=c++17 -O2 -w -Dmain=unused -c constructs.cc -o twin.o
llvm-objcopy-22 --localize-symbol={first,early,perThread,_ZTH9perThread,_ZN5ShapeD{0,1,2}Ev} \
  --localize-symbol=_ZT{V,I,S}5Shape twin.o
for flags in '-O2' '-O2 -g -fPIC -ffunction-sections'; do
  read -ra cc <<<"$flags"
  assembled clang++-22 -std=c++17 "${cc[@]}" constructs.cc
  for linker in bfd lld mold; do
    runs_alike clang++-22 -fuse-ld=$linker
  done
  runs_alike clang++-22 -fuse-ld=lld -Wl,--gc-sections,--icf=safe
  runs_alike clang++-22 twin.o
  llvm-dwarfdump-22 --verify --quiet ours.o
done

# A shared library may or may not let a program replace the functions that it calls itself.
put library.c 'int value = 1;' '__attribute__((noinline)) int inner(void) { return value++; }' \
  'int outer(void) { return inner() + 100; }'
put program.c 'int outer(void), printf(const char *, ...);' 'int inner(void) { return 7; }' \
  'int main(void) { printf("%d\n", outer()); }'
for flag in -fPIC -fsemantic-interposition -fno-semantic-interposition; do
  assembled clang-22 -O2 -fPIC $flag library.c
  for name in plain ours; do
    clang-22 -shared $name.o -o "lib$name.so"
    clang-22 program.c "./lib$name.so" -o $name
  done
  equal "$(./ours)" "$(./plain)"
done

put empty.c
assembled clang-22 -O2 -g empty.c
llvm-dwarfdump-22 --verify --quiet ours.o

put coroutine.cc <<'END'
#include <coroutine>
#include <cstdio>
struct Task {
  struct promise_type {
    Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_never final_suspend() noexcept { return {}; }
    void return_void() {}
    void unhandled_exception() {}
  };
  std::coroutine_handle<> handle;
};
Task count(int from) { std::printf("%d\n", from); co_await std::suspend_always(); std::puts("on"); }
int main() { const Task task = count(4); task.handle(); task.handle(); }
END
assembled clang++-22 -std=c++20 -O2 coroutine.cc
runs_alike clang++-22
