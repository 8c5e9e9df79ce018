// CAIRN_TICKETS: leaving an object in the store, and a ticket in its place. ticket/ticket.h has the
// form of the file.
#pragma once

#include "job/schema.h"
#include "job/workspace.h"

namespace cairn {

/// What a ticket says.
struct Ticket {
  ObjectId object;
  std::string path; ///< Where the compile put it. Absolute.
  /// The compile, if running it again with other output names would disturb nothing.
  std::optional<Command> command;

  static Expected<Ticket> parse(StringRef file);
  static auto fields(auto& self) { return std::tie(self.object, self.path, self.command); }
};

/// Writes the main output of a stored compile: as a ticket if one can stand for it, else as it is.
/// The ticket's anchor goes into `space.pending`.
Error writeTicket(Workspace& space, const std::string& storeFolder, const Command& command,
                  const StoredResult& result);

/// Whether a ticket for this store has ever been written, so that a link may meet one.
bool hasIssuedTickets(const std::string& storeFolder);

} // namespace cairn
