#include "jit/agent_program.h"

#include "job/outputs.h"
#include "recipe/memo.h"

namespace cairn::jit {
namespace {

Command driverWith(const AgentSource& source, ArrayRef<std::string> arguments) {
  Command command = source.driver;
  llvm::append_range(command.arguments, arguments);
  return command;
}

Expected<Product> compile(const AgentSource& source) {
  Command command =
      driverWith(source, {"-std=c++20", "-O1", "-w", "-ffunction-sections", "-I",
                          source.privateFolder, "-c", source.privateFolder + "/runtime/agent.cpp"});
  command.mode = Mode::Exact;
  std::optional<Product> object;
  CAIRN_TRY(source.compiles
                .run(command, Compiles::Messages::OfMisses,
                     [&](size_t, Product product) {
                       object = std::move(product);
                       return Error::success();
                     })
                .takeError());
  if (!object)
    return makeError("cannot compile the agent for this target, which takes its C++ library");
  return std::move(*object);
}

Expected<std::string> link(const AgentSource& source, Command command, StringRef object) {
  const std::string input = source.scratchFolder + "/agent.o";
  const std::string output = source.scratchFolder + "/agent";
  CAIRN_TRY(writeOutput(input, WriteMode::InPlace, object));
  llvm::append_values(command.arguments, input, "-o", output);
  CAIRN_ASSIGN(const CapturedRun run, runCaptured({.program = command.program,
                                                   .arguments = command.arguments,
                                                   .directory = command.directory}));
  if (!run.status.succeeded())
    return makeError("cannot link the agent for this target:\n" + StringRef(run.err).rtrim());
  return readFile(output);
}

} // namespace

Expected<std::string> agentProgram(const AgentSource& source) {
  if (source.driver.arguments.size() <= 1)
    return readFile(source.privateFolder + "/cairn-agent");

  CAIRN_ASSIGN(Product object, compile(source));
  const Command linker = driverWith(source, {"--driver-mode=g++", "-fuse-ld=lld", "-static", "-s",
                                             "-pthread", "-Wl,--gc-sections"});
  // The agent is static, so one with an older C library serves as well.
  const ActionKey key{
      Hasher("agent").add(encode(linker.arguments)).add(encode(object.content)).finish()};
  if (std::optional<std::string> kept = findMemo(source.space.store, key))
    return std::move(*kept);
  CAIRN_ASSIGN(const std::string bytes, bytesOf(source.space.store, std::move(object)));
  CAIRN_ASSIGN(std::string program, link(source, linker, bytes));
  keepMemo(source.space, key, program);
  return program;
}

} // namespace cairn::jit
