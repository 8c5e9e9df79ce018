#include "trace/precompiled.h"

#include "trace/inputs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Path.h>

#include <set>

namespace cairn {
namespace {

constexpr StringRef clangMagic = "CPCH", gccMagic = "gpch", elfMagic = "\177ELF";

/// Named modules and header units note sizes, but no times.
bool isNamedLikeAModule(StringRef path) { return path.ends_with(".pcm") || path.ends_with(".bmi"); }

bool isModuleMap(const Event& event) {
  return event.path.ends_with(".modulemap") || event.path.ends_with("/module.map");
}

/// With -gmodules, clang wraps it in an object file.
bool isClangAst(const OutputFile& output) {
  const StringRef bytes = output.bytes;
  return bytes.starts_with(clangMagic) ||
         (bytes.contains("clangast") && bytes.contains(clangMagic));
}

bool mayReadClangAst(const Event& event) {
  if (!event.reads() || !event.status.isRegular())
    return false;
  const StringRef extension = llvm::sys::path::extension(event.path);
  if (extension == ".pch" || extension == ".gch" || isNamedLikeAModule(event.path))
    return true;
  const std::string start = orNothing(readStart(event.path, clangMagic.size())).value_or("");
  return llvm::is_contained({clangMagic, elfMagic}, StringRef(start));
}

bool isGccModule(const OutputFile& output) {
  const StringRef bytes = output.bytes;
  return bytes.starts_with(elfMagic) && bytes.contains(".gnu.c++.README");
}

} // namespace

void refuseModuleCache(ArrayRef<Event> events, FactRecorder& recorder) {
  for (const Event& event : events)
    if (event.writes() &&
        (event.path.contains(".pcm.lock") || event.path.contains("/modules.idx") ||
         event.path.ends_with("/modules.timestamp")))
      return recorder.spoil(BypassReason::Modules, llvm::sys::path::parent_path(event.path));
}

void excuseBuildTime(std::vector<Event>& events, ArrayRef<OutputFile> outputs) {
  // module_state::write_readme asks once, unless SOURCE_DATE_EPOCH is set. A macro would ask again.
  const auto notesLocalTime = [](const OutputFile& output) {
    return isGccModule(output) && StringRef(output.bytes).contains(StringRef("\0localtime: ", 12));
  };
  const auto look = std::ranges::find(events, Call::LocalTime, &Event::call);
  if (look != events.end() && llvm::any_of(outputs, notesLocalTime))
    events.erase(look);
}

void recordSizesAndTimes(ArrayRef<Event> events, const Task& task, ArrayRef<OutputFile> outputs,
                         FactRecorder& recorder) {
  if (task.plan.family != CompilerFamily::Clang)
    return;
  std::set<FileIdentity> read, asts;
  bool hasTimes = task.plan.comparesTimes;
  for (const Event& event : events) {
    if (event.reads())
      read.insert(event.status.identity);
    if (mayReadClangAst(event)) {
      asts.insert(event.status.identity);
      hasTimes |= !isNamedLikeAModule(event.path);
    }
    hasTimes |= event.reads() && !event.failed() && isModuleMap(event);
  }
  size_t astCount = asts.size();
  for (const OutputFile& output : llvm::make_filter_range(outputs, isClangAst)) {
    ++astCount;
    hasTimes |= !isNamedLikeAModule(output.path);
  }
  if (astCount == 0 && !hasTimes)
    return;

  // The time of an AST file is noted only in another one, and that of a response file nowhere.
  std::set<FileIdentity> unnoted = responseFilesOf(task);
  if (astCount == 1)
    unnoted.merge(asts);
  for (const Event& event : events) {
    if (!event.looksUp() || !event.status.isRegular() || unnoted.contains(event.status.identity))
      continue;
    const FactKind kind = hasTimes ? FactKind::Stamp : FactKind::Size;
    if (hasTimes || !read.contains(event.status.identity))
      recorder.add({kind, event.path.str(), measure(kind, event.status)});
  }
}

bool showsSearchPath(ArrayRef<Event> events, ArrayRef<OutputFile> outputs) {
  return llvm::any_of(events, isModuleMap) || llvm::any_of(outputs, [](const OutputFile& output) {
           return isClangAst(output) || StringRef(output.bytes).starts_with(gccMagic) ||
                  isGccModule(output);
         });
}

} // namespace cairn
