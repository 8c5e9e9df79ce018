// Every kind of host, driven as the JIT drives it.
#include "jit/remote_host.h"
#include "runtime/local_host.h"
#include "runtime/wire.h"
#include "support/testing.h"

#include <gmock/gmock.h>

#include <deque>
#include <future>
#include <random>

#include <sys/wait.h>

namespace cairn::jit {
namespace {

using namespace runtime;
using namespace std::chrono_literals;
using testing::HasSubstr;

/// Puts a file in the place of one of this process's streams while it lives.
class Diversion {
public:
  Diversion(int stream, int file) : stream_(stream), saved_(::fcntl(stream, F_DUPFD_CLOEXEC, 3)) {
    ::fflush(nullptr);
    ::dup2(file, stream);
  }
  Diversion(const Diversion&) = delete;
  ~Diversion() { ::dup2(saved_.get(), stream_); }

private:
  int stream_;
  Fd saved_;
};

template <class T> T awaited(std::promise<T>& promise) {
  std::future<T> future = promise.get_future();
  if (future.wait_for(60s) != std::future_status::ready)
    throw std::runtime_error("it never happened");
  return future.get();
}

/// Answers a request for a stub with a text, which is the stub's number.
struct Compiler : Host::Observer {
  struct Life {
    std::promise<std::shared_ptr<Board>> board;
    std::promise<void> detachment;
    std::promise<int> status;
  };

  std::deque<Life> lives; ///< Its programs.
  std::atomic<Life*> current = nullptr;
  std::promise<std::string> loss;

  void attached(const std::shared_ptr<Board>& board) override {
    board->release();
    current.load()->board.set_value(board);
  }
  void rang(Board& board) override {
    constexpr uint64_t place = area::desk.start + offsetof(Desk, mailboxes);
    Mailbox box{};
    board.read({place, place + sizeof box}).copy(reinterpret_cast<char*>(&box), sizeof box);
    if (box.mail != Mail::WantsBody)
      return;
    const uint64_t offset = box.value - area::spareStubs.start;
    board.write(area::code.start + offset, std::to_string(offset / 16));
    board.publish(box.value - slotDistance, area::code.start + offset);
    board.post(place, Mail::Done);
  }
  void detached(Board&) override { current.load()->detachment.set_value(); }
  void ended(int status) override { current.load()->status.set_value(status); }
  void lost(const std::string& cause) override { loss.set_value(cause); }
};

enum class Kind : uint8_t { Local, Command, Sandbox };

class HostTest : public testing::Test {
protected:
  AgentSource agent() { return {CAIRN_PRIVATE_DIR, scratch.path("."), {}, space, compiles}; }

  void connect(Kind kind, StringRef command = "env") {
    scratch.put("project/source.c", "");
    const std::string project = scratch.path("project");
    if (kind == Kind::Local) {
      host =
          makeLocalHost(project, listenIn(project), compiler, {{in.get(), out.get(), err.get()}});
      return;
    }
    const Diversion streams[] = {{0, in.get()}, {1, out.get()}, {2, err.get()}};
    host = must(kind == Kind::Command
                    ? connectHost(command, agent(), compiler)
                    : makeSandbox(project, project, {project + "/store"}, agent(), compiler));
  }

  static bool allowsNamespaces() {
    const std::vector<std::string> words{"bwrap", "--unshare-all", "--ro-bind", "/",
                                         "/",     "--proc",        "/proc",     "true"};
    return must(runCaptured({findProgram("bwrap").value_or("bwrap"), words})).status.succeeded();
  }

  Compiler::Life& start(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), "");
    Compiler::Life& life = compiler.lives.emplace_back();
    compiler.current = &life;
    EXPECT_EQ(host->start({{{"guest", must(readFile(CAIRN_GUEST))}}, arguments}), std::nullopt);
    return life;
  }

  static int finish(Compiler::Life& life) {
    awaited(life.detachment);
    return awaited(life.status);
  }

  int run(std::vector<std::string> arguments) { return finish(start(std::move(arguments))); }

  std::string output() const { return must(readAll(out.get())); }

  /// The program holds `address` on its stack until it is ended.
  Compiler::Life& startLingering(const char* task = "linger", uint64_t address = 0) {
    const std::string wanted = output() + "ready\n";
    Compiler::Life& life = start({task, std::to_string(address)});
    for (int tries = 0; tries < 6000 && output() != wanted; ++tries)
      std::this_thread::sleep_for(10ms);
    return life;
  }

  ScratchFolder scratch;
  Settings settings{scratch.path("store")};
  std::unique_ptr<Store> store = must(Store::open(settings.folder, settings.maxSize));
  Workspace space{*store};
  Compiles compiles{space, settings, ""};
  Fd in = must(memoryFile("in"));
  Fd out = must(memoryFile("out"));
  Fd err = must(memoryFile("err"));
  Compiler compiler;
  std::unique_ptr<Host> host;
};

