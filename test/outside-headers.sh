#!/usr/bin/env bash
# Whatever changes which header an outside compiler finds is a miss.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

for cc in gcc clang-14; do
  rm -rf ./*
  mkdir first
  put second/lib/n.h '#define N 1'
  put a.c <<'END'
#include "lib/n.h"
#define OPTIONAL <turbo.h>
int n = N;
#if __has_include(OPTIONAL)
int turbo;
#endif
#if __has_include("near.h")
int near;
#endif
END
  build=("$cc" -Ifirst -Isecond -c a.c)
  cached "${build[@]}"
  put second/lib/n.h '#define N 2'
  cached "${build[@]}"
  put first/lib/n.h '#define N 3'
  cached "${build[@]}"
  put lib/n.h '#define N 4'
  cached "${build[@]}"
  put second/turbo.h ''
  cached "${build[@]}"
  rm second/turbo.h
  hit "${build[@]}"
  put near.h ''
  cached "${build[@]}"

  put added/turbo.h ''
  miss "${build[@]}" -Iadded
done

# GCC includes this one unasked, and prefers a precompiled header.
put b.c '#include <stddef.h>' 'size_t n = N;'
cached gcc -DN=1 -c b.c
put predefined/stdc-predef.h 'int extra;'
miss gcc -DN=1 -Ipredefined -c b.c
put p.h 'int fromHeader;'
put c.c '#include "p.h"'
cached gcc -c c.c
gcc -c p.h
cached gcc -c c.c

# It names a system header by its real path if that is shorter.
put v1/n.h ''
put v2/n.h ''
put d.c '#include <n.h>'
ln -s v1 current
cached gcc -isystem "$PWD/current" -MD -c d.c
ln -sfn v2 current
cached gcc -isystem "$PWD/current" -MD -c d.c

# A kernel's build has none of the compiler's own folders.
put kernel/k.h '#if __has_include(<option.h>)' 'int option;' '#endif'
put options/option.h ''
put idle/README ''
put k.c '#include <k.h>'
for cc in gcc clang-14; do
  cached "$cc" -nostdinc -Ikernel -c k.c
  hit "$cc" -nostdinc -Iidle -Ikernel -c k.c
  miss "$cc" -nostdinc -Ikernel -Ioptions -c k.c
done
put kernel/k.h '#if __has_include_next(<option.h>)' 'int option;' '#endif'
cached clang-14 -nostdinc -Ikernel -c k.c
miss clang-14 -nostdinc -Ikernel -Ioptions -c k.c
