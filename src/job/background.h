// After an edit, somebody is waiting, and storing the result would add a tenth to their wait. So
// the launcher leaves that to a child and ends. The child holds a claim on the job's key, and
// whoever might notice that the result is not there yet waits for that claim.
#pragma once

#include "job/settings.h"
#include "store/store.h"

namespace cairn {

/// Fewer bytes than this, if they are not split into columns, are stored in about the time that a
/// fork takes.
constexpr uint64_t worthBackground = 1'000'000;

/// Runs `work` in a child that outlives this process and holds none of its streams. The caller must
/// not use the store afterwards. False if there can be no such child.
bool runInBackground(const std::string& storeFolder, const ActionKey& key,
                     function_ref<void()> work);

/// Keeps the store within its limit. Collecting a large one takes seconds, and is left to a child
/// that nobody waits for.
void trimStore(Store& store, const Settings& settings);

} // namespace cairn
