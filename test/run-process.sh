#!/usr/bin/env bash
# The program is a process like its native build: its streams, signals, children and descriptors.
# shellcheck source=test/run.sh
. "$(dirname "$0")/run.sh"

check_passage

put process.c <<'EOF'
#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
static int count(const char *path) {
  int entries = 0;
  for (DIR *folder = opendir(path); readdir(folder);) ++entries;
  return entries;
}
static void say(const char *text) { dprintf(1, "%s\n", text); }
static void handle(int number) { say(strsignal(number)); _exit(4); }
static void afterwards(void) { say("still served"); }
int exported(void) { return 5; }
int main(int argc, char **argv) {
  const char *task = argv[1];
  if (!strcmp(task, "look")) {
    printf("%d %d\n", count("/proc/self/fd"), count("/proc/self/task"));
    printf("%d %s %s\n", wait(NULL) < 0 && errno == ECHILD, getenv("GREETING"), getcwd(NULL, 0));
    printf("%d\n", ((int (*)(void))dlsym(RTLD_DEFAULT, "exported"))());
    fclose(fopen("made", "w"));
  } else if (!strcmp(task, "again")) { // As death tests do.
    if (fork() == 0) execl(argv[0], argv[0], "tidy", NULL);
    wait(NULL);
    execl("/proc/self/exe", argv[0], "tidy", NULL);
  } else if (!strcmp(task, "tidy")) {
    closefrom(3);
    clearenv();
    chdir("/");
    afterwards();
  } else if (!strcmp(task, "fault")) {
    signal(SIGSEGV, handle);
    *(volatile int *)argv[argc] = 1;
  } else if (fork() == 0) {
    setsid();
    usleep(300000);
    afterwards();
  }
}
EOF
export GREETING=hello
for task in look again fault; do as_native -rdynamic process.c -- $task; done

# A fork that outlives the program calls a function that nobody has compiled yet.
sed -i 's/still served/served to the end/' process.c
equal "$(cairn run process.c -- outlive)" 'served to the end'
wait_until is_quiet

put terminal.c '#include <stdio.h>' '#include <unistd.h>' \
  'int main(void) { printf("%d%d%d%d", isatty(0), isatty(1), isatty(2), tcgetpgrp(0) == getpgrp()); }'
equal "$(on_terminal "$CAIRN" run terminal.c)" 1111

# Runs share a store at once, and need no server.
sed -i 's/served to the end/in parallel/' process.c
equal "$(for _ in 1 2 3 4; do cairn run process.c -- tidy & done | uniq -c | xargs)" '4 in parallel'
cairn server stop >/dev/null
CAIRN_SERVER=0 as_native -O1 -rdynamic process.c -- again
is_quiet || fail "a process was left behind"
