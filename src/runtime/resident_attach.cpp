// Sets up the board, before any of the program's code can run.
#include "runtime/resident.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

// The linker defines these for the sections that board.h names.
// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
#define CAIRN_SECTION_ENDS(type, name)                                                             \
  extern "C" [[gnu::weak, gnu::visibility("hidden")]] const type __start_##name[], __stop_##name[]
CAIRN_SECTION_ENDS(char, cairn_stubs);
CAIRN_SECTION_ENDS(cairn::runtime::BakedBody, cairn_bodies);
CAIRN_SECTION_ENDS(uint64_t, cairn_imports);
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

namespace cairn::runtime {
namespace {

constexpr unsigned smallestStub = 16;

char imageFolder[PATH_MAX];
long attachedProcess = 0;

char* append(char* out, const char* text) {
  while (*text != '\0')
    *out++ = *text++;
  *out = '\0';
  return out;
}

char* appendNumber(char* out, long number) {
  if (number >= 10)
    out = appendNumber(out, number / 10);
  const char digit[] = {static_cast<char>('0' + number % 10), '\0'};
  return append(out, digit);
}

char* spellDescriptor(char* out, long fd) {
  return appendNumber(append(out, "/proc/self/fd/"), fd);
}

long check(long result, const char* cause) {
  if (result < 0)
    giveUp(cause);
  return result;
}

void findImageFolder() {
  long size = check(rawCall(SYS_readlinkat, AT_FDCWD, word("/proc/self/exe"), word(imageFolder),
                            sizeof imageFolder - 1),
                    "/proc is not mounted");
  while (size > 0 && imageFolder[size] != '/')
    --size;
  imageFolder[size] = '\0';
}

long openImageFolder() {
  return rawCall(SYS_openat, AT_FDCWD, word(imageFolder), O_PATH | O_CLOEXEC);
}

long sendFile(long socket, long file) {
  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) char control[CMSG_SPACE(sizeof(int))] = {};
  auto* header = reinterpret_cast<cmsghdr*>(control);
  *header = {CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
  *reinterpret_cast<int*>(CMSG_DATA(header)) = static_cast<int>(file);
  const msghdr message{nullptr, 0, &data, 1, control, sizeof control, 0};
  return rawCall(SYS_sendmsg, socket, word(&message), MSG_NOSIGNAL);
}

long connectThroughDoor() {
  int ends[2];
  long result = rawCall(SYS_socketpair, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, word(ends));
  if (result < 0)
    return result;
  result = sendFile(doorDescriptor, ends[0]);
  rawCall(SYS_close, ends[0]);
  if (result < 0)
    rawCall(SYS_close, ends[1]);
  return result < 0 ? result : ends[1];
}

/// A socket's path is short, so it goes through the folder's descriptor.
long connectIn(long folder) {
  sockaddr_un address;
  address.sun_family = AF_UNIX;
  append(append(spellDescriptor(address.sun_path, folder), "/"), socketName);
  const long socket = rawCall(SYS_socket, AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC);
  if (socket < 0)
    return socket == -EACCES ? connectThroughDoor() : socket;
  const long result = rawCall(SYS_connect, socket, word(&address), sizeof address);
  if (result < 0)
    rawCall(SYS_close, socket);
  return result < 0 ? result : socket;
}

void map(Range range, int protection, int flags, long file) {
  const auto start = static_cast<long>(range.start);
  if (rawCall(SYS_mmap, start, static_cast<long>(range.size()), protection,
              flags | MAP_FIXED | MAP_NORESERVE, file,
              file < 0 ? 0 : static_cast<long>(range.start - boardRange.start)) != start)
    giveUp("there is no room for its code");
}

long makeBoard() {
  if (rlimit limit{}; rawCall(SYS_prlimit64, 0, RLIMIT_FSIZE, 0, word(&limit)) == 0 &&
                      limit.rlim_cur < boardRange.size())
    giveUp("its code needs a sparse file of 500 MB in memory; raise 'ulimit -f'");
  const char* const cause = "cannot make memory for its code";
  const long file =
      check(rawCall(SYS_memfd_create, word("cairn"), MFD_CLOEXEC | MFD_ALLOW_SEALING), cause);
  check(rawCall(SYS_ftruncate, file, static_cast<long>(boardRange.size())), cause);
  check(rawCall(SYS_fcntl, file, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL), cause);
  check(rawCall(SYS_flock, file, LOCK_EX), cause);
  map(area::zeros, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1);
  map(area::data, PROT_READ | PROT_WRITE, MAP_PRIVATE, file);
  map({area::constants.start, area::frames.end}, PROT_READ, MAP_SHARED, file);
  map({area::spareSlots.start, area::slots.end}, PROT_READ | PROT_WRITE, MAP_SHARED, file);
  // A debugger cannot put a breakpoint into shared memory that the program may not write.
  map({area::spareStubs.start, area::code.end}, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_SHARED,
      file);
  rawCall(SYS_madvise, static_cast<long>(area::constants.start),
          static_cast<long>(area::code.end - area::constants.start), MADV_DONTDUMP);
  return file;
}

void fillBoard() {
  const uint64_t resolver = word(cairnResolver);
  desk().resolver = resolver;
  for (const char* stub = __start_cairn_stubs; stub < __stop_cairn_stubs; stub += smallestStub)
    *at<uint64_t>(word(stub) - slotDistance) = resolver;
  for (const BakedBody* baked = __start_cairn_bodies; baked < __stop_cairn_bodies; ++baked)
    *at<uint64_t>(baked->stub - slotDistance) = baked->body;
  auto* copy = at<uint64_t>(area::imports.start);
  for (const uint64_t* import = __start_cairn_imports; import < __stop_cairn_imports; ++import)
    *copy++ = *import;
}

} // namespace

void attach() {
  attachedProcess = rawCall(SYS_getpid);
  findImageFolder();
  const long board = makeBoard();
  fillBoard();

  char path[64];
  spellDescriptor(path, board);
  const long again = check(rawCall(SYS_openat, AT_FDCWD, word(path), O_RDWR | O_CLOEXEC),
                           "cannot share memory for its code");
  const long folder = openImageFolder();
  const long socket = check(connectIn(folder), "it can run only under 'cairn run'");
  check(sendFile(socket, again), "its compiler has gone");
  if (rawCall(SYS_unlinkat, folder, word(currentMarkName), 0) != 0) {
    long count = -EINTR;
    while (count == -EINTR)
      count = rawCall(SYS_read, socket, word(path), 1);
    if (count != 1)
      giveUp("its compiler has gone");
  }
  for (const long fd : (long[]){board, again, folder, socket})
    rawCall(SYS_close, fd);
}

bool isServed() {
  const long folder = openImageFolder();
  const long socket = folder < 0 ? folder : connectIn(folder);
  rawCall(SYS_close, folder);
  rawCall(SYS_close, socket);
  // Any other failure may come of the program's own limits, such as a new user.
  return socket != -ECONNREFUSED && socket != -ENOENT;
}

bool isFork() { return rawCall(SYS_getpid) != attachedProcess; }

} // namespace cairn::runtime

// The loader calls an ifunc's resolver before it calls anything else of a program: other resolvers,
// since this file is first in the link, and the program's own malloc.
extern "C" {
[[gnu::visibility("hidden")]] void (*cairnAttach())() {
  cairn::runtime::attach();
  return &cairn::runtime::watchForCrashes;
}
[[gnu::ifunc("cairnAttach"), gnu::visibility("hidden")]] void cairnStart();
[[gnu::used, gnu::section(".preinit_array")]] static void (*const start)() = [] { cairnStart(); };
}
