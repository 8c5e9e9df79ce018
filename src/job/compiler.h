// Finding the compiler that a command names, and telling what it is.
#pragma once

#include "job/compile_plan.h"
#include "job/execution.h"
#include "job/file_digests.h"

namespace cairn {

struct FoundCompiler {
  std::string path;
  /// Whether PATH has a stand-in before it. GCC would then find that under its bare name.
  bool isShadowed = false;
};

/// Looks on PATH, passing over links that put cairn or another cache in a compiler's place.
std::optional<FoundCompiler> findCompiler(StringRef name);

/// Fails with a bypassError for a script, a wrapper or any other program.
Expected<CompilerFamily> identifyCompiler(const std::string& program);

/// Records the compiler's identity: the contents of every program and library that ran, and the
/// absence of any library that LD_LIBRARY_PATH would have put first.
void recordProgramFiles(const Command& command, ArrayRef<ProgramFile> files, FileDigests& digests,
                        FactRecorder& recorder);

} // namespace cairn
