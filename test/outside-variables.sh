#!/usr/bin/env bash
# A variable that an outside compiler reads is an input, unless it cannot change the result.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put A/inc/n.h 'int a;'
put B/inc/n.h 'int b;'
put a.c '#include <n.h>'
# A specs file can give a meaning even to a variable that usually has none.
for name in STAGING_DIR TMPDIR; do
  put sp '*cpp:' "+ -idirafter %:getenv($name /inc)" ''
  (
    export "$name=$PWD/A"
    cached gcc -specs=sp -c a.c
    export "$name=$PWD/B"
    cached gcc -specs=sp -c a.c
  )
done

put b.c 'int n = N;'
cached gcc -DN=1 -c b.c
LIBRARY_PATH=$PWD/A miss gcc -DN=1 -c b.c
LPATH=$PWD/A miss gcc -DN=1 -c b.c

# Another shell, make and ninja.
for compiler in gcc g++ clang-14 'clang-22 -fno-integrated-as'; do
  read -ra cc <<<"$compiler -DN=3 -c b.c"
  cached "${cc[@]}"
  HOME=$TOP TERM=vt100 LANG=C.UTF-8 SHLVL=9 TMP=$TOP TEMP=$TOP TEMPDIR=$TOP hit "${cc[@]}"
  put Makefile 'all:' $'\t'"+$CAIRN ${cc[*]}"
  put build.ninja 'rule cc' "  command = $CAIRN ${cc[*]}" 'build always: cc'
  hits=$(counter hits)
  make -s -j2
  ninja >/dev/null
  equal "$(counter hits)" $((hits + 2))
done

# Clang takes MinGW's headers from beside the GCC that PATH yields.
for root in A B; do
  put $root/bin/x86_64-w64-mingw32-gcc ''
  chmod +x $root/bin/*
  put $root/x86_64-w64-mingw32/include/n.h "int $root;"
done
put c.c '#if __has_include(<n.h>)' '#include <n.h>' '#endif'
mingw=(clang-14 --target=x86_64-w64-mingw32 -S c.c)
cached "${mingw[@]}"
for root in A B; do
  PATH=$PWD/$root/bin:$PATH cached "${mingw[@]}"
  contains "$(<c.s)" "$root:"
done

# And those of Visual C++ from beside cl.exe.
put VC/bin/cl.exe ''
put VC/bin/link.exe ''
put VC/include/n.h 'int visual;'
cached clang-14 --target=x86_64-windows-msvc -S c.c
PATH=$PWD/VC/bin:$PATH cached clang-14 --target=x86_64-windows-msvc -S c.c
contains "$(<c.s)" visual

# Bazel's name for the working directory.
RUN=(env PWD=/proc/self/cwd)
cached clang-14 -g -DN=1 -c b.c
