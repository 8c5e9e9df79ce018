// After an edit, somebody is waiting, and storing the result would add a tenth to their wait. So
// the launcher leaves that to a child and ends. The child holds a lock on one byte of a file,
// chosen by the job's key, and whoever might notice that the result is not there yet waits for that
// lock.
#pragma once

#include "store/object.h"
#include "support/file.h"

namespace cairn {

/// Runs `work` in a child that outlives this process and holds none of its streams. The caller must
/// not use the store afterwards. False if there can be no such child.
bool runInBackground(const std::string& storeFolder, const ActionKey& key,
                     function_ref<void()> work);

/// Holds the lock for `key` until it is closed. Nothing if somebody else is doing that work.
std::optional<Fd> claimWork(const std::string& storeFolder, const ActionKey& key);

/// Waits, for up to two seconds, until the work for `key` has ended; with no key, all such work.
void awaitBackground(const std::string& storeFolder, std::optional<ActionKey> key = std::nullopt);

} // namespace cairn
