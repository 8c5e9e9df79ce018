// The recipe of a program that is given as flags and sources.
#pragma once

#include "recipe/recipe.h"

namespace cairn::jit {

/// `driver` is clang with the user's words. They name either sources or one program.
Expected<Recipe> recipeOf(Workspace& space, const Command& driver);

} // namespace cairn::jit
