// Lets one process do a piece of work while others wait for it. A claim is a lock on one byte of a
// file, chosen by the work's key and by the process that it follows, so it ends with its holder.
#pragma once

#include "store/object.h"
#include "support/file.h"

#include <chrono>

namespace cairn {

/// Holds the claim on `key` until it is closed. Nothing if somebody else is doing that work.
std::optional<Fd> claimWork(const std::string& storeFolder, const ActionKey& key);

/// A claim that nobody waits for until `process` has ended.
std::optional<Fd> claimWorkAfter(const std::string& storeFolder, const ActionKey& key,
                                 pid_t process);

/// Waits until the work for `key` has ended; with no key, all such work.
void awaitBackground(const std::string& storeFolder, std::optional<ActionKey> key = std::nullopt,
                     std::chrono::seconds patience = std::chrono::seconds(2));

} // namespace cairn
