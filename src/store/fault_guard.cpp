#include "store/fault_guard.h"

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>

namespace cairn::store {
namespace {

constexpr std::array faults{SIGSEGV, SIGBUS, SIGFPE};
std::array<struct sigaction, faults.size()> previousActions;
thread_local sigjmp_buf* landing = nullptr;

void onFault(int number, siginfo_t* info, void* context) {
  const bool sentByProcess = info->si_code <= 0;
  if (!sentByProcess)
    abandonGuardedBody();
  const struct sigaction& previous =
      previousActions[std::ranges::find(faults, number) - faults.begin()];
  if (previous.sa_handler == SIG_DFL || previous.sa_handler == SIG_IGN) {
    // A real fault happens again on return, and then meets the old disposition.
    ::sigaction(number, &previous, nullptr);
    if (sentByProcess)
      ::raise(number);
  } else if ((previous.sa_flags & SA_SIGINFO) != 0) {
    previous.sa_sigaction(number, info, context);
  } else {
    previous.sa_handler(number);
  }
}

bool installFaultHandlers() {
  struct sigaction action{};
  action.sa_sigaction = onFault;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
  for (size_t i = 0; i < faults.size(); ++i)
    ::sigaction(faults[i], &action, &previousActions[i]);
  return true;
}

} // namespace

bool runGuarded(function_ref<void()> body) {
  [[maybe_unused]] static const bool installed = installFaultHandlers();
  sigjmp_buf here;
  sigjmp_buf* const outer = landing;
  if (sigsetjmp(here, /*savemask=*/0) != 0) {
    landing = outer;
    return false;
  }
  landing = &here;
  std::atomic_signal_fence(std::memory_order_seq_cst);
  body();
  std::atomic_signal_fence(std::memory_order_seq_cst);
  landing = outer;
  return true;
}

void abandonGuardedBody() {
  if (landing != nullptr)
    siglongjmp(*landing, 1);
}

} // namespace cairn::store
