#include "job/compiler.h"

#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <climits>

#include <unistd.h>

namespace cairn {
namespace {

bool namesACache(StringRef path) {
  const StringRef name = llvm::sys::path::filename(path);
  return name == "cairn" || name == "ccache" || name == "sccache";
}

bool linksToACache(StringRef path) {
  std::array<char, PATH_MAX> target;
  const ssize_t length = ::readlink(path.str().c_str(), target.data(), target.size());
  return length > 0 && namesACache({target.data(), static_cast<size_t>(length)}) &&
         !namesACache(path);
}

/// By the last word that is no version number: "x86_64-linux-gnu-g++-12" is a GCC.
std::optional<CompilerFamily> familyByName(StringRef path) {
  llvm::SmallVector<StringRef, 8> words;
  llvm::sys::path::filename(path).split(words, '-');
  for (StringRef word : llvm::reverse(words)) {
    word = word.rtrim("0123456789.");
    if (word == "clang" || word == "clang++")
      return CompilerFamily::Clang;
    if (word == "gcc" || word == "g++" || word == "cc" || word == "c++")
      return CompilerFamily::Gcc;
    if (!word.empty() && word != "posix" && word != "win")
      break;
  }
  return std::nullopt;
}

bool isElf(const std::string& path) { return orNothing(readStart(path, 4)) == "\177ELF"; }

} // namespace

std::optional<FoundCompiler> findCompiler(StringRef name) {
  const auto self = statPath("/proc/self/exe");
  bool isShadowed = false;
  const auto isReal = [&](StringRef path, const FileStat& status) {
    const bool standsIn = (self && status.identity == self->identity) || linksToACache(path);
    isShadowed |= standsIn;
    return !standsIn;
  };
  auto path = findProgram(name, isReal);
  if (!path && isShadowed)
    path = findProgram(llvm::sys::path::filename(name), isReal);
  if (!path)
    return std::nullopt;
  return FoundCompiler{std::move(*path), isShadowed};
}

Expected<CompilerFamily> identifyCompiler(const std::string& program) {
  const auto family = familyByName(realPath(program).value_or(program));
  // clang-cl and clang-cpp are links to clang, and read their arguments in other ways.
  if (!family || !familyByName(program) || !isElf(program))
    return bypassError(BypassReason::UnknownCompiler, program);
  return *family;
}

void recordProgramFiles(const Command& command, ArrayRef<ProgramFile> files, FileDigests& digests,
                        FactRecorder& recorder) {
  llvm::SmallVector<StringRef, 4> libraryFolders;
  if (const auto path = variableOf(command, "LD_LIBRARY_PATH"); path && !path->empty())
    path->split(libraryFolders, ':');

  for (const ProgramFile& file : files) {
    const auto digest = orNothing(digests.of(file.path, file.status));
    if (!digest || digest->status != file.status)
      return recorder.spoil(BypassReason::InputChanged, file.path);
    recorder.read(file.path, digest->status, digest->content);
    for (const StringRef folder : libraryFolders)
      recorder.lookUp(
          ((folder.empty() ? "." : folder) + "/" + llvm::sys::path::filename(file.path)).str());
  }
  // A compiler finds its headers and helpers from where it really is.
  recorder.observed(FactKind::RealPath, command.program);
}

} // namespace cairn
