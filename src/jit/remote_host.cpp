// Brings the agent to the far end of a command, through a shell there.
#include "jit/agent_host.h"
#include "jit/agent_program.h"
#include "runtime/wire.h"

#include <llvm/Support/Regex.h>

namespace cairn::jit {
namespace {

/// "ssh HOST qemu-aarch64 -L ROOT" is a way to a shell, and an emulator for that shell to start.
struct Route {
  StringRef carrier;
  StringRef emulator;

  explicit Route(StringRef command) : carrier(command) {
    const llvm::Regex word("(^|[ \t])([^ \t=]*/)?qemu-(aarch64|x86_64)(-static)?([ \t]|$)");
    if (llvm::SmallVector<StringRef> groups; word.match(command, &groups)) {
      carrier = command.take_front(groups.front().data() - command.data());
      emulator = command.drop_front(carrier.size());
    }
  }
};

/// A shell reads ahead, so it gets all of this as one command, and the agent only once it asks.
/// Some temporary folders are mounted so that nothing in them can run.
std::string bootstrapScript(StringRef emulator, size_t agentSize) {
  return ("{ set -- " + emulator + R"(
if [ -t 0 ]; then echo cairn-agent: terminal; exit 1; fi
if [ $# != 0 ]; then
  emulator=$(command -v "$1") || { echo "cairn: there is no $1" >&2; exit 127; }
  shift; set -- "$emulator" "$@"
fi
for place in "${TMPDIR:-/tmp}" /tmp /dev/shm "$HOME" ''; do
  [ -n "$place" ] || { echo 'cairn: no temporary folder there can hold a program' >&2; exit 1; }
  folder=$(mktemp -d "$place/cairn-XXXXXX" 2>/dev/null) || continue
  case $folder in /*) ;; *) folder=$PWD/$folder; esac
  trap 'rm -rf "$folder"' EXIT
  : >"$folder/.agent" && chmod 700 "$folder/.agent" && [ -x "$folder/.agent" ] && break
  rm -rf "$folder"
done
trap '' HUP PIPE
echo cairn-agent: send
head -c )" +
          Twine(agentSize) +
          R"( >"$folder/.agent" && "$@" "$folder/.agent" "$folder" "$@"
exit; }
)")
      .str();
}

} // namespace

Expected<std::unique_ptr<runtime::Host>> connectHost(StringRef command, const AgentSource& agent,
                                                     runtime::Host::Observer& observer) {
  CAIRN_ASSIGN(const std::string program, agentProgram(agent));
  const Route route(command.trim());
  // The command stays on the terminal, to ask for a password, but ^C is meant for the program.
  const std::string line = ("trap '' HUP INT QUIT TERM; " + route.carrier + " sh").str();
  CAIRN_ASSIGN(auto far,
               AgentCommand::start({"/bin/sh", {"sh", "-c", line}}, ("`" + command + "`").str()));

  far->send(bootstrapScript(route.emulator, program.size()));
  const std::optional<size_t> mark =
      far->awaitMark({"cairn-agent: send\n", "cairn-agent: terminal\r\n"});
  if (!mark)
    return makeError("cannot reach a shell through --on: " + far->describeEnd());
  if (*mark != 0)
    return makeError("`" + command + "` makes a terminal, which garbles data; leave out its -t");
  far->send(program);
  if (!far->awaitMark({runtime::agentGreeting}))
    return makeError("cannot start the agent: " + far->describeEnd() +
                     ". For another architecture, give --target");
  return makeAgentHost(std::move(far), observer);
}

} // namespace cairn::jit
