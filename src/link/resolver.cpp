#include "link/resolver.h"

#include "job/report.h"
#include "link/redeem.h"
#include "ticket/magic.h"
#include "trace/attended_run.h"
#include "trace/programs.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include <csignal>

#include <sys/socket.h>

namespace cairn {
namespace {

struct Empty {
  static auto fields(auto&) { return std::tie(); }
};

std::string pathOf(int fd) { return "/proc/self/fd/" + std::to_string(fd); }

Tool toolBehind(const Channel& asker) {
  ucred peer{};
  socklen_t size = sizeof peer;
  ::getsockopt(asker.fd(), SOL_SOCKET, SO_PEERCRED, &peer, &size);
  return toolOf(realPath("/proc/" + Twine(peer.pid) + "/exe").value_or(""));
}

Extraction extractionOf(Tool linker) {
  if (linker == Tool::Lld)
    return Extraction::DepthFirst;
  return linker == Tool::Mold ? Extraction::ByPosition : Extraction::InPasses;
}

} // namespace

Expected<std::unique_ptr<Resolver>> Resolver::start(Store& store, GroupCopies copies,
                                                    Preload& preload) {
  auto resolver = std::make_unique<Resolver>(store, copies);
  CAIRN_ASSIGN(std::tie(resolver->ours_, resolver->theirs_), Channel::makePair());
  preload.descriptors.push_back({swapVariable, resolver->theirs_.fd()});
  resolver->thread_ = std::thread(&Resolver::serve, resolver.get());
  return resolver;
}

Resolution Resolver::finish() {
  if (thread_.joinable()) {
    ::shutdown(ours_.fd(), SHUT_RDWR);
    thread_.join();
  }
  standIns_.clear();
  resolution_.hasHollowGroups = groups_.hasHollowed();
  return resolution_;
}

void Resolver::serve() {
  // The main thread passes these on to the driver.
  const sigset_t ending = endingSignalSet();
  ::pthread_sigmask(SIG_BLOCK, &ending, nullptr);
  for (Fd socket; orNothing(ours_.receive<Empty>(&socket));)
    answer(Channel(std::move(socket)));
}

void Resolver::answer(const Channel& asker) {
  Fd file;
  const auto status = orNothing(asker.receive<Empty>(&file)) ? statFd(file.get()) : std::nullopt;
  // Other tools must see tickets as they are: `ar` takes a member's size from its name.
  const Tool tool = toolBehind(asker);
  if (!status || !(isLinker(tool) || tool == Tool::LinkHelper))
    return;
  extraction_ = extractionOf(tool);
  const auto handOver = [&]() -> Error {
    CAIRN_ASSIGN(const StandIn* known, standInFor(file.get(), *status));
    CAIRN_ASSIGN(const Fd standIn, known->open());
    return standIn ? asker.send(Empty(), standIn.get()) : Error::success();
  };
  llvm::handleAllErrors(handOver(), [&](const llvm::ErrorInfoBase& error) {
    resolution_.failures += "cairn: " + realPath(pathOf(file.get())).value_or("an input") + ": " +
                            error.message() + "\n";
  });
}

Expected<Fd> Resolver::StandIn::open() const {
  if (object.empty())
    return archive ? openFile(pathOf(archive.get()), O_RDONLY) : Fd();
  CAIRN_ASSIGN(const Fd file, memoryFile("cairn-object", object));
  return openFile(pathOf(file.get()), O_RDONLY);
}

Expected<const Resolver::StandIn*> Resolver::standInFor(int file, const FileStat& status) {
  const auto [place, isNew] = standIns_.try_emplace(status.identity);
  if (isNew) {
    CAIRN_ASSIGN(place->second, makeStandIn(file, status));
  }
  return &place->second;
}

Expected<Resolver::StandIn> Resolver::makeThinStandIn(int file, StringRef bytes) {
  const std::string path = realPath(pathOf(file)).value_or("");
  const auto movesOf = [&](StringRef name) -> Expected<const MemberMoves*> {
    const auto nested = orNothing(
        openFile(pathFrom(llvm::sys::path::parent_path(path), name), O_RDONLY | O_NONBLOCK));
    const auto status = nested ? statFd(nested->get()) : std::nullopt;
    if (!status || !status->isRegular())
      return nullptr;
    CAIRN_ASSIGN(const StandIn* standIn, standInFor(nested->get(), *status));
    return standIn->moves.empty() ? nullptr : &standIn->moves;
  };
  CAIRN_ASSIGN(const std::string moved, moveOrigins(bytes, movesOf));
  StandIn standIn;
  if (moved != bytes) {
    CAIRN_ASSIGN(standIn.archive, memoryFile("cairn-archive", moved));
  }
  return standIn;
}

Expected<Resolver::StandIn> Resolver::makeStandIn(int file, const FileStat& status) {
  CAIRN_ASSIGN(const auto buffer, llvm::errorOrToExpected(llvm::MemoryBuffer::getOpenFile(
                                      file, "", status.size, /*RequiresNullTerminator=*/false)));
  const StringRef bytes = buffer->getBuffer();
  // Its members are files, which may be opened long before the place where the command names them.
  if (bytes.starts_with(thinArchiveMagic)) {
    copies_ = GroupCopies::All;
    return makeThinStandIn(file, bytes);
  }
  if (!holdsTickets(bytes))
    return StandIn();

  StandIn standIn;
  if (isArchive(bytes)) {
    CAIRN_ASSIGN(standIn.archive, memoryFile("cairn-archive"));
  }
  const auto redeemOne = [&](StringRef ticket) { return redeem(store_, ticket); };
  const auto write = [&](StringRef piece) -> Error {
    resolution_.bytes += piece.size();
    if (standIn.archive)
      return writeAll(standIn.archive.get(), piece);
    standIn.object += piece;
    return Error::success();
  };
  const auto shareGroups = [&](llvm::MutableArrayRef<std::string> objects) {
    return standIn.archive ? groups_.passArchive(objects, extraction_)
                           : groups_.passObject(objects.front());
  };
  CAIRN_ASSIGN(standIn.moves,
               writeRedeemed(bytes, redeemOne, write,
                             copies_ == GroupCopies::One ? Reviser(shareGroups) : nullptr));
  return standIn;
}

} // namespace cairn
