// `cairn exec`.
#pragma once

#include "generator/generator_job.h"

namespace cairn {

/// `words` are all of cairn's own, and `generator` lacks only its program. Gives the exit status.
int execGenerator(Generator generator, std::vector<std::string> words);

} // namespace cairn
