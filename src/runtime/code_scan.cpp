#include "runtime/code_scan.h"

#include "runtime/system.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>

#include <elf.h>
#include <fcntl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <sys/wait.h>

namespace cairn::runtime {
namespace {

using namespace std::chrono_literals;

std::mutex scanning;

/// The words seen that point into `area::code`.
class Pointers {
public:
  void take(std::span<const uint64_t> words) {
    for (const uint64_t word : words)
      if (area::code.contains(word & addressMask))
        found_.push_back(word & addressMask);
  }

  std::vector<bool> touch(std::span<const Range> ranges) {
    std::ranges::sort(found_);
    std::vector<bool> touched;
    for (const Range& range : ranges) {
      // A call that is a body's last instruction leaves the body's end on the stack.
      const auto next = std::ranges::lower_bound(found_, range.start);
      touched.push_back(next != found_.end() && *next <= range.end);
    }
    return touched;
  }

private:
#ifdef __aarch64__
  /// The upper bits of a return address may hold its signature.
  static constexpr uint64_t addressMask = (uint64_t{1} << 39) - 1;
#else
  static constexpr uint64_t addressMask = ~uint64_t{0};
#endif

  std::vector<uint64_t> found_;
};

bool hasEnded(pid_t thread) {
  std::string line;
  std::getline(std::ifstream(procPath(thread, "stat")), line);
  const size_t name = line.rfind(") ");
  return name == std::string::npos || line[name + 2] == 'Z' || line[name + 2] == 'X';
}

/// A stop makes a few calls, such as epoll_wait, fail with EINTR (see signal(7)). This has the
/// kernel make the call again unless a handler runs.
void hideInterruption([[maybe_unused]] pid_t thread) {
#ifdef __x86_64__
  constexpr int64_t restartUnlessHandled = -514; // ERESTARTNOHAND
  user_regs_struct registers{};
  if (ptrace(PTRACE_GETREGS, thread, nullptr, &registers) != 0)
    return;
  const auto call = static_cast<int64_t>(registers.orig_rax);
  if (call < 0 || call == SYS_close || call == SYS_connect ||
      static_cast<int64_t>(registers.rax) != -EINTR)
    return;
  registers.rax = restartUnlessHandled;
  ptrace(PTRACE_SETREGS, thread, nullptr, &registers);
#endif
}

/// Keeps threads stopped while it lives.
class Standstill {
public:
  struct Thread {
    pid_t process;
    long signal; ///< One that it was about to take.
  };

  Standstill() = default;
  Standstill(const Standstill&) = delete;
  ~Standstill() {
    for (const auto& [id, thread] : threads_)
      ptrace(PTRACE_DETACH, id, nullptr, thread.signal);
  }

  /// Goes round until it meets no new thread, since a running one can start others.
  bool stopUsersOf(Inode board) {
    for (;;) {
      const size_t before = threads_.size();
      for (const pid_t process : usersOf(board))
        for (const pid_t thread : threadsOf(process))
          if (!threads_.contains(thread) && !stop(process, thread) && !hasEnded(thread))
            return false;
      if (threads_.size() == before)
        return before > 0;
    }
  }

  const std::map<pid_t, Thread>& threads() const { return threads_; }

private:
  bool stop(pid_t process, pid_t thread) {
    if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) != 0 ||
        ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr) != 0)
      return false;
    // The parent in a vfork does not stop until its child has moved on.
    while (std::chrono::steady_clock::now() < deadline_) {
      siginfo_t event{};
      // An exit status is left for whoever started the process.
      if (waitid(P_PID, thread, &event, WSTOPPED | WEXITED | WNOWAIT | WNOHANG | __WALL) != 0)
        return false;
      if (event.si_pid != 0) {
        if (event.si_code != CLD_TRAPPED)
          return false;
        const bool isSignal = event.si_status >> 8 != PTRACE_EVENT_STOP;
        threads_[thread] = {process, isSignal ? event.si_status : 0};
        hideInterruption(thread);
        return true;
      }
      std::this_thread::sleep_for(20us);
    }
    return false;
  }

  std::chrono::steady_clock::time_point deadline_ = std::chrono::steady_clock::now() + 1s;
  std::map<pid_t, Thread> threads_;
};

bool scanRegisters(pid_t thread, Pointers& pointers) {
  for (const long set : {NT_PRSTATUS, NT_PRFPREG, NT_X86_XSTATE}) {
    uint64_t words[2048];
    iovec buffer{words, sizeof words};
    if (ptrace(PTRACE_GETREGSET, thread, set, &buffer) == 0)
      pointers.take({words, buffer.iov_len / sizeof *words});
    else if (set == NT_PRSTATUS)
      return false;
  }
  return true;
}

