// Completes the skeleton of an object's debug info with its functions' code.
//
// The result is one compile unit, laid out as clang's is: a function that is inlined anywhere has
// an abstract DIE that its instances refer to, and any other has a single DIE.
#pragma once

#include "fragments/debug_survey.h"
#include "fragments/object_merger.h"

namespace cairn::fragments {

/// `merger` holds the data module and the code of all that `survey` describes.
Error assembleDebugInfo(ObjectMerger& merger, const DebugSurvey& survey, unsigned version);

} // namespace cairn::fragments
