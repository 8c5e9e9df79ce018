// Shows what reaches a program, and what comes back from it.
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void caught(int number) {
  static const char text[] = "caught a signal\n";
  if (number == SIGUSR1)
    write(STDOUT_FILENO, text, sizeof text - 1);
}

static void answer(const char* line) {
  printf("heard %s", line);
  fflush(stdout);
}

int main(int argc, char** argv) {
  char piece[4096];
  if (strcmp(argv[1], "echo") == 0) {
    for (int index = 2; index < argc; ++index)
      printf("[%s]\n", argv[index]);
    fputs("to stderr\n", stderr);
  } else if (strcmp(argv[1], "copy") == 0) {
    for (size_t count; (count = fread(piece, 1, sizeof piece, stdin)) > 0;)
      fwrite(piece, 1, count, stdout);
  } else if (strcmp(argv[1], "alternate") == 0) {
    for (int index = 0; index < 200; ++index)
      dprintf(1 + index % 2, "%d\n", index);
  } else if (strcmp(argv[1], "flood") == 0) {
    for (;;)
      puts("more");
  } else if (strcmp(argv[1], "converse") == 0) {
    signal(SIGUSR1, caught);
    while (fgets(piece, sizeof piece, stdin))
      answer(piece);
  } else {
    *(volatile int*)argv[argc] = 1; // The fault.
  }
  return argc;
}
