#!/usr/bin/env bash
# Clang's precompiled headers: making and using one hit, and clang's refusals come through.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put inc/all.h '#pragma once' '#include <stddef.h>' '#include <system.h>' '#define N 1' \
  'static inline size_t n(void) { return N + S; }'
put sys/system.h '#pragma once' '#define S 10' 'struct InSystem { int x; };'
put pch.h '#include "all.h"'
put a.c '#include "all.h"' 'int f(void) { return n(); }'
touch -d 2020-01-01 inc/all.h sys/system.h pch.h
flags=(-g -Iinc -isystem sys)
make=(clang-22 "${flags[@]}" -x c-header pch.h -o all.pch)
use=(clang-22 "${flags[@]}" -include-pch all.pch -MD -c a.c)

cached "${make[@]}"
cached "${use[@]}"
cairn check a.o
cairn check all.pch
hit "${use[@]}" -Iunused

# The header notes its inputs' times, and the object does not.
touch -d 2021-01-01 inc/all.h sys/system.h pch.h a.c
rejected "${use[@]}"
cached "${make[@]}"
hit "${use[@]}"
touch -d 2020-01-01 inc/all.h sys/system.h pch.h
rejected "${use[@]}"
hit "${make[@]}"
hit "${use[@]}"

# Another size within the same second, and then a header that is made from it.
sed -i 's/N 1/N 22/' inc/all.h
touch -d 2020-01-01 inc/all.h
rejected "${use[@]}"
miss "${make[@]}"
cached "${use[@]}"

# Clang does not check a system header, but no longer knows that it has seen it.
put b.c '#include <system.h>'
quiet=(clang-22 -Iinc -isystem sys -include-pch all.pch -c b.c)
cached "${quiet[@]}"
touch -d 2022-01-01 sys/system.h
same "${quiet[@]}"
equal "$(logged .outcome)" miss

# A header that cairn did not make counts by its bytes, and by its inputs' times.
"${make[@]}" -DOTHER
cached "${use[@]}" -DOTHER
touch -d 2023-01-01 inc/all.h
rejected "${use[@]}" -DOTHER

# Without times, it outlasts touch. Sizes still count.
cached "${make[@]}" -Xclang -fno-pch-timestamp
cached clang-22 -Iinc -isystem sys -include-pch all.pch -c b.c
touch inc/all.h pch.h
hit "${make[@]}" -Xclang -fno-pch-timestamp
hit "${quiet[@]}"
echo >>pch.h
rejected "${quiet[@]}"

# The driver finds one beside an -include. One can be chained to another.
put one.h 'int one(void);'
put two.h 'int two(void);'
put c.c 'int f(void) { return one() + two(); }'
cached clang-22 -include one.h -include two.h -c c.c
cached clang-22 one.h
cached clang-22 -include one.h -include two.h -c c.c
cached clang-22 -include-pch one.h.pch two.h
cached clang-22 -include-pch two.h.pch -c c.c
touch -d 2020-01-01 one.h.pch
same clang-22 -include-pch two.h.pch -c c.c
equal "$(logged .outcome)" miss

# A header with code of its own, and one with debug info.
put t.h 'template <class T> T twice(T x) { return x + x; }' 'inline int two() { return twice(1); }'
put t.cc 'int f() { return two(); }'
cached clang++-22 -g -fpch-codegen -fpch-debuginfo -x c++-header t.h -o t.pch
cached clang++-22 -g -c t.pch -o shared.o
cached clang++-22 -g -include-pch t.pch -c t.cc
cached clang++-22 -g -gmodules -x c++-header t.h -o t.pch
cached clang++-22 -g -gmodules -include-pch t.pch -c t.cc

put broken.h 'int broken = ;'
rejected clang-22 broken.h
put garbage.pch 'CPCH and no more'
rejected clang-22 -include-pch garbage.pch -c c.c
equal "$(counter bypasses)" 0
