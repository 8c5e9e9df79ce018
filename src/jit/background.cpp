#include "jit/background.h"

#include "jit/image_folder.h"
#include "job/claim.h"
#include "recipe/scratch.h"
#include "runtime/local_host.h"
#include "support/channel.h"

#include <poll.h>

namespace cairn::jit {
namespace {

/// Between a fork's `exec` of the image and its new board, there is no sign of it.
constexpr int lingerMilliseconds = 200;

bool awaitInput(int fd, int milliseconds) {
  pollfd event{.fd = fd, .events = POLLIN};
  return ::poll(&event, 1, milliseconds) > 0;
}

/// False if there is nothing to run.
Expected<bool> prepareImage(const Invocation& invocation, Workspace& space, Session& session,
                            const Channel& channel) {
  // While the launcher compiles, this core makes skeletons, unless an image may spare them.
  const bool hasImage = find<ImageRecord>(space.store, invocation.image).has_value();
  for (;;) {
    Fd bytes;
    CAIRN_ASSIGN(const Progress progress, channel.receive<Progress>(&bytes));
    if (const auto* compiled = std::get_if<Compiled>(&progress)) {
      Product product{compiled->content};
      if (bytes) {
        CAIRN_ASSIGN(product.bytes, readAll(bytes.get()));
      }
      session.take(compiled->source, std::move(product), !hasImage);
      continue;
    }
    const auto& outcome = std::get<AllCompiled>(progress);
    const std::string& folder = invocation.handover->scratch;
    if (outcome.isCurrent) {
      // The store may have lost it since.
      const std::string& name = outcome.stored->files.front().name;
      CAIRN_ASSIGN(std::string image, readFile(Twine(folder) + "/" + name));
      session.adopt(*outcome.stored, {name, std::move(image)});
      return true;
    }
    auto files = session.build(outcome.stored);
    Error error = files ? placeFiles(folder, *files) : files.takeError();
    const bool succeeded = !error;
    CAIRN_TRY(channel.send(Placed{succeeded, toString(std::move(error))}));
    return succeeded;
  }
}

} // namespace

Error serveInBackground(const Invocation& invocation, const Settings& settings, Workspace& space,
                        Session& session) {
  const Handover& handover = *invocation.handover;
  for (const int fd : {handover.scratchLock, handover.listener, handover.channel})
    ::fcntl(fd, F_SETFD, FD_CLOEXEC);
  const Scratch scratch(handover.scratch, Fd(handover.scratchLock));
  std::optional<Fd> claim = claimWorkAfter(settings.folder, invocation.image, handover.program);
  const Fd ending = watchEnd(handover.program);
  if (!orNothing(prepareImage(invocation, space, session, Channel(Fd(handover.channel))))
           .value_or(false)) {
    session.tidy();
    return Error::success();
  }

  const auto host = runtime::makeLocalHost(scratch.path(), handover.listener, session);
  while (ending && !awaitInput(ending.get(), tidyMilliseconds))
    session.tidy();
  // `cairn stats` waits for the rest too, but the next run does not.
  std::optional<Fd> lateClaim = claimWork(settings.folder, {Digest::of(scratch.path())});
  session.bake();
  claim.reset();
  if (session.finishPromotions())
    session.bake();
  lateClaim.reset();

  while (awaitInput(session.bell(), lingerMilliseconds) || session.hasBoards()) {
    session.takeFate();
    session.tidy();
  }
  session.bake();
  return Error::success();
}

} // namespace cairn::jit
