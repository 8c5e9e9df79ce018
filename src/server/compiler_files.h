// Which files make up the clang that the worker stands in for.
#pragma once

#include "job/execution.h"

namespace cairn {

/// The clang executable and the libraries that it loads. Fails unless clang's and LLVM's are among
/// them and this process has loaded the very same files: only then are its bytes clang's.
Expected<std::vector<ProgramFile>> findCompilerFiles(const std::string& clang);

/// False once a package upgrade has replaced one.
bool areUnchanged(ArrayRef<ProgramFile> files);

} // namespace cairn
