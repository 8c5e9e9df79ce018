#!/usr/bin/env bash
# Replaced code is freed, but not while a thread is in it.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

put work.c <<'EOF'
#define TEN(x) x x x x x x x x x x
#define VERSION 1000
void visit(int waits);
#define FUNCTION(name, call) int name(int waits) { \
  volatile int filler = 0; \
  call(waits); \
  TEN(TEN(++filler;)) \
  return filler + VERSION; \
}
FUNCTION(a, visit) FUNCTION(b, a) FUNCTION(c, b) FUNCTION(d, c) FUNCTION(e, d) FUNCTION(f, e)
FUNCTION(g, f) FUNCTION(h, g) FUNCTION(i, h) FUNCTION(j, i) FUNCTION(k, j) FUNCTION(work, k)
EOF
put main.c <<'EOF'
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
int work(int waits);
static sem_t entered, released;
static long page;
void visit(int waits) {
  page = (long)__builtin_return_address(0) / 4096;
  if (waits) sem_post(&entered), sem_wait(&released);
}
static void *linger(void *unused) { printf("%d\n", work(1)); return unused; }
int main(void) {
  setlinebuf(stdout);
  pthread_t thread;
  for (char line[99]; fgets(line, sizeof line, stdin);) {
    if (*line == 'e') pthread_create(&thread, NULL, linger, NULL), sem_wait(&entered), puts("inside");
    else if (*line == 'r') sem_post(&released), pthread_join(thread, NULL);
    else { int value = work(0); printf("%d %ld\n", value, page); }
  }
}
EOF
converse --watch main.c work.c
tell call
listen
reloads work.c '/define VERSION/s/[0-9]*$/5000/'
answers enter inside
rounds=40
for ((round = 1; round <= rounds; round++)); do
  reloads work.c "/define VERSION/s/[0-9]*$/$round/"
  tell call
  listen
  equal "${line% *}" $((100 + round))
  echo "${line#* }" >>"$TOP/pages"
done
answers release 5100
hang_up TERM
places=$(sort -u "$TOP/pages" | wc -l)
((places < rounds / 2)) || fail "$rounds versions lay in $places places"
