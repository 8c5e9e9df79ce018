// The little plumbing that hosts need, since they cannot use src/support.
#pragma once

#include <csignal>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <utility>

#include <unistd.h>

namespace cairn::runtime {

/// Owns a file descriptor. Closing it leaves errno alone.
class Descriptor {
public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    other.reset();
    return *this;
  }
  ~Descriptor() { reset(); }

  int get() const { return number_; }
  explicit operator bool() const { return number_ >= 0; }
  int release() { return std::exchange(number_, -1); }
  void reset();

private:
  int number_ = -1;
};

/// Both ends close on exec.
struct Pipe {
  Descriptor reading;
  Descriptor writing;

  static std::optional<Pipe> create();
};

/// These wait even on a descriptor that does not block. They leave a failure's cause in errno.
bool writeFully(int descriptor, std::string_view bytes);
ssize_t readSome(int descriptor, void* buffer, size_t size);

/// One that waits at a Unix socket, with one byte.
Descriptor receiveDescriptor(const Descriptor& connection);

/// "ACTION: No such file or directory".
std::string failureOf(const std::string& action, int number = errno);

/// Starts a thread that takes no signals, so its writes to a closed pipe merely fail.
template <class Work> std::thread startQuietThread(Work work) {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
    sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  std::thread thread(std::move(work));
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return thread;
}

} // namespace cairn::runtime
