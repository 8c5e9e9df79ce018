#include "job/fragments.h"

#include "job/wording.h"

namespace cairn {
namespace {

constexpr auto uses = makeWordings<FragmentUse>({
    {"not_asked", "CAIRN_MODE is exact"},
    {"assembled", "assembled from fragments"},
    {"outside_compiler", "only the embedded clang compiles single functions"},
    {"unoptimized", "without optimisation the back end is too quick to be worth cutting"},
    {"not_an_object", "the output is not machine code in an object, as with LTO or -S"},
    {"other_target", "the target is not x86-64 Linux"},
    {"instrumentation", "instrumentation works on the whole module"},
    {"profile", "a profile steers the whole module"},
    {"backend_flag", "a flag makes the back end look at, or report on, the whole module"},
    {"debug_format", "fragments cannot be assembled into this form of debug info"},
    {"assembly", "assembly code may act beyond its function"},
    {"construct", "the module has something that cannot be cut"},
    {"diagnostic", "the back end has an error or a remark to give"},
});

constexpr auto causes = makeWordings<RecompileCause>({
    {"new", "it is new"},
    {"edited", "its own code changed"},
    {"callee", "a function that may be inlined into it changed"},
    {"constant", "a constant that it reads changed"},
    {"declaration", "the declaration or the size of something that it uses changed"},
    {"absent", "it is unchanged, but its fragment was evicted or not needed before"},
});

} // namespace

StringRef nameOf(FragmentUse use) { return uses[use].name; }
StringRef describe(FragmentUse use) { return uses[use].description; }
StringRef describe(RecompileCause cause) { return causes[cause].description; }

} // namespace cairn
