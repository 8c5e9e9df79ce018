// The keys of the action cache. schema.h shows what each leads to.
#pragma once

#include "job/compile_plan.h"
#include "job/reuse.h"
#include "store/object.h"

namespace cairn {

/// Of the command exactly as given. Making it reads no input and parses no flag.
ActionKey quickKey(const Command& command);

/// Of the source's contents and of the command without its search folders and output names. The
/// jobs under it are equal to this one if their includes resolve alike.
ActionKey contentKey(const Command& command, const CompilePlan& plan, const ObjectId& source);

/// Of a command without its checkout's root, and of its main inputs. See sharing.h.
ActionKey portableKey(const Command& portable, ArrayRef<ObjectId> inputs);

ActionKey jobKey(const ActionKey& quick, const ObjectId& facts);

/// Finds the jobs that wrote these bytes.
ActionKey producerKey(const ObjectId& output);

/// Finds the link record of the program with these bytes at this place, or with no place the last
/// one anywhere.
ActionKey linkKey(const ObjectId& program, StringRef place);

/// Finds the members of the archive with these bytes at this place.
ActionKey archiveKey(const ObjectId& archive, StringRef place);

/// `compiler` holds the content ids of the compiler's files.
ActionKey backendKey(const BackendInput& input, ArrayRef<ObjectId> compiler);

} // namespace cairn
