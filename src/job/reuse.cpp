#include "job/reuse.h"

#include "job/wording.h"

namespace cairn {
namespace {

constexpr auto wordings = makeWordings<CheckpointUse>({
    {"outside_compiler", "only the embedded clang keeps checkpoints"},
    {"resumed", "resumed from a checkpoint"},
    {"no_server", "no server was running the job"},
    {"none_yet", "the server had no checkpoint for this command"},
    {"evicted", "the checkpoint was evicted to stay within CAIRN_MEMORY"},
    {"edited_before", "text before the checkpoint was edited"},
    {"input_changed", "an input from before the checkpoint changed"},
    {"unsupported", "this compile cannot have a checkpoint"},
});

} // namespace

StringRef nameOf(CheckpointUse use) { return wordings[use].name; }
StringRef describe(CheckpointUse use) { return wordings[use].description; }

} // namespace cairn
