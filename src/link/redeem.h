// Getting the objects that tickets stand for.
#pragma once

#include "store/store.h"
#include "ticket/archive.h"

namespace cairn {

/// The object, from the store. If it is gone, its compile runs again, and the result counts only if
/// it is the very same object. Otherwise the error says which file to rebuild.
Expected<std::string> redeem(Store& store, StringRef ticket);

/// Whether this is a ticket, or an archive that holds one.
bool holdsTickets(StringRef file);

/// May change the objects of a file's tickets, in their order, before they are written.
using Reviser = function_ref<Error(llvm::MutableArrayRef<std::string> objects)>;

/// Writes what a file that holds tickets would be without them. `redeemOne` gives each object.
Expected<MemberMoves> writeRedeemed(StringRef file,
                                    function_ref<Expected<std::string>(StringRef ticket)> redeemOne,
                                    function_ref<Error(StringRef)> sink, Reviser revise = nullptr);

} // namespace cairn