/// The mappings that the process may have written to, but for the board and devices.
std::optional<std::vector<Range>> writtenRanges(pid_t thread, Inode board) {
  std::ifstream maps(procPath(thread, "smaps"));
  std::vector<Range> ranges;
  std::optional<Mapping> mapping;
  bool isWritten = false;
  for (std::string line; std::getline(maps, line);) {
    if (const std::optional<Mapping> next = Mapping::parse(line)) {
      mapping = next;
      isWritten = false;
    } else if (!mapping || (mapping->isShared && mapping->file == board)) {
      continue;
    } else if (line.starts_with("Anonymous:") || line.starts_with("Swap:") ||
               line.starts_with("Private_Hugetlb:") ||
               (line.starts_with("Rss:") && mapping->isShared && mapping->isWritable)) {
      isWritten |= !line.ends_with(" 0 kB");
    } else if (line.starts_with("VmFlags:") && isWritten && line.find(" io") == std::string::npos &&
               line.find(" pf") == std::string::npos) {
      ranges.push_back(mapping->range);
    }
  }
  if (!mapping)
    return std::nullopt;
  return ranges;
}

bool readAt(const Descriptor& file, std::span<uint64_t> words, uint64_t offset) {
  return pread(file.get(), words.data(), words.size_bytes(), static_cast<off_t>(offset)) ==
         static_cast<ssize_t>(words.size_bytes());
}

bool scanMemory(pid_t thread, Inode board, Pointers& pointers) {
  constexpr uint64_t largestMapping = uint64_t{256} << 30; // Beyond it, the pause takes seconds.
  constexpr uint64_t presentOrSwapped = uint64_t{3} << 62; // See proc_pid_pagemap(5).
  constexpr uint64_t pagesAtOnce = 256;

  const std::optional<std::vector<Range>> ranges = writtenRanges(thread, board);
  const Descriptor pageMap(open(procPath(thread, "pagemap").c_str(), O_RDONLY | O_CLOEXEC));
  const Descriptor memory(open(procPath(thread, "mem").c_str(), O_RDONLY | O_CLOEXEC));
  if (!ranges)
    return false;
  const uint64_t pageSize = getpagesize();
  const uint64_t pageWords = pageSize / sizeof(uint64_t);
  std::vector<uint64_t> buffer(pagesAtOnce * pageWords);
  const auto exists = [](uint64_t state) { return (state & presentOrSwapped) != 0; };

  for (const Range& range : *ranges) {
    if (range.size() > largestMapping)
      return false;
    for (uint64_t page = range.start / pageSize; page < range.end / pageSize; page += pagesAtOnce) {
      std::vector<uint64_t> states(std::min(pagesAtOnce, range.end / pageSize - page));
      if (!readAt(pageMap, states, page * sizeof(uint64_t)))
        return false;
      for (auto first = std::ranges::find_if(states, exists); first != states.end();) {
        const auto last = std::find_if_not(first, states.end(), exists);
        const std::span words(buffer.data(), (last - first) * pageWords);
        if (!readAt(memory, words, (page + (first - states.begin())) * pageSize))
          return false;
        pointers.take(words);
        first = std::find_if(last, states.end(), exists);
      }
    }
  }
  return true;
}

bool scanUsers(Inode board, Pointers& pointers) {
  Standstill standstill;
  if (!standstill.stopUsersOf(board))
    return false;
  std::map<pid_t, pid_t> threadByProcess;
  for (const auto& [id, thread] : standstill.threads()) {
    if (!scanRegisters(id, pointers))
      return false;
    threadByProcess[thread.process] = id;
  }
  return std::ranges::all_of(threadByProcess, [&](const auto& entry) {
    return scanMemory(entry.second, board, pointers);
  });
}

} // namespace

std::optional<std::vector<bool>> scanForPointers(Inode board, std::span<const Range> ranges) {
  Pointers pointers;
  bool isComplete = false;
  const std::scoped_lock lock(scanning);
  // The end of the tracing thread frees even those threads that never came to a stop.
  startQuietThread([&] { isComplete = scanUsers(board, pointers); }).join();
  if (!isComplete)
    return std::nullopt;
  return pointers.touch(ranges);
}

void awaitEndOfScan() { const std::scoped_lock lock(scanning); }

} // namespace cairn::runtime
