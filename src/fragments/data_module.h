// The part of an object that is compiled afresh each time, since that is quick: its variables,
// its lists of constructors, and the *skeleton* of its debug info. The skeleton is what LLVM writes
// for a module without code: types, declarations, variables, and one DIE for each subprogram.
#pragma once

#include "fragments/backend.h"
#include "fragments/debug_survey.h"
#include "fragments/module_copier.h"

#include <llvm/ADT/DenseSet.h>

namespace cairn::fragments {

/// The tag of the skeleton's last DIE. It has a child for each of the survey's `wanted`, in order,
/// whose DW_AT_import is that node's DIE, or whose DW_AT_decl_file is that file's number.
constexpr uint16_t handlesTag = 0xffff;

/// This is the one step that changes `source`, whose debug info then names the copies of globals.
Expected<ElfObject> compileData(llvm::Module& source, const SymbolTable& symbols,
                                const llvm::DenseSet<const Symbol*>& live,
                                const DebugSurvey& survey, Backend& backend, LiteralTypes& types);

} // namespace cairn::fragments
