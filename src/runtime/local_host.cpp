#include "runtime/local_host.h"

#include "runtime/child.h"
#include "runtime/local_board.h"

#include <list>

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

namespace cairn::runtime {
namespace {

class LocalHost : public Host {
public:
  LocalHost(std::string folder, int listener, Observer& observer, Surroundings surroundings)
      : folder_(std::move(folder)), listener_(listener), observer_(observer),
        surroundings_(std::move(surroundings)) {
    fcntl(listener, F_SETFL, O_NONBLOCK);
    // Where it is ignored, no exit status is kept.
    if (struct sigaction action{};
        sigaction(SIGCHLD, nullptr, &action) == 0 && action.sa_handler == SIG_IGN)
      ::signal(SIGCHLD, SIG_DFL);
    doorkeeper_ = startQuietThread([this] { admitPrograms(); });
  }

  ~LocalHost() override {
    isClosing_ = true;
    eventfd_write(closing_.get(), 1);
    doorkeeper_.join();
    for (Attendant& attendant : attendants_)
      attendant.board->dismiss();
    for (Attendant& attendant : attendants_)
      attendant.thread.join();
  }

  std::optional<std::string> start(const Launch& launch) override {
    if (launch.files.empty())
      return "there is no program to start";
    for (const Launch::File& file : launch.files)
      if (!placeFile(folder_, file))
        return failureOf("cannot write " + folder_ + "/" + file.name);
    return child_.start(specOf(launch), [this](int status) {
      if (!isClosing_)
        observer_.ended(status);
    });
  }

  void signal(int number) override { child_.signal(number); }

  void kill() override {
    child_.signal(SIGKILL);
    const std::scoped_lock lock(mutex_);
    for (Attendant& attendant : attendants_)
      if (!attendant.isDone)
        attendant.board->killUsers();
  }

private:
  struct Attendant {
    std::shared_ptr<LocalBoard> board;
    std::thread thread;
    std::atomic<bool> isDone = false;
  };

  Child::Spec specOf(const Launch& launch) const {
    const std::string image = folder_ + "/" + launch.files.front().name;
    Child::Spec spec{image, launch.arguments};
    for (int stream = 0; stream < 3; ++stream)
      if (surroundings_.streams[stream] != stream)
        spec.redirects.push_back({surroundings_.streams[stream], stream});
    if (surroundings_.door)
      spec.redirects.push_back({*surroundings_.door, doorDescriptor});
    if (spec.arguments.empty())
      spec.arguments.emplace_back();
    if (spec.arguments.front().empty())
      spec.arguments.front() = image;
    if (const std::vector<std::string>& emulator = surroundings_.emulator; !emulator.empty()) {
      spec.program = emulator.front();
      spec.arguments.insert(spec.arguments.begin() + 1, image);
      spec.arguments.insert(spec.arguments.begin(), "-0");
      spec.arguments.insert(spec.arguments.begin(), emulator.begin(), emulator.end());
    }
    return spec;
  }

  Descriptor nextCaller() const {
    if (surroundings_.door)
      return receiveDescriptor(listener_);
    return Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC));
  }

  void admitPrograms() {
    std::vector<Descriptor> callers;
    while (!isClosing_) {
      std::vector<pollfd> events;
      events.reserve(callers.size() + 2);
      for (const Descriptor& caller : callers)
        events.push_back({caller.get(), POLLIN, 0});
      events.push_back({listener_.get(), POLLIN, 0});
      events.push_back({closing_.get(), POLLIN, 0});
      poll(events.data(), events.size(), -1);

      for (size_t index = 0; index < callers.size(); ++index)
        if (events[index].revents != 0)
          if (std::shared_ptr<LocalBoard> board = LocalBoard::receive(std::move(callers[index])))
            attend(std::move(board));
      std::erase_if(callers, [](const Descriptor& caller) { return !caller; });
      if (Descriptor caller = nextCaller())
        callers.push_back(std::move(caller));
      else if (errno != EAGAIN)
        usleep(10'000); // Descriptors have run out, until some program ends.
      forgetEnded();
    }
  }

  void attend(std::shared_ptr<LocalBoard> board) {
    const std::scoped_lock lock(mutex_);
    Attendant& attendant = attendants_.emplace_back();
    attendant.board = std::move(board);
    attendant.thread = startQuietThread([this, &attendant] {
      attendant.board->attend(observer_);
      attendant.isDone = true;
    });
  }

  void forgetEnded() {
    const std::scoped_lock lock(mutex_);
    attendants_.remove_if([](Attendant& attendant) {
      if (!attendant.isDone)
        return false;
      attendant.thread.join();
      return true;
    });
  }

  std::string folder_;
  Descriptor listener_;
  Observer& observer_;
  Surroundings surroundings_;
  std::atomic<bool> isClosing_ = false;
  Descriptor closing_{eventfd(0, EFD_CLOEXEC)};
  std::mutex mutex_;
  std::list<Attendant> attendants_;
  std::thread doorkeeper_;
  Child child_; ///< Last, since its thread uses the rest.
};

} // namespace

int listenIn(const std::string& folder) {
  const Descriptor place(open(folder.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!place)
    return -1;
  // The folder's own path may be too long for an address.
  sockaddr_un address{.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "/proc/self/fd/%d/%s", place.get(),
           socketName);
  unlinkat(place.get(), socketName, 0);
  Descriptor listener(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  if (!listener || bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) ||
      listen(listener.get(), SOMAXCONN))
    return -1;
  return listener.release();
}

bool placeFile(const std::string& folder, const Launch::File& file) {
  std::string draft = folder + "/.draft-XXXXXX";
  Descriptor output(mkostemp(draft.data(), O_CLOEXEC));
  if (!output)
    return false;
  const bool isWritten = fchmod(output.get(), 0700) == 0 && writeFully(output.get(), file.bytes);
  output.reset();
  if (isWritten && rename(draft.c_str(), (folder + "/" + file.name).c_str()) == 0)
    return true;
  const int cause = errno;
  unlink(draft.c_str());
  errno = cause;
  return false;
}

std::unique_ptr<Host> makeLocalHost(const std::string& folder, int listener,
                                    Host::Observer& observer, Surroundings surroundings) {
  return std::make_unique<LocalHost>(folder, listener, observer, std::move(surroundings));
}

} // namespace cairn::runtime
