// The agent runs programs for a cairn at the other end of its stdin and stdout, and ends with them
// when that connection does.
//
//   cairn-agent FOLDER [EMULATOR [OPTION...]]
//
// FOLDER is the agent's own, and it removes it.
#include "runtime/local_host.h"
#include "runtime/streams.h"

#include <filesystem>
#include <map>

#include <fcntl.h>
#include <pty.h>
#include <sys/socket.h>

namespace cairn::runtime {
namespace {

/// A program that would write to a terminal gets one, so that it does not hold its lines back.
std::optional<Pipe> makeOutput(const StreamSetup::Output& wanted) {
  int outer = -1;
  int inner = -1;
  const winsize size{.ws_row = wanted.rows, .ws_col = wanted.columns};
  if (!wanted.isTerminal || openpty(&outer, &inner, nullptr, nullptr, &size) != 0)
    return Pipe::create();
  termios modes{};
  tcgetattr(inner, &modes);
  cfmakeraw(&modes);
  tcsetattr(inner, TCSANOW, &modes);
  fcntl(outer, F_SETFD, FD_CLOEXEC);
  fcntl(inner, F_SETFD, FD_CLOEXEC);
  return Pipe{Descriptor(outer), Descriptor(inner)};
}

std::vector<std::string> splitArguments(std::string_view bytes) {
  std::vector<std::string> arguments;
  for (size_t end = 0; (end = bytes.find('\0')) != bytes.npos; bytes.remove_prefix(end + 1))
    arguments.emplace_back(bytes.substr(0, end));
  return arguments;
}

class Agent : Host::Observer {
public:
  /// Serves until the connection ends. Gives the cause of a failure.
  std::optional<std::string> run(const std::string& folder, std::vector<std::string> emulator) {
    const std::optional<Message> opening = wire_.receive(sizeof(StreamSetup));
    if (!opening)
      return std::nullopt;
    StreamSetup setup{};
    opening->bytes.copy(reinterpret_cast<char*>(&setup), sizeof setup);
    Surroundings surroundings{.emulator = std::move(emulator)};
    if (!openStreams(setup, surroundings))
      return failureOf("cannot make a pipe");

    int listener = listenIn(folder);
    if (int ends[2]; listener < 0 && errno == EACCES &&
                     socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) == 0) {
      listener = ends[0];
      surroundings.door = ends[1];
    }
    if (listener < 0)
      return failureOf("cannot listen in " + folder);
    host_ = makeLocalHost(folder, listener, *this, std::move(surroundings));
    while (std::optional<Message> message = wire_.receive(UINT64_MAX))
      obey(*message);
    host_->kill();
    host_.reset();
    return std::nullopt;
  }

private:
  struct Known {
    std::shared_ptr<Board> board;
    uint64_t changes = 0;
  };

  /// The streams outlast a program, so that the next goes on where it stopped.
  bool openStreams(const StreamSetup& setup, Surroundings& surroundings) {
    std::optional<Pipe> input = Pipe::create();
    if (!input)
      return false;
    surroundings.streams[0] = input->reading.release();
    streams_.receivers[0].emplace(wire_, 0, std::move(input->writing));
    for (uint32_t stream = 1; stream <= (setup.areOneFile ? 1 : 2); ++stream) {
      std::optional<Pipe> output = makeOutput(stream == 1 ? setup.out : setup.err);
      if (!output)
        return false;
      fcntl(output->reading.get(), F_SETFL, O_NONBLOCK);
      surroundings.streams[2] = surroundings.streams[stream] = output->writing.release();
      streams_.senders[stream].emplace(wire_, stream, std::move(output->reading));
    }
    return true;
  }

