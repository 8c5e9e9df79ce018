// A program for the tests of hosts. It keeps a program's side of board.h, and then does what its
// first argument says.
#include "runtime/board.h"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <span>
#include <string>

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

namespace {

using namespace cairn::runtime;

template <class T> T* at(uint64_t address) {
  return reinterpret_cast<T*>(address); // NOLINT(performance-no-int-to-ptr)
}

void need(bool succeeded, const char* step) {
  if (succeeded)
    return;
  perror(step);
  exit(unservedStatus);
}

void sendDescriptor(int socket, int descriptor) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  const msghdr message{nullptr, 0, &data, 1, control, sizeof control};
  const cmsghdr header{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  memcpy(control, &header, sizeof header);
  memcpy(control + CMSG_LEN(0), &descriptor, sizeof descriptor);
  need(sendmsg(socket, &message, 0) == 1, "sendmsg");
  close(descriptor);
}

/// -1 if it fails.
int connectTo(const std::string& path) {
  sockaddr_un address{AF_UNIX};
  path.copy(address.sun_path, sizeof address.sun_path - 1);
  const int end = socket(AF_UNIX, SOCK_STREAM, 0);
  if (end < 0 || connect(end, reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
    return -1;
  return end;
}

void attach() {
  const int file = memfd_create("board", MFD_ALLOW_SEALING);
  need(ftruncate(file, boardRange.size()) == 0 && fcntl(file, F_ADD_SEALS, F_SEAL_SHRINK) == 0 &&
           flock(file, LOCK_EX) == 0 &&
           mmap(at<char>(boardRange.start), boardRange.size(), PROT_READ | PROT_WRITE,
                MAP_SHARED | MAP_FIXED, file, 0) != MAP_FAILED,
       "board");
  int end = connectTo(std::filesystem::read_symlink("/proc/self/exe").parent_path() / socketName);
  if (int ends[2]; end < 0 && errno == EACCES && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0) {
    sendDescriptor(doorDescriptor, ends[0]);
    end = ends[1];
  }
  sendDescriptor(end, open(("/proc/self/fd/" + std::to_string(file)).c_str(), O_RDWR));
  char byte = 0;
  need(read(end, &byte, 1) == 1, "release");
}

/// Gives the text at the address that the stub's slot then holds.
const char* askFor(uint64_t stub) {
  Desk& desk = *at<Desk>(area::desk.start);
  Mailbox& box = desk.mailboxes[0];
  box.value = stub;
  std::atomic_ref(box.mail).store(Mail::WantsBody);
  ++std::atomic_ref(desk.bell);
  syscall(SYS_futex, &desk.bell, FUTEX_WAKE, 1);
  while (std::atomic_ref(box.mail).load() != Mail::Done)
    syscall(SYS_futex, &box.mail, FUTEX_WAIT, Mail::WantsBody, nullptr);
  return at<char>(*at<uint64_t>(stub - slotDistance));
}

void copyInput() {
  char piece[4096];
  while (const size_t count = fread(piece, 1, sizeof piece, stdin))
    need(fwrite(piece, 1, count, stdout) == count, "stdout");
}

[[noreturn]] void awaitSignals() {
  printf("ready\n");
  fflush(stdout);
  for (;;)
    pause();
}

const char* accessTo(const char* path) {
  if (connectTo(path) >= 0)
    return "connected";
  if (open(path, O_WRONLY) >= 0)
    return "writable";
  return access(path, F_OK) == 0 ? "visible" : "absent";
}

} // namespace

int main(int argc, char** argv) {
  attach();
  const std::string task = argv[1];
  const std::span words(argv + 2, argv + argc);
  if (task == "echo") {
    for (const char* word : words)
      printf("[%s]", word);
    fputs("to stderr", stderr);
    return static_cast<int>(words.size());
  }
  if (task == "copy")
    copyInput();
  if (task == "ask")
    for (uint64_t index = 0; index < 500; ++index)
      printf("%s ", askFor(area::spareStubs.start + 16 * index));
  if (task == "look")
    for (const char* path : words)
      printf("%s ", accessTo(path));
  if (task == "environment")
    for (char** entry = environ; *entry != nullptr; ++entry)
      puts(*entry);
  if (task == "flood")
    while (puts("more") >= 0) {
    }
  if (task == "linger" || (task == "leave" && fork() == 0)) {
    [[maybe_unused]] const volatile uint64_t held = strtoull(words[0], nullptr, 10);
    signal(SIGUSR1, [](int) { _exit(42); });
    awaitSignals();
  }
  return 0;
}
