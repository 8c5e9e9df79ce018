#!/usr/bin/env bash
# The date and a file's time are facts. The time of day is never stored.
# shellcheck source=test/lib.sh
. "$(dirname "$0")/lib.sh"

put date.c 'const char *date = __DATE__;'
# These zones never share a date.
TZ=WEST+12 cached clang-22 -c date.c
TZ=EAST-13 cached clang-22 -c date.c

put stamp.c 'const char *stamp = __TIMESTAMP__;'
cached clang-22 -c stamp.c
touch -d @1500000000 stamp.c
cached clang-22 -c stamp.c

put time.c 'const char *now = __TIME__;'
SOURCE_DATE_EPOCH=1000 cached clang-22 -c time.c
cairn clang-22 -c time.c
cairn clang-22 --target=x86_64-pc-windows-msvc -c stamp.c
equal "$(counter bypass_reasons.clock)" 2

put newer.c '#pragma GCC dependency "date.c"' 'int n;'
bypass clock clang-22 -c newer.c
put spliced.c $'#pragma clang depen\\' 'dency "date.c"'
put commented.c '#pragma GCC /* on' 'two lines */ dependency "date.c"'
put keyword.c '__pragma(GCC dependency "date.c")'
for source in spliced.c commented.c keyword.c; do
  bypass clock clang-22 -fms-extensions -c "$source"
done
put mention.c '#pragma pack(1) // A dependency needs it.' 'int n;'
cached clang-22 -c mention.c
