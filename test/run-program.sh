#!/usr/bin/env bash
# `cairn run PROGRAM` runs the current sources of what was linked through cairn, with its libraries.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.25)
project(parts C CXX)
add_library(fixed STATIC src/fixed.c src/unused.c)
target_compile_definitions(fixed PRIVATE FIXED=10)
add_library(loaded SHARED src/loaded.cc)
set_target_properties(loaded PROPERTIES VERSION 1.2 SOVERSION 1)
add_executable(app src/main.cc)
target_link_libraries(app fixed loaded)
EOF
put src/fixed.c 'int fixed(void) { return FIXED + 1; }'
put src/unused.c '#include <stdio.h>' \
  '__attribute__((constructor)) static void never(void) { puts("a member that nothing needs"); }'
put src/loaded.h '#include <stdio.h>' 'struct Oops { int code; };' 'extern int counter;' \
  'inline int& shared() { static int value = 5; return value; }' 'void loaded(); int callback();' \
  'int (*callbackOfLibrary())();'
put src/loaded.cc '#include "loaded.h"' 'int counter = puts("library starts");' \
  'void loaded() { ++counter; ++shared(); throw Oops{callback() + 100}; }' \
  'int (*callbackOfLibrary())() { return callback; }'
put src/main.cc <<'EOF'
#include "loaded.h"
extern "C" int fixed();
int started = puts("program starts");
int callback() { return 20; }
int main(int argc, char**) {
  try { loaded(); } catch (Oops oops) { printf("caught %d\n", oops.code); }
  printf("%d %d %d %d\n", fixed(), counter, shared(), callbackOfLibrary() == callback);
  return argc;
}
EOF
export CC=clang-22 CXX=clang++-22
cmake -GNinja -B "$TOP/oracle" >/dev/null
cmake -GNinja -B build -DCMAKE_{C,CXX}_{COMPILER,LINKER}_LAUNCHER="$CAIRN" >/dev/null
ninja -C build >/dev/null
built=$(build/app || true)

as_rebuilt() {
  ninja -C "$TOP/oracle" >/dev/null
  runs_like "$TOP/oracle/app" "$@"
}
as_rebuilt build/app -- one two
for edit in 'main.cc:s/20/30/' 'fixed.c:s/+ 1/+ 2/' 'loaded.cc:s/100/200/' 'loaded.h:s/5/6/'; do
  sed -i "${edit#*:}" "src/${edit%%:*}"
  as_rebuilt build/app
done
equal "$(build/app || true)" "$built"
(cd src && as_rebuilt ../build/app)
find build -name '*.o' -delete
as_rebuilt build/app

echo 'int broken = ;' >>src/fixed.c
fails_with 'fixed.c:2:14: error: expected expression' build/app
rm src/fixed.c
fails_with fixed.c build/app

# One command that compiles and links, and another compiler's program.
put one.c '#include <stdio.h>' 'int main(void) { puts("one"); }'
cairn gcc -c one.c
cairn gcc one.o -o by-gcc
cairn clang-22 one.c -o at-once
sed -i 's/"one"/"two"/' one.c
equal "$(cairn run ./by-gcc)" two
equal "$(cairn run at-once)" two

# It says which objects cannot follow their sources.
put extra.c 'int extra;'
clang-22 -c extra.c
cairn clang-22 one.o extra.o -o partly
equal "$(cairn run partly 2>&1)" $'cairn: extra.o was not compiled through cairn, and is linked as it is\ntwo'

# Libraries and objects whose sources cairn has never seen, named beside sources.
put lib/part.c 'int part(void) { return PART; }'
put user.c '#include <stdio.h>' 'int part(void);' 'int main(void) { printf("%d\n", part()); }'
for part in 1 2; do
  clang-22 -fPIC -DPART=$part -c lib/part.c -o lib/part.o
  ar rc lib/libfixed.a lib/part.o
  clang-22 -shared lib/part.o -o lib/libloaded.so
  as_native user.c lib/part.o
  as_native user.c -Llib -lfixed
  as_native user.c -Llib -lloaded "-Wl,-rpath,$PWD/lib"
done

# A plug-in calls back into the program.
put plugin.c 'int host(void);' 'int entry(void) { return host() + 1; }'
clang-22 -shared -fPIC plugin.c -o plugin.so
put host.c '#include <dlfcn.h>' '#include <stdio.h>' 'int host(void) { return 41; }' 'int main(void) {' \
  '  printf("%d\n", ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "entry"))());' '}'
as_native -rdynamic host.c
