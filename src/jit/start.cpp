#include "jit/start.h"

#include "jit/image_folder.h"
#include "job/outputs.h"
#include "recipe/compiles.h"
#include "recipe/scratch.h"
#include "support/channel.h"

#include <csignal>
#include <numeric>

#include <unistd.h>

namespace cairn::jit {
namespace {

std::string jitIn(const std::string& privateFolder) { return privateFolder + "/cairn-jit"; }

Error becomeSupervisor(const Invocation& invocation) {
  CAIRN_ASSIGN(const Fd file, memoryFile("cairn", encode(invocation)));
  ::fcntl(file.get(), F_SETFD, 0);
  return replaceProcess(jitIn(invocation.privateFolder), {"cairn-jit", std::to_string(file.get())});
}

/// It must not be a child of the program, which may wait for all of those, nor hold its streams.
Error startInBackground(const Invocation& invocation) {
  CAIRN_ASSIGN(const Fd file, memoryFile("cairn", encode(invocation)));
  CAIRN_ASSIGN(const Fd nothing, openFile("/dev/null", O_RDWR));
  ProcessSpec spec{jitIn(invocation.privateFolder), {"cairn-jit", std::to_string(file.get())}};
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    spec.redirects.push_back({nothing.get(), stream});
  const Handover& handover = *invocation.handover;
  const std::vector kept{file.get(), handover.scratchLock, handover.listener, handover.channel};
  for (const int fd : kept)
    spec.redirects.push_back({fd, fd});

  const pid_t parent = ::fork();
  if (parent < 0)
    return systemError("cannot start " + spec.program);
  if (parent == 0) {
    std::vector open = kept;
    open.push_back(nothing.get());
    closeAllBut(open);
    ::setpgid(0, 0); // Out of Ctrl-C's reach.
    ::_exit(llvm::errorToBool(spawn(spec).takeError()) ? 1 : 0);
  }
  llvm::consumeError(waitFor(parent).takeError());
  return Error::success();
}

/// The sources in the order to compile them. After an edit, the likely miss comes first, so that
/// the hits are checked while it compiles.
std::vector<SourceIndex> orderOf(Workspace& space, const Invocation& invocation) {
  const std::vector<Plan::Source>& sources = invocation.plan.sources;
  std::vector<SourceIndex> order(sources.size());
  std::iota(order.begin(), order.end(), 0);
  if (order.empty() || !find<ImageRecord>(space.store, invocation.image))
    return order;
  const auto newest = std::ranges::max_element(order, {}, [&](SourceIndex index) {
    return statPath(sources[index].path()).value_or(FileStat()).changed;
  });
  std::rotate(order.begin(), newest, newest + 1);
  return order;
}

/// Puts the image into `folder`. False if a compile or the link has failed.
Expected<bool> placeImage(Workspace& space, const Settings& settings, const Invocation& invocation,
                          const Channel& channel, const std::string& folder) {
  const Plan& plan = invocation.plan;
  const auto lost = [&](Error error) {
    return makeError(jitIn(invocation.privateFolder) +
                     " has failed: " + toString(std::move(error)));
  };
  std::vector<ObjectId> products(plan.sources.size());
  const std::vector<SourceIndex> order = orderOf(space, invocation);
  std::vector<Command> commands;
  commands.reserve(order.size());
  for (const SourceIndex source : order)
    commands.push_back(plan.sources[source].compile);
  const auto pass = [&](size_t index, const Product& product) -> Error {
    const SourceIndex source = order[index];
    products[source] = product.content;
    CAIRN_ASSIGN(const Fd bytes, product.bytes ? memoryFile("cairn", *product.bytes) : Fd());
    Error error = channel.send(Progress(Compiled{source, product.content}), bytes.get());
    return error ? lost(std::move(error)) : Error::success();
  };
  CAIRN_ASSIGN(
      const bool compiled,
      Compiles(space, settings, invocation.launcher).run(commands, Compiles::Messages::All, pass));
  if (!compiled)
    return false;

  AllCompiled outcome{findImage(space, settings, plan, invocation.image)};
  if (outcome.stored && outcome.stored->products == products) {
    if (auto files = orNothing(loadFiles(space.store, *outcome.stored))) {
      takeShortcuts(files->front().bytes, outcome.stored->shortcuts);
      files->push_back({runtime::currentMarkName});
      CAIRN_TRY(placeFiles(folder, *files));
      outcome.isCurrent = true;
    }
  }
  if (Error error = channel.send(Progress(outcome)))
    return lost(std::move(error));
  if (!space.pending.empty())
    llvm::consumeError(space.store.commit(space.pending));
  if (outcome.isCurrent)
    return true;
  Expected<Placed> placed = channel.receive<Placed>();
  if (!placed)
    return lost(placed.takeError());
  if (!placed->succeeded)
    printError(StringRef(placed->messages).rtrim().str() + "\n");
  return placed->succeeded;
}

} // namespace

Error startProgram(const Settings& settings, const Request& request,
                   std::vector<std::string> arguments, Place place) {
  // Where it is ignored, no exit status is kept.
  const sighandler_t onChild = ::signal(SIGCHLD, SIG_DFL);
  CAIRN_ASSIGN(std::unique_ptr<Store> store, Store::open(settings.folder, settings.maxSize));
  Workspace space(*store);
  Invocation invocation{.arguments = std::move(arguments),
                        .place = std::move(place),
                        .launcher = realPath("/proc/self/exe").value_or("cairn"),
                        .privateFolder = request.privateFolder};
  CAIRN_ASSIGN(invocation.plan, makePlan(space, request));
  if (!invocation.plan.foreignDriver.program.empty() && invocation.place.on.empty())
    return makeError("the program is for another architecture; say with --on where it can run");
  CAIRN_ASSIGN(const FileDigest jit, space.digests.of(jitIn(request.privateFolder)));
  invocation.jit = jit.content;
  invocation.image = imageKey(invocation.plan, jit.content);
  if (request.watch || !invocation.place.isHere() || !settings.server) {
    llvm::consumeError(store->commit(space.pending));
    return becomeSupervisor(invocation);
  }

  CAIRN_ASSIGN(const Scratch scratch, Scratch::create(settings.folder));
  CAIRN_ASSIGN(Fd listener, listenForPrograms(scratch.path()));
  CAIRN_ASSIGN(auto channels, Channel::makePair());
  invocation.handover = {::getpid(), scratch.path(), scratch.lock(), listener.get(),
                         channels.second.fd()};
  CAIRN_TRY(startInBackground(invocation));
  channels.second = {};
  listener.reset();

  CAIRN_ASSIGN(const bool isPlaced,
               placeImage(space, settings, invocation, channels.first, scratch.path()));
  if (!isPlaced)
    return Error::success();
  const std::string image = scratch.path() + "/" + invocation.plan.links.back().name;
  invocation.arguments.insert(invocation.arguments.begin(), image);
  ::signal(SIGCHLD, onChild);
  return replaceProcess(image, invocation.arguments);
}

} // namespace cairn::jit
