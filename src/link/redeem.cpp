#include "link/redeem.h"

#include "job/driver_options.h"
#include "job/tickets.h"
#include "support/process.h"
#include "ticket/archive.h"
#include "ticket/ticket.h"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/Support/FileSystem.h>

#include <unistd.h>

namespace cairn {
namespace {

/// A command is run only for a ticket that this user's build left, not for one that came along in
/// somebody's archive.
bool isOwn(const Ticket& ticket, StringRef file) {
  struct stat status;
  return ::stat(ticket.path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
         status.st_uid == ::geteuid() && orNothing(readFile(ticket.path)) == file;
}

/// The compile through cairn. Any dependency file goes beside `object`: the build's own would get
/// that as its target, and the real object would no longer depend on its headers.
Expected<ProcessSpec> compileInto(const Command& command, const std::string& object) {
  using namespace clang::options;
  CAIRN_ASSIGN(const llvm::opt::InputArgList options, parseDriverOptions(command.arguments));
  Command moved = command;
  moved.arguments.resize(1);
  for (const auto& [option, words] :
       withSpellings(options, ArrayRef(command.arguments).drop_front()))
    if (forwardsDepfile(option))
      moved.arguments.emplace_back("-MD"); // Such flags as -MT need it.
    else if (!isAny(option, {OPT_o, OPT_MF}))
      llvm::append_range(moved.arguments, words);
  llvm::append_values(moved.arguments, "-o", object);
  return throughCairn(realPath("/proc/self/exe").value_or("cairn"), moved);
}

std::optional<std::string> compileAgain(const Command& command) {
  llvm::SmallString<128> folder;
  if (llvm::sys::fs::createUniqueDirectory("cairn", folder))
    return std::nullopt;
  const llvm::scope_exit remove([&] { std::ignore = llvm::sys::fs::remove_directories(folder); });
  const std::string object = realPath(folder).value_or(folder.str().str()) + "/object.o";
  if (const auto compile = orNothing(compileInto(command, object)))
    llvm::consumeError(runCaptured(*compile).takeError());
  return orNothing(readFile(object));
}

} // namespace

Expected<std::string> redeem(Store& store, StringRef file) {
  Expected<Ticket> ticket = Ticket::parse(file);
  if (!ticket)
    return makeError(llvm::toString(ticket.takeError()) + "; delete it and build again");
  if (auto object = orNothing(loadContent(store, ticket->object)))
    return std::move(*object);
  if (ticket->command && isOwn(*ticket, file))
    if (auto object = compileAgain(*ticket->command); object && objectId(*object) == ticket->object)
      return std::move(*object);
  return makeError("the ticket's object is not in the store, and cannot be compiled again as it "
                   "was; delete " +
                   ticket->path + " and build again");
}

bool holdsTickets(StringRef file) {
  if (!isArchive(file))
    return isTicket(file);
  const auto members = orNothing(readArchive(file));
  return members &&
         llvm::any_of(*members, [](const ArchiveMember& member) { return isTicket(member.bytes); });
}

Expected<MemberMoves> writeRedeemed(StringRef file,
                                    function_ref<Expected<std::string>(StringRef)> redeemOne,
                                    function_ref<Error(StringRef)> sink, Reviser revise) {
  if (isTicket(file)) {
    CAIRN_ASSIGN(std::string object, redeemOne(file));
    if (revise)
      CAIRN_TRY(revise(object));
    CAIRN_TRY(sink(object));
    return MemberMoves();
  }
  CAIRN_ASSIGN(std::vector<ArchiveMember> members, readArchive(file));
  std::vector<ArchiveMember*> tickets;
  std::vector<std::string> objects;
  Error failures = Error::success();
  for (ArchiveMember& member : members) {
    if (!isTicket(member.bytes))
      continue;
    tickets.push_back(&member);
    if (Error error = redeemOne(member.bytes).moveInto(objects.emplace_back()))
      failures = llvm::joinErrors(std::move(failures),
                                  makeError(member.name + ": " + llvm::toString(std::move(error))));
  }
  CAIRN_TRY(std::move(failures));
  if (revise)
    CAIRN_TRY(revise(objects));
  for (const auto [member, object] : llvm::zip_equal(tickets, objects))
    member->bytes = object;
  CAIRN_TRY(writeArchive(members, sink));
  return placeMembers(members);
}

} // namespace cairn
