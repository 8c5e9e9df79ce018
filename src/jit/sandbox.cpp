// Starts the agent under bubblewrap. Namespaces hide the network, other processes and most files,
// and a seccomp filter closes the ways out that they leave.
#include "jit/agent_host.h"
#include "jit/agent_program.h"
#include "rebase/move.h"
#include "runtime/wire.h"

#include <linux/audit.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/socket.h>
#include <sys/syscall.h>

namespace cairn::jit {
namespace {

constexpr sock_filter load(uint32_t offset) { return BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offset); }
constexpr sock_filter skipIf(uint32_t value, uint8_t ifEqual, uint8_t otherwise = 0) {
  return BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, value, ifEqual, otherwise);
}
constexpr sock_filter refuse(uint32_t cause) {
  return BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | cause);
}
constexpr sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);

/// A read-only mount does not stop a connection to a Unix socket in it, and a socket may appear in
/// the project at any time. So the only Unix sockets are pairs that cannot be pointed elsewhere.
constexpr sock_filter systemCallFilter[] = {
    // The other ABIs number their calls differently.
    load(offsetof(seccomp_data, arch)),
    skipIf(AUDIT_ARCH_X86_64, 1),
    refuse(ENOSYS),
    load(offsetof(seccomp_data, nr)),
    BPF_JUMP(BPF_JMP | BPF_JGE | BPF_K, __X32_SYSCALL_BIT, 4, 0),
    // io_uring makes sockets unseen, and the session's keys have no namespace.
    skipIf(SYS_io_uring_setup, 3),
    skipIf(SYS_keyctl, 2),
    skipIf(SYS_request_key, 1),
    skipIf(SYS_add_key, 0, 1),
    refuse(ENOSYS),

    skipIf(SYS_socket, 0, 6),
    load(offsetof(seccomp_data, args[0])),
    skipIf(AF_INET, 3), // These three stay inside the network namespace.
    skipIf(AF_INET6, 2),
    skipIf(AF_NETLINK, 1),
    refuse(EACCES),
    allow,

    skipIf(SYS_socketpair, 0, 5),
    load(offsetof(seccomp_data, args[1])),
    BPF_STMT(BPF_ALU | BPF_AND | BPF_K, ~uint32_t{SOCK_CLOEXEC | SOCK_NONBLOCK}),
    skipIf(SOCK_STREAM, 2),
    skipIf(SOCK_SEQPACKET, 1),
    refuse(EACCES),
    allow,
};

/// Debian reaches some libraries through links in /etc/alternatives.
constexpr const char* libraryPaths[] = {
    "/lib",           "/lib64",           "/usr/lib",         "/usr/lib64",
    "/usr/local/lib", "/etc/ld.so.cache", "/etc/alternatives"};

constexpr const char* agentPath = "/.cairn/agent";
constexpr const char* agentFolder = "/.cairn/run";

/// bubblewrap's options for what is in sight. Later mounts cover earlier ones.
Expected<std::vector<std::string>> viewOf(const std::string& project, const std::string& directory,
                                          ArrayRef<std::string> hidden) {
  const std::optional<std::string> root = realPath(project);
  if (!root)
    return systemError("cannot find " + project);
  if (*root == "/" || *root == "/tmp")
    return makeError("--sandbox would show all of " + *root + "; give the project its own folder");

  std::vector<std::string> words = {"--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"};
  for (const char* path : libraryPaths)
    llvm::append_values(words, "--ro-bind-try", path, path);
  llvm::append_values(words, "--ro-bind", *root, *root);
  std::vector<std::string> covered;
  for (const std::string& folder : hidden)
    if (const auto path = realPath(folder); path && rebase::isUnder(*path, *root))
      covered.push_back(*path);
  llvm::sort(covered);
  for (const std::string& path : llvm::reverse(covered))
    llvm::append_values(words, "--tmpfs", path, "--remount-ro", path);
  const std::string start = realPath(directory).value_or("");
  llvm::append_values(words, "--chdir", rebase::isUnder(start, *root) ? start : *root);
  return words;
}

} // namespace

Expected<std::unique_ptr<runtime::Host>>
makeSandbox(const std::string& project, const std::string& directory, ArrayRef<std::string> hidden,
            const AgentSource& agent, runtime::Host::Observer& observer) {
  const std::optional<std::string> bubblewrap = findProgram("bwrap");
  if (!bubblewrap)
    return makeError("--sandbox needs bwrap, which is not on PATH; install bubblewrap");
  CAIRN_ASSIGN(const std::vector<std::string> view, viewOf(project, directory, hidden));
  CAIRN_ASSIGN(const std::string program, agentProgram(agent));
  CAIRN_ASSIGN(const Fd programFile, memoryFile("cairn-sandbox", program));
  CAIRN_ASSIGN(const Fd filter,
               memoryFile("cairn-sandbox",
                          runtime::rawBytes(systemCallFilter, std::size(systemCallFilter))));
  // bubblewrap's own process is in sight too, so it gets neither the environment nor the terminal.
  CAIRN_ASSIGN(const Fd complaints, memoryFile("cairn-sandbox"));
  runtime::Child::Spec spec{.program = *bubblewrap,
                            .arguments = {"bwrap", "--unshare-all", "--new-session",
                                          "--die-with-parent", "--cap-drop", "ALL", "--seccomp",
                                          std::to_string(filter.get())},
                            .redirects = {{complaints.get(), STDERR_FILENO},
                                          {filter.get(), filter.get()},
                                          {programFile.get(), programFile.get()}},
                            .keepsEnvironment = false};
  llvm::append_range(spec.arguments, view);
  llvm::append_values(spec.arguments, "--perms", "0500", "--file",
                      std::to_string(programFile.get()), agentPath, "--tmpfs", agentFolder,
                      "--remount-ro", "/", agentPath, agentFolder);

  CAIRN_ASSIGN(auto command, AgentCommand::start(std::move(spec), "bwrap"));
  if (!command->awaitMark({runtime::agentGreeting})) {
    const std::string end = command->describeEnd();
    const std::string said = orNothing(readAll(complaints.get())).value_or("");
    return makeError("cannot make the sandbox: " + (said.empty() ? end : StringRef(said).rtrim()));
  }
  return makeAgentHost(std::move(command), observer);
}

} // namespace cairn::jit
