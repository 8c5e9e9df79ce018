// The interface through which a job that missed gets compiled.
#pragma once

#include "job/compile_plan.h"
#include "job/execution.h"
#include "job/file_digests.h"

namespace cairn {

struct Task {
  const Command& command;
  const CompilePlan& plan;
  /// The arguments as the user gave them, response files unexpanded.
  ArrayRef<std::string> givenArguments;
  FileDigests& digests;
  /// What changed since this command last ran, if it looks like somebody's editing.
  ArrayRef<Edit> edits;
  /// Gives what the back end made of an equal input before. Null if nothing may be reused.
  function_ref<std::optional<BackendResult>(const BackendInput&, ArrayRef<ProgramFile>)>
      findBackendResult;
  /// For an executor to call once the compiler is at work, if this process has nothing else to do.
  function_ref<void(ArrayRef<ProgramFile>)> whileWaiting;
  /// For the modules that a compile builds on its way, and the origins of precompiled headers.
  Store* store = nullptr;
  FragmentHost* fragments = nullptr;
  StringRef root; ///< Of the checkout.
  /// Whether the source itself has changed since this command last ran, and little else. Unlike
  /// `edits`, it needs no stored copy of the source.
  bool isSourceEdited = false;
};

class Executor {
public:
  virtual ~Executor() = default;

  /// A compile that fails is an Execution like any other. Nothing means that this executor does
  /// not take the task, and the next may. After an error the real command is run instead, so
  /// nothing may have been printed.
  virtual Expected<std::optional<Execution>> run(const Task& task) = 0;
};

} // namespace cairn
