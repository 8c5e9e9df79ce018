#include "runtime/local_board.h"

#include "runtime/code_scan.h"

#include <climits>
#include <set>

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

namespace cairn::runtime {
namespace {

void wakeWaiters(uint32_t* word) { syscall(SYS_futex, word, FUTEX_WAKE, INT_MAX); }

} // namespace

std::shared_ptr<LocalBoard> LocalBoard::receive(Descriptor connection) {
  Descriptor file = receiveDescriptor(connection);
  const int seals = fcntl(file.get(), F_GET_SEALS);
  struct stat status{};
  if (seals < 0 || !(seals & F_SEAL_SHRINK) || fstat(file.get(), &status) != 0 ||
      static_cast<uint64_t>(status.st_size) != boardRange.size())
    return nullptr;
  void* memory =
      mmap(nullptr, boardRange.size(), PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (memory == MAP_FAILED)
    return nullptr;
  return std::make_shared<LocalBoard>(std::move(connection), std::move(file),
                                      Inode{status.st_dev, status.st_ino},
                                      static_cast<char*>(memory));
}

LocalBoard::~LocalBoard() { munmap(memory_, boardRange.size()); }

char* LocalBoard::locate(uint64_t address, uint64_t size) const {
  if (!boardRange.contains(address) || size > boardRange.end - address)
    return nullptr;
  return memory_ + (address - boardRange.start);
}

template <class Word> Word* LocalBoard::locateWord(uint64_t address) const {
  if (address % sizeof(Word) != 0)
    return nullptr;
  return reinterpret_cast<Word*>(locate(address, sizeof(Word)));
}

uint32_t* LocalBoard::bell() const {
  return locateWord<uint32_t>(area::desk.start + offsetof(Desk, bell));
}

std::string LocalBoard::read(Range range) {
  const char* bytes = locate(range.start, range.size());
  if (!bytes)
    return {};
  std::string copy(bytes, range.size());
  // Whoever sees a mailbox's mail here sees its text in a later read.
  std::atomic_thread_fence(std::memory_order_acquire);
  return copy;
}

void LocalBoard::write(uint64_t address, std::string_view bytes) {
  char* place = locate(address, bytes.size());
  if (!place)
    return;
  bytes.copy(place, bytes.size());
  if (area::code.contains(address) || area::spareStubs.contains(address))
    __builtin___clear_cache(place, place + bytes.size());
}

void LocalBoard::publish(uint64_t address, uint64_t value) {
  if (auto* word = locateWord<uint64_t>(address))
    std::atomic_ref(*word).store(value);
}

void LocalBoard::post(uint64_t address, Mail mail) {
  if (auto* word = locateWord<uint32_t>(address)) {
    std::atomic_ref(*word).store(static_cast<uint32_t>(mail));
    wakeWaiters(word);
  }
}

void LocalBoard::release() { send(connection_.get(), "", 1, MSG_NOSIGNAL | MSG_DONTWAIT); }

std::optional<std::vector<bool>> LocalBoard::findInUse(std::span<const Range> ranges) {
  return scanForPointers(inode_, ranges);
}

void LocalBoard::attend(Host::Observer& observer) {
  // A wait for a lock cannot be called off, so this thread is left to end with the program.
  startQuietThread([self = shared_from_this()] {
    while (flock(self->file_.get(), LOCK_SH) != 0 && errno == EINTR) {
    }
    self->enter(State::Abandoned);
  }).detach();

  observer.attached(shared_from_this());
  for (;;) {
    const uint32_t rings = std::atomic_ref(*bell()).load();
    const State state = state_;
    if (state == State::Dismissed)
      return;
    // This follows the end too, for mail that nobody waited on.
    observer.rang(*this);
    if (state == State::Abandoned)
      return observer.detached(*this);
    syscall(SYS_futex, bell(), FUTEX_WAIT, rings, nullptr);
  }
}

void LocalBoard::enter(State state) {
  State expected = State::InUse;
  state_.compare_exchange_strong(expected, state);
  ++std::atomic_ref(*bell());
  wakeWaiters(bell());
}

void LocalBoard::dismiss() {
  shutdown(connection_.get(), SHUT_RDWR);
  enter(State::Dismissed);
}

void LocalBoard::killUsers() {
  // One may fork just before it is killed.
  std::set<pid_t> killed;
  for (bool foundMore = true; foundMore;) {
    foundMore = false;
    for (const pid_t user : usersOf(inode_))
      if (killed.insert(user).second) {
        ::kill(user, SIGKILL);
        foundMore = true;
      }
  }
}

} // namespace cairn::runtime
