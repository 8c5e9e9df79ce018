// `cairn explain` and `cairn show`.
#pragma once

#include "job/settings.h"
#include "store/store.h"

namespace cairn {

/// With no `output`, explains the last miss.
Error explainOutput(const Settings& settings, StringRef output);

/// `operand` is a cairn:// id or key, or an output file.
Error show(const Settings& settings, StringRef operand);

/// The record of the job that wrote the file's bytes, or else of the last job that wrote its path.
Expected<ObjectId> findJobOf(const Settings& settings, Store& store, StringRef output);

} // namespace cairn
