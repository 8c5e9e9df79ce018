#include "fragments/spread.h"

#include "support/channel.h"
#include "support/process.h"

#include <llvm/ADT/Sequence.h>

#include <atomic>
#include <csignal>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

namespace cairn::fragments {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// Some 30 ms of compiling. A fork and the page faults after it take a good part of that.
constexpr uint64_t effortWorthAFork = 20'000;
/// Cores fall idle as the rest of the build ends.
constexpr auto askingInterval = 100ms;

struct Finished {
  uint64_t index = 0;
  std::string result;

  static auto fields(auto& self) { return std::tie(self.index, self.result); }
};

/// The next piece to take, in memory that forked processes share.
class SharedCursor {
public:
  SharedCursor() {
    void* page =
        ::mmap(nullptr, sizeof *next_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (page != MAP_FAILED)
      next_ = new (page) std::atomic<size_t>();
  }
  SharedCursor(const SharedCursor&) = delete;
  ~SharedCursor() {
    if (isShared())
      ::munmap(next_, sizeof *next_);
  }

  bool isShared() const { return next_ != &own_; }
  size_t take() { return (*next_)++; }
  size_t peek() const { return *next_; }

private:
  std::atomic<size_t> own_;
  std::atomic<size_t>* next_ = &own_;
};

class Spread {
public:
  Spread(ArrayRef<uint64_t> efforts, function_ref<std::string(size_t)> work, FragmentHost& host)
      : work_(work), host_(host), order_(llvm::to_vector(llvm::seq(efforts.size()))),
        effortFrom_(efforts.size() + 1), results_(efforts.size()) {
    // The largest go first, so that nobody starts one when the others are about to end.
    std::ranges::sort(order_, std::greater(), [&](size_t index) { return efforts[index]; });
    for (size_t place = order_.size(); place-- > 0;)
      effortFrom_[place] = effortFrom_[place + 1] + efforts[order_[place]];
  }

  std::vector<std::string> run() {
    for (size_t place = 0; (place = cursor_.take()) < order_.size();) {
      recruit();
      results_[order_[place]] = work_(order_[place]);
    }
    for (const auto& [process, channel] : helpers_) {
      if (auto finished = orNothing(channel.receive<std::vector<Finished>>()))
        for (Finished& each : *finished)
          results_[each.index] = std::move(each.result);
      llvm::consumeError(waitFor(process).takeError());
    }
    if (hasClaimed_)
      host_.releaseCores();
    // What a helper took with it when it died is done here.
    std::vector<std::string> results;
    for (auto [index, result] : llvm::enumerate(results_))
      results.push_back(result ? std::move(*result) : work_(index));
    return results;
  }

private:
  void recruit() {
    if (!cursor_.isShared() || Clock::now() < nextAsking_)
      return;
    nextAsking_ = Clock::now() + askingInterval;
    const size_t place = std::min(cursor_.peek(), order_.size());
    while (helpers_.size() < order_.size() - place &&
           effortFrom_[place] >= (helpers_.size() + 1) * effortWorthAFork && host_.claimCore()) {
      hasClaimed_ = true;
      auto ends = orNothing(Channel::makePair());
      const pid_t parent = ::getpid(), process = ends ? ::fork() : -1;
      if (process == 0)
        help(parent, ends->second);
      if (process < 0)
        return;
      helpers_.emplace_back(process, std::move(ends->first));
    }
  }

  [[noreturn]] void help(pid_t parent, const Channel& channel) {
    if (::prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || ::getppid() != parent)
      ::_exit(0);
    // Only the parent may answer the client, even about a fatal error.
    llvm::remove_fatal_error_handler();
    llvm::install_fatal_error_handler([](void*, const char*, bool) { ::_exit(0); });
    closeAllBut({channel.fd()});
    std::vector<Finished> finished;
    for (size_t place = 0; (place = cursor_.take()) < order_.size();)
      finished.push_back({order_[place], work_(order_[place])});
    llvm::consumeError(channel.send(finished));
    ::_exit(0);
  }

  function_ref<std::string(size_t)> work_;
  FragmentHost& host_;
  llvm::SmallVector<size_t> order_;
  std::vector<uint64_t> effortFrom_; ///< Of the pieces from each place in `order_` on.
  std::vector<std::optional<std::string>> results_;
  SharedCursor cursor_;
  std::vector<std::pair<pid_t, Channel>> helpers_;
  Clock::time_point nextAsking_;
  bool hasClaimed_ = false;
};

} // namespace

std::vector<std::string> runSpread(ArrayRef<uint64_t> efforts,
                                   function_ref<std::string(size_t)> work, FragmentHost& host) {
  return efforts.empty() ? std::vector<std::string>() : Spread(efforts, work, host).run();
}

} // namespace cairn::fragments
