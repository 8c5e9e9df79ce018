#include "trace/attended_run.h"

#include <llvm/ADT/STLExtras.h>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

namespace cairn {
namespace {

struct Stream {
  Fd ours;
  Fd theirs;
};

Expected<Stream> makePipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0)
    return systemError("cannot make a pipe");
  return Stream{Fd(ends[0]), Fd(ends[1])};
}

Expected<Stream> makeTerminalLike(int model) {
  CAIRN_ASSIGN(Fd ours, openFile("/dev/ptmx", O_RDWR | O_NOCTTY));
  Fd theirs;
  if (::unlockpt(ours.get()) == 0)
    theirs.reset(::ioctl(ours.get(), TIOCGPTPEER, O_RDWR | O_NOCTTY | O_CLOEXEC));
  termios settings{};
  if (!theirs || ::tcgetattr(theirs.get(), &settings) != 0)
    return systemError("cannot make a terminal");
  ::cfmakeraw(&settings); // The real terminal turns "\n" into "\r\n" when the text is printed.
  winsize size{};
  ::ioctl(model, TIOCGWINSZ, &size);
  if (::tcsetattr(theirs.get(), TCSANOW, &settings) != 0 ||
      ::ioctl(theirs.get(), TIOCSWINSZ, &size) != 0)
    return systemError("cannot set up a terminal");
  return Stream{std::move(ours), std::move(theirs)};
}

/// Holds back the ending signals while it lives. They stay pending, and then take their course.
class HeldSignals {
public:
  HeldSignals() {
    const sigset_t held = endingSignalSet();
    fd_.reset(::signalfd(-1, &held, SFD_CLOEXEC));
    ::pthread_sigmask(SIG_BLOCK, fd_ ? &held : nullptr, &before_);
  }
  ~HeldSignals() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

  /// Readable once a signal has come.
  int fd() const { return fd_.get(); }

  static void passOn(pid_t child) {
    sigset_t pending;
    ::sigpending(&pending);
    for (const int number : endingSignals)
      if (sigismember(&pending, number) != 0)
        ::kill(child, number);
  }

private:
  Fd fd_;
  sigset_t before_{};
};

/// Moves what is ready into `text`, and takes the stream out of the poll at its end.
void drain(pollfd& stream, std::string& text) {
  if (stream.revents == 0)
    return;
  std::array<char, 16384> buffer;
  const ssize_t count = ::read(stream.fd, buffer.data(), buffer.size());
  if (count > 0)
    text.append(buffer.data(), count);
  else if (count == 0 || errno != EINTR) // A terminal ends with EIO.
    stream.fd = -1;
}

Expected<CapturedRun> attend(pid_t child, int outFd, int errFd) {
  // Ctrl-C and build tools signal the whole process group, and a second signal would cut the
  // compiler's clean-up short. So it gets a moment to end by itself.
  constexpr int graceMilliseconds = 100;
  constexpr int forever = -1;

  const HeldSignals held;
  CapturedRun run;
  std::array<pollfd, 3> sources{{{outFd, POLLIN}, {errFd, POLLIN}, {held.fd(), POLLIN}}};
  auto& [out, err, signals] = sources;
  for (int timeout = forever; out.fd >= 0 || err.fd >= 0;) {
    const int ready = ::poll(sources.data(), sources.size(), timeout);
    if (ready < 0)
      continue;
    drain(out, run.out);
    drain(err, run.err);
    if (signals.revents != 0) {
      signals.fd = -1;
      timeout = graceMilliseconds;
    } else if (ready == 0) {
      HeldSignals::passOn(child);
      timeout = forever;
    }
  }
  CAIRN_ASSIGN(run.status, waitFor(child));
  return run;
}

void shareFate(const CapturedRun& run) {
  const int number = WIFSIGNALED(run.status.raw) ? WTERMSIG(run.status.raw) : 0;
  if (number != SIGKILL && !llvm::is_contained(endingSignals, number))
    return;
  llvm::consumeError(writeAll(STDOUT_FILENO, run.out));
  llvm::consumeError(writeAll(STDERR_FILENO, run.err));
  ::signal(number, SIG_DFL);
  ::raise(number);
}

} // namespace

sigset_t endingSignalSet() {
  sigset_t set;
  sigemptyset(&set);
  for (const int number : endingSignals)
    sigaddset(&set, number);
  return set;
}

int shellStatus(ExitStatus status) { return status.code().value_or(128 + WTERMSIG(status.raw)); }

Expected<CapturedRun> runAttended(ProcessSpec spec, Streams streams) {
  CAIRN_ASSIGN(Stream err, ::isatty(STDERR_FILENO) ? makeTerminalLike(STDERR_FILENO) : makePipe());
  Stream out;
  if (streams == Streams::Apart) {
    CAIRN_ASSIGN(out, makePipe());
  } else {
    std::swap(out, err);
  }
  spec.redirects.push_back({out.theirs.get(), STDOUT_FILENO});
  spec.redirects.push_back({(err.theirs ? err : out).theirs.get(), STDERR_FILENO});
  CAIRN_ASSIGN(const pid_t child, spawn(spec));
  out.theirs.reset();
  err.theirs.reset();
  CAIRN_ASSIGN(CapturedRun run, attend(child, out.ours.get(), err.ours.get()));
  shareFate(run);
  return run;
}

} // namespace cairn
