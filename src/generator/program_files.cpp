#include "generator/program_files.h"

#include "support/process.h"
#include "trace/programs.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

namespace cairn {
namespace {

/// Linux follows no more scripts in a row.
constexpr int maxInterpreters = 5;

Error unknown(const Twine& detail) { return bypassError(BypassReason::UntrackedInput, detail); }

class Finder {
public:
  std::vector<ProgramFile> files;

  explicit Finder(FactRecorder& recorder) : recorder_(recorder) {}

  Error addProgram(const std::string& path, int depth = 0) {
    CAIRN_TRY(addFile(path));
    const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
    if (!file || depth > maxInterpreters)
      return unknown("cannot follow " + path);
    StringRef bytes = (*file)->getBuffer();
    if (bytes.consume_front("#!"))
      return addInterpreter(bytes.split('\n').first, depth + 1);
    if (bytes.starts_with("\177ELF\1"))
      return unknown("cannot list the libraries of " + path + ", a 32-bit program");
    const std::optional<StringRef> loader = loaderOf(bytes);
    return loader ? addLibraries(loader->rtrim('\0').str(), path) : Error::success();
  }

private:
  Error addFile(StringRef path) {
    const auto status = statPath(path);
    if (!status || !status->isRegular())
      return unknown("cannot find " + path);
    files.push_back({path.str(), *status});
    return Error::success();
  }

  Error addInterpreter(StringRef line, int depth) {
    llvm::SmallVector<StringRef, 4> words;
    llvm::SplitString(line, words, " \t");
    if (words.empty())
      return unknown("a script names no interpreter");
    CAIRN_TRY(addProgram(words.front().str(), depth));
    const auto* name = llvm::find_if(llvm::drop_begin(words), [](StringRef word) {
      return !word.starts_with("-") && !word.contains('=');
    });
    if (llvm::sys::path::filename(words.front()) != "env" || name == words.end())
      return Error::success();
    recorder_.observed(FactKind::Program, *name);
    const auto path = findProgram(*name);
    return path ? addProgram(*path, depth) : unknown("cannot find " + *name);
  }

  /// Reads lines such as "trying file=/lib/libc.so.6" for where the loader searched.
  Error addLibraries(const std::string& loader, const std::string& program) {
    // The kernel resolves the links in a program's path before $ORIGIN is taken from it.
    recorder_.observed(FactKind::RealPath, program);
    CAIRN_ASSIGN(const CapturedRun run,
                 runCaptured({.program = loader,
                              .arguments = {loader, "--list", realPath(program).value_or(program)},
                              .variables = {"LD_DEBUG=libs", "LD_DEBUG_OUTPUT"}}));
    if (!run.status.succeeded())
      return unknown("cannot list the libraries of " + program);
    for (const StringRef path : librariesIn(run.out))
      CAIRN_TRY(addFile(path));
    for (const StringRef line : llvm::split(run.err, '\n')) {
      if (const StringRef path = line.split("trying file=").second; !path.empty())
        recorder_.lookUp(path);
      if (const StringRef path = line.split("search cache=").second; statPath(path))
        CAIRN_TRY(addFile(path));
    }
    return Error::success();
  }

  FactRecorder& recorder_;
};

} // namespace

Expected<std::vector<ProgramFile>> findProgramFiles(const std::string& program,
                                                    FactRecorder& recorder) {
  Finder finder(recorder);
  CAIRN_TRY(finder.addProgram(program));
  return std::move(finder.files);
}

} // namespace cairn
