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

/// ld.so(8) lists each as "\tNAME => PATH (0xADDRESS)" or "\tPATH (0xADDRESS)".
Expected<std::vector<std::string>> librariesOf(const std::string& program) {
  CAIRN_ASSIGN(const CapturedRun listing,
               runCaptured({program, {program}, {"LD_TRACE_LOADED_OBJECTS=1"}}));
  std::vector<std::string> paths;
  for (const StringRef line : llvm::split(listing.out, '\n')) {
    const auto [name, path] = line.rsplit(" (0x").first.ltrim().split(" => ");
    if (!path.empty() || name.contains('/'))
      paths.emplace_back(path.empty() ? name : path);
  }
  return paths;
}

} // namespace

Expected<std::vector<ProgramFile>> findCompilerFiles(const std::string& clang) {
  const std::set<FileIdentity> loaded = loadedLibraries();
  std::vector<ProgramFile> files{{clang, statPath(clang).value_or(FileStat())}};
  CAIRN_ASSIGN(const std::vector<std::string> libraries, librariesOf(clang));
  for (const std::string& path : libraries) {
    const auto status = statPath(path);
    if (!status || !loaded.contains(status->identity))
      return makeError(Twine(clang) + " loads " + path + ", and cairn's worker does not");
    files.push_back({path, *status});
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
