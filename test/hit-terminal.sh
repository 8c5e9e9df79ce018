#!/usr/bin/env bash
# Colours and widths follow the terminal. A quiet compile hits on any.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put quiet.c 'int n;'
put loud.c 'int f(void) { int a_variable_with_a_long_name_that_makes_the_message_wrap; return 0; }'
cached clang-22 -Wall -c quiet.c
cached clang-22 -Wall -c loud.c

RUN=(on_terminal)
hit clang-22 -Wall -c quiet.c
cached clang-22 -Wall -c loud.c
contains "$(<"$TOP/ours/stdout")" $'\e['
WIDTH=40 cached clang-22 -Wall -c loud.c
COLUMNS=50 cached clang-22 -Wall -c loud.c
NO_COLOR=1 cached clang-22 -Wall -c loud.c
cached clang-22 -fembed-bitcode -c quiet.c
RUN=()
hit clang-22 -Wall -c loud.c
cached clang-22 -fembed-bitcode -c quiet.c
