#include "jit/agent_host.h"

#include "jit/remote_board.h"
#include "runtime/streams.h"

#include <map>

#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

namespace cairn::jit {
namespace {

using namespace runtime;
using namespace std::chrono_literals;

// What a rogue agent can make this process hold.
constexpr size_t mostBoards = 1024;
constexpr uint64_t longestMessage = 64 << 20;
constexpr uint64_t mostUnwritten = 16 << 20;

Descriptor copyOf(int descriptor) { return Descriptor(::fcntl(descriptor, F_DUPFD_CLOEXEC, 3)); }

StreamSetup describeStreams() {
  const auto describe = [](int stream) -> StreamSetup::Output {
    winsize size{};
    const bool isTerminal = ::ioctl(stream, TIOCGWINSZ, &size) == 0;
    return {isTerminal, size.ws_row, size.ws_col};
  };
  const std::optional<FileStat> out = statFd(STDOUT_FILENO), err = statFd(STDERR_FILENO);
  return {describe(STDOUT_FILENO), describe(STDERR_FILENO),
          out && err && out->identity == err->identity};
}

class AgentHost : public Host {
public:
  AgentHost(std::unique_ptr<AgentCommand> command, Observer& observer)
      : command_(std::move(command)), observer_(observer),
        wire_(std::make_shared<AgentWire>(copyOf(command_->socket()), copyOf(command_->socket()))) {
    const StreamSetup setup = describeStreams();
    wire_->send({Topic::Open}, rawBytes(&setup));
    streams_.senders[STDIN_FILENO].emplace(*wire_, STDIN_FILENO, copyOf(STDIN_FILENO));
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO})
      streams_.receivers[stream].emplace(*wire_, stream, copyOf(stream));
    listener_ = startQuietThread([this] { listen(); });
  }

  ~AgentHost() override {
    isClosing_ = true;
    // The agent gets a moment to kill its programs and remove its folder.
    ::shutdown(command_->socket(), SHUT_WR);
    command_->describeEnd();
    ::shutdown(command_->socket(), SHUT_RDWR);
    listener_.join();
  }

  std::optional<std::string> start(const Launch& launch) override {
    for (const Launch::File& file : launch.files)
      wire_->send({Topic::File}, file.name + '\0' + file.bytes);
    std::string arguments;
    for (const std::string& argument : launch.arguments)
      arguments += argument + '\0';
    isRunning_ = true;
    wasSignalled_ = false;
    std::optional<std::string> cause = wire_->ask({Topic::Start}, arguments);
    if (!cause)
      return command_->describeEnd();
    return cause->empty() ? std::nullopt : cause;
  }

  void signal(int number) override {
    wasSignalled_ = true;
    wire_->send({Topic::Signal, 0, static_cast<uint64_t>(number)});
  }

  void kill() override {
    wasSignalled_ = true;
    wire_->send({Topic::Kill});
  }

private:
  struct Attendant {
    std::shared_ptr<RemoteBoard> board;
    std::thread thread;
    std::atomic<bool> isDone = false;
  };

  /// Until the end it calls nobody who might wait for an answer.
  void listen() {
    bool isSane = true;
    while (isSane) {
      std::optional<Message> message = wire_->receive(longestMessage);
      if (!message)
        break;
      isSane = hear(std::move(*message));
    }
    ::shutdown(command_->socket(), SHUT_RDWR);
    wire_->giveUp();
    for (auto& [number, attendant] : attendants_)
      attendant.board->end(RemoteBoard::News::Dismissed);
    for (auto& [number, attendant] : attendants_)
      attendant.thread.join();
    if (herald_.joinable())
      herald_.join();
    awaitOutput();
    if (!isClosing_)
      observer_.lost(isSane ? command_->describeEnd() : "the agent sent a malformed message");
  }

  /// False if no agent would send this.
  bool hear(Message message) {
    switch (message.topic) {
    case Topic::Answer:
      return wire_->takeAnswer(std::move(message.bytes));
    case Topic::Attached:
      return attend(message.subject);
    case Topic::Rang:
    case Topic::Detached: {
      const auto found = attendants_.find(message.subject);
      if (found == attendants_.end())
        return false;
      if (message.topic == Topic::Rang)
        found->second.board->ring(std::move(message));
      else
        found->second.board->end(RemoteBoard::News::Detached);
      return true;
    }
    case Topic::Ended:
      return announceEnd(static_cast<int>(message.first & 0xffff));
    default:
      awaitOutput(mostUnwritten);
      return streams_.hear(message);
    }
  }

  bool attend(uint32_t number) {
    for (auto next = attendants_.begin(); next != attendants_.end();)
      if (const auto entry = next++; entry->second.isDone) {
        entry->second.thread.join();
        attendants_.erase(entry);
      }
    if (attendants_.size() >= mostBoards || attendants_.contains(number))
      return false;
    Attendant& attendant = attendants_[number];
    attendant.board = std::make_shared<RemoteBoard>(wire_, number);
    attendant.thread = startQuietThread([this, &attendant] {
      RemoteBoard& board = *attendant.board;
      observer_.attached(attendant.board);
      RemoteBoard::News news{};
      while ((news = board.awaitNews()) == RemoteBoard::News::Rang)
        observer_.rang(board);
      if (news == RemoteBoard::News::Detached) {
        awaitOutput();
        observer_.detached(board);
      }
      attendant.isDone = true;
    });
    return true;
  }

  bool announceEnd(int status) {
    if (!isRunning_.exchange(false) || !(WIFEXITED(status) || WIFSIGNALED(status)))
      return false;
    if (WIFEXITED(status))
      wasSignalled_ = false; // It was handled.
    herald_ = startQuietThread([this, status, earlier = std::move(herald_)]() mutable {
      if (earlier.joinable())
        earlier.join();
      awaitOutput();
      if (!isClosing_)
        observer_.ended(status);
    });
    return true;
  }

  /// Until no more than `slack` bytes of the output so far are unwritten. A signal is not held up
  /// by a reader that has stalled.
  void awaitOutput(uint64_t slack = 0) {
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
      const Outlet& outlet = streams_.receivers[stream]->outlet();
      const uint64_t total = outlet.total();
      for (bool mayGiveUp = false; total > slack && !outlet.awaitWritten(total - slack, 500ms);
           mayGiveUp = wasSignalled_ && !isRunning_)
        if (isClosing_ || mayGiveUp)
          break;
    }
  }

  std::unique_ptr<AgentCommand> command_;
  Observer& observer_;
  std::shared_ptr<AgentWire> wire_;
  Streams streams_;
  std::atomic<bool> isClosing_ = false;
  std::atomic<bool> isRunning_ = false;
  std::atomic<bool> wasSignalled_ = false;
  std::map<uint32_t, Attendant> attendants_; ///< These two are the listener's.
  std::thread herald_;
  std::thread listener_;
};

} // namespace

std::unique_ptr<Host> makeAgentHost(std::unique_ptr<AgentCommand> command,
                                    Host::Observer& observer) {
  return std::make_unique<AgentHost>(std::move(command), observer);
}

} // namespace cairn::jit
