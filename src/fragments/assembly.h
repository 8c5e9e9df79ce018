// Makes an object of a module function by function, reusing the fragments that the store has:
//
//   name -> fingerprint -> share -> look up or compile each unit
//        -> merge -> add data and debug info
//
// The object depends on the module and the options alone: not on the store, nor on the cores.
#pragma once

#include "fragments/backend.h"
#include "fragments/loose_numbers.h"

namespace cairn::fragments {

struct AssemblyRequest {
  Toolchain toolchain;
  /// Of every option that the back end may read, and of none that names the file.
  Digest options;
  /// Of the command, to find what it last compiled.
  Digest command;
  LooseTest isLoose;
};

struct Assembly {
  /// Nothing if the module must be compiled whole. It is as it was then, and `report` says why.
  std::optional<std::string> object;
  FragmentReport report;
  FragmentYield yield;
  uint64_t savedMicroseconds = 0;
};

/// After an error the module is of no more use.
Expected<Assembly> assembleObject(llvm::Module& module, const AssemblyRequest& request,
                                  FragmentHost& host);

} // namespace cairn::fragments