  void obey(const Message& message) {
    switch (message.topic) {
    case Topic::File: {
      const size_t end = message.bytes.find('\0');
      launch_.files.push_back({message.bytes.substr(0, end), message.bytes.substr(end + 1)});
      return;
    }
    case Topic::Start:
      launch_.arguments = splitArguments(message.bytes);
      return wire_.send({Topic::Answer}, host_->start(std::exchange(launch_, {})).value_or(""));
    case Topic::Signal:
      return host_->signal(static_cast<int>(message.first));
    case Topic::Kill:
      return host_->kill();
    case Topic::Read:
    case Topic::FindInUse:
      return wire_.send({Topic::Answer}, answer(message));
    default:
      if (!streams_.hear(message))
        changeBoard(message);
    }
  }

  std::string answer(const Message& question) {
    const std::scoped_lock lock(mutex_);
    const auto known = boards_.find(question.subject);
    if (known == boards_.end())
      return {};
    Board& board = *known->second.board;
    if (question.topic == Topic::Read)
      return board.read({question.first, question.second});
    std::vector<Range> ranges(question.bytes.size() / sizeof(Range));
    question.bytes.copy(reinterpret_cast<char*>(ranges.data()), ranges.size() * sizeof(Range));
    const std::vector<bool> uses = board.findInUse(ranges).value_or(std::vector<bool>());
    return {uses.begin(), uses.end()};
  }

  void changeBoard(const Message& message) {
    const std::scoped_lock lock(mutex_);
    const auto known = boards_.find(message.subject);
    if (known == boards_.end())
      return;
    Board& board = *known->second.board;
    ++known->second.changes;
    if (message.topic == Topic::Write)
      board.write(message.first, message.bytes);
    else if (message.topic == Topic::Publish)
      board.publish(message.first, message.second);
    else if (message.topic == Topic::Post)
      board.post(message.first, static_cast<Mail>(message.second));
    else if (message.topic == Topic::Release)
      board.release();
  }

  void attached(const std::shared_ptr<Board>& board) override {
    const std::scoped_lock lock(mutex_);
    numbers_[board.get()] = ++lastNumber_;
    boards_[lastNumber_] = {board};
    wire_.send({Topic::Attached, lastNumber_});
  }

  void rang(Board& board) override {
    const std::scoped_lock lock(mutex_);
    const uint32_t number = numbers_[&board];
    wire_.send({Topic::Rang, number, boards_[number].changes}, board.read(mailboxRange));
  }

  void detached(Board& board) override {
    drainOutput();
    const std::scoped_lock lock(mutex_);
    const uint32_t number = numbers_.extract(&board).mapped();
    boards_.erase(number);
    wire_.send({Topic::Detached, number});
  }

  void ended(int status) override {
    drainOutput();
    wire_.send({Topic::Ended, 0, static_cast<uint64_t>(status)});
  }

  void lost(const std::string&) override {} // A local host never is.

  void drainOutput() {
    for (std::optional<StreamSender>& sender : streams_.senders)
      if (sender)
        sender->drain();
  }

  Wire wire_{Descriptor(STDIN_FILENO), Descriptor(STDOUT_FILENO)};
  Streams streams_;
  Launch launch_;
  std::mutex mutex_;
  std::map<uint32_t, Known> boards_;
  std::map<const Board*, uint32_t> numbers_;
  uint32_t lastNumber_ = 0;
  std::unique_ptr<Host> host_;
};

/// Programs get signals from cairn alone, and none of the command's descriptors. The agent ignores
/// those that a program sends to its whole group.
void leaveCommand() {
  setsid();
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  for (int number = 1; number < NSIG; ++number)
    signal(number, SIG_DFL);
  closefrom(3);
}

} // namespace
} // namespace cairn::runtime

int main(int argc, char** argv) {
  using namespace cairn::runtime;
  if (argc < 2) {
    fputs("cairn-agent is started by `cairn run`.\n", stderr);
    return unservedStatus;
  }
  leaveCommand();
  writeFully(STDOUT_FILENO, agentGreeting);
  const std::optional<std::string> failure = Agent().run(argv[1], {argv + 2, argv + argc});
  if (failure)
    fprintf(stderr, "cairn: %s\n", failure->c_str());
  std::error_code ignored;
  std::filesystem::remove_all(argv[1], ignored);
  return failure ? unservedStatus : 0;
}
