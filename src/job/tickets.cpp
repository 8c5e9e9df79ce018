#include "job/tickets.h"

#include "job/outputs.h"
#include "job/report.h"
#include "ticket/ticket.h"

namespace cairn {
namespace {

std::string markerIn(const std::string& storeFolder) { return storeFolder + "/cairn.tickets"; }

} // namespace

Expected<Ticket> Ticket::parse(StringRef file) {
  CAIRN_ASSIGN(const std::string payload, payloadOf(file));
  if (auto ticket = orNothing(decode<Ticket>(payload)))
    return std::move(*ticket);
  return makeError("it is a ticket from another version of cairn");
}

Error writeTicket(Workspace& space, const std::string& storeFolder, const Command& command,
                  const StoredResult& result) {
  const StoredOutput& output = result.outputs.front();
  CAIRN_ASSIGN(const std::string object, loadContent(space.store, output.content));
  const bool hasOnlyDepfile =
      llvm::all_of(llvm::drop_begin(result.outputs),
                   [](const StoredOutput& other) { return other.path.ends_with(".d"); });
  const Ticket ticket{output.content, pathFrom(command.directory, output.path),
                      hasOnlyDepfile ? std::optional(command) : std::nullopt};
  const std::optional<std::string> file = makeTicket(object, output.path, encode(ticket));
  if (!file || !orNothing(openFile(markerIn(storeFolder), O_RDONLY | O_CREAT)))
    return writeOutput(output.path, output.mode, object);
  CAIRN_TRY(writeOutput(output.path, output.mode, *file));
  anchorOutput(space,
               {.path = ticket.path, .objects = {output.content}, .content = objectId(*file)});
  return Error::success();
}

bool hasIssuedTickets(const std::string& storeFolder) {
  return statPath(markerIn(storeFolder)).has_value();
}

} // namespace cairn