class EveryHost : public HostTest, public testing::WithParamInterface<Kind> {
protected:
  void SetUp() override {
    if (GetParam() == Kind::Sandbox && !allowsNamespaces())
      GTEST_SKIP() << "this machine forbids namespaces";
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryHost, testing::Values(Kind::Local, Kind::Command, Kind::Sandbox));

TEST_P(EveryHost, PassesArgumentsAndStatus) {
  connect(GetParam());
  EXPECT_EQ(run({"echo", "", "a b", "'\"$(x)\n\xff"}), W_EXITCODE(3, 0));
  EXPECT_EQ(output(), "[][a b]['\"$(x)\n\xff]");
  EXPECT_EQ(must(readAll(err.get())), "to stderr");
}

TEST_P(EveryHost, CarriesMoreThanAWindowOfAnyBytes) {
  std::string bytes(5 << 20, '\0');
  std::ranges::generate(bytes, std::mt19937(1)); // NOLINT(bugprone-random-generator-seed)
  in = must(openFile(scratch.put("input", bytes), O_RDONLY));
  connect(GetParam());
  EXPECT_EQ(run({"copy"}), 0);
  EXPECT_TRUE(output() == bytes);
}

TEST_P(EveryHost, ServesRequestsOfOneProgramAfterAnother) {
  connect(GetParam());
  std::string wanted;
  for (int index = 0; index < 500; ++index)
    wanted += std::to_string(index) + " ";
  EXPECT_EQ(run({"ask"}), 0);
  EXPECT_EQ(run({"ask"}), 0);
  EXPECT_EQ(output(), wanted + wanted);
}

TEST_P(EveryHost, PassesSignals) {
  connect(GetParam());
  for (const auto& [number, status] :
       {std::pair(SIGUSR1, W_EXITCODE(42, 0)), {SIGINT, SIGINT}, {SIGTERM, SIGTERM}}) {
    Compiler::Life& life = startLingering();
    host->signal(number);
    EXPECT_EQ(finish(life), status);
  }
}

TEST_P(EveryHost, KillsAForkThatOutlivesTheProgram) {
  connect(GetParam());
  Compiler::Life& life = startLingering("leave");
  EXPECT_EQ(awaited(life.status), 0);
  host->kill();
  awaited(life.detachment);
}

TEST_P(EveryHost, BreaksThePipeOfOutputThatNobodyReads) {
  out.reset(Pipe::create().value_or(Pipe()).writing.release());
  connect(GetParam());
  EXPECT_EQ(run({"flood"}), SIGPIPE);
}

TEST_P(EveryHost, TellsWhichCodeIsInUse) {
  connect(GetParam());
  constexpr uint64_t held = area::code.start + 0x12340, other = held + 0x1000;
  const std::shared_ptr<Board> board = awaited(startLingering("linger", held + 1).board);
  const Range ranges[] = {{other, other + codeGranule}, {held, held + codeGranule}};
  EXPECT_EQ(board->findInUse(ranges), (std::vector{false, true}));
}

TEST_F(HostTest, CommandMayTalkFirstAndLeavesNoFiles) {
  connect(Kind::Command, "echo Welcome; env TMPDIR=" + scratch.path("project"));
  startLingering();
  EXPECT_EQ(output(), "ready\n");
  EXPECT_EQ(must(listFolder(scratch.path("project"))).size(), 2U);
  host.reset();
  EXPECT_THAT(must(listFolder(scratch.path("project"))), testing::ElementsAre("source.c"));
}

TEST_F(HostTest, CommandThatFailsIsNamed) {
  EXPECT_THAT(cairn::failureOf(connectHost("exit 9;", agent(), compiler)),
              HasSubstr("`exit 9;` exited with status 9"));
  EXPECT_THAT(cairn::failureOf(connectHost("/absent/qemu-aarch64", agent(), compiler)),
              HasSubstr("status 127"));
}

TEST_F(HostTest, AgentThatTalksNonsenseIsDropped) {
  const Header unasked{Topic::Answer};
  const std::string speech =
      scratch.put("speech", "cairn-agent: send\n" + std::string(agentGreeting) +
                                std::string(rawBytes(&unasked)));
  connect(Kind::Command, "cat " + speech + "; cat >/dev/null; :");
  EXPECT_THAT(awaited(compiler.loss), HasSubstr("malformed"));
}

TEST_F(HostTest, SandboxShowsOnlyTheProject) {
  if (!allowsNamespaces())
    GTEST_SKIP() << "this machine forbids namespaces";
  const std::string stored = scratch.put("project/store/pack", "");
  const Fd listener(listenIn(scratch.path("project")));
  connect(Kind::Sandbox);
  EXPECT_EQ(run({"look", "source.c", socketName, stored, scratch.put("outside", "")}), 0);
  EXPECT_EQ(run({"environment"}), 0);
  EXPECT_THAT(output(), testing::MatchesRegex("visible visible absent absent PWD=[^\n]*\n"));
}

} // namespace
} // namespace cairn::jit
