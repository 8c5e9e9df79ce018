#include "server/compiler_files.h"

#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

#include <set>

#include <link.h>

namespace cairn {
namespace {

std::set<FileIdentity> loadedLibraries() {
  std::set<FileIdentity> loaded;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, size_t, void* into) {
        if (const auto status = statPath(library->dlpi_name))
          static_cast<std::set<FileIdentity>*>(into)->insert(status->identity);
        return 0;
      },
      &loaded);
  return loaded;
}

} // namespace

Expected<std::vector<ProgramFile>> findCompilerFiles(const std::string& clang) {
  const std::set<FileIdentity> loaded = loadedLibraries();
  std::vector<ProgramFile> files{{clang, statPath(clang).value_or(FileStat())}};
  CAIRN_ASSIGN(const CapturedRun listing,
               runCaptured({clang, {clang}, {"LD_TRACE_LOADED_OBJECTS=1"}}));
  const std::vector<StringRef> libraries = librariesIn(listing.out);
  for (const StringRef path : libraries) {
    const auto status = statPath(path);
    if (!status || !loaded.contains(status->identity))
      return makeError(Twine(clang) + " loads " + path + ", and cairn's worker does not");
    files.push_back({path.str(), *status});
  }
  const auto isClangLibrary = [](StringRef path) {
    return llvm::sys::path::filename(path).starts_with("libclang-cpp");
  };
  if (llvm::none_of(libraries, isClangLibrary))
    return makeError(clang + " does not load libclang-cpp");
  return files;
}

bool areUnchanged(ArrayRef<ProgramFile> files) {
  return llvm::all_of(files,
                      [](const ProgramFile& file) { return statPath(file.path) == file.status; });
}

} // namespace cairn
