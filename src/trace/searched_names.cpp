#include "trace/searched_names.h"

#include "trace/programs.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <functional>

namespace cairn {
namespace {

/// These map names to others, or add folders that get no `stat`.
bool hidesNames(StringRef argument) {
  return argument == "-remap" || argument == "-Xassembler" ||
         argument.starts_with("-ivfsoverlay") ||
         (argument.starts_with("-Wa,") && argument.contains(",-I"));
}

/// A header map answers from memory, and a framework is looked for under another name.
bool hidesNames(const Event& event) {
  return event.path.contains(".framework") || event.path.ends_with(".hmap");
}

bool dropsOwnFolders(StringRef argument) {
  return (argument.contains("-nostdinc") && !argument.ends_with("-nostdinc++")) ||
         llvm::is_contained(
             {"--no-standard-includes", "-nostdlibinc", "-nobuiltininc", "-nostdsysteminc"},
             argument);
}

/// Whether no folder of the compiler's own may follow the command's. One that -isystem names moves
/// forward, and they cannot all have moved unless the one with stddef.h has.
bool mayLackOwnFolders(const Task& task) {
  return llvm::any_of(task.command.arguments, dropsOwnFolders) ||
         llvm::any_of(task.plan.searchFolders, [](const SearchFolder& folder) {
           return folder.chain == SearchChain::System && statPath(folder.path + "/stddef.h");
         });
}

/// Whether the command's folders alone show every search. There must be one for `#include <...>`
/// to try, and no search may start behind the last.
bool givenFoldersShowAll(ArrayRef<Event> events, const Task& task) {
  llvm::StringSet<> angled;
  for (const SearchFolder& folder : task.plan.searchFolders)
    if (folder.chain != SearchChain::Quoted)
      angled.insert(StringRef(folder.path).rtrim('/'));
  const auto findsFolder = [&](const Event& event) {
    return event.status.isFolder() && angled.contains(event.path.rtrim('/'));
  };
  const auto skipsFolders = [](StringRef text) { return text.contains("include_next"); };
  const auto readsSkip = [&](const Event& event) {
    if (!event.reads() || !event.status.isRegular() || isKernelPath(event.path))
      return false;
    const auto text = orNothing(readFile(event.path));
    return !text || skipsFolders(*text);
  };
  // -I- keeps the folders before it from `#include <...>`.
  return !angled.contains("-") && llvm::any_of(events, findsFolder) &&
         llvm::none_of(task.command.arguments, skipsFolders) && llvm::none_of(events, readsSkip);
}

/// The look-ups of one process.
class Search {
public:
  Search(const CompilePlan& plan, Tool tool, llvm::StringSet<>& names)
      : tool_(tool), names_(names) {
    for (const SearchFolder& folder : plan.searchFolders)
      addFolder(folder.path);
  }

  void addFolder(StringRef folder) { folders_.insert(folder.rtrim('/')); }

  /// False if the search path has a say in the look-up that no name expresses.
  bool add(const Event& event) {
    if (event.call == Call::Stat && event.status.isFolder())
      return true; // Clang checks the folder of a name first, and then tries the whole name.
    if (event.call == Call::RealPath && !event.failed())
      spelled_[event.other] = event.path;
    // GCC looks for a system header's precompiled form beside the header's real path.
    if (StringRef header = event.path; header.consume_back(".gch") && spelled_.contains(header))
      addBelowFolders((spelled_[header] + ".gch").str());
    if (addBelowFolders(event.path))
      return true;
    // Assemblers try the bare name as well.
    if (event.failed() && !event.path.starts_with("/")) {
      StringRef name = event.path;
      name.consume_front("./");
      names_.insert(name);
    }
    // GNU as spells a file in the working directory "./name" once there is any -I at all.
    return event.failed() || tool_ != Tool::Assembler || !event.reads();
  }

private:
  bool addBelowFolders(StringRef path) {
    bool isBelow = false;
    for (size_t slash = path.find('/'); slash != StringRef::npos; slash = path.find('/', slash + 1))
      if (const StringRef name = path.drop_front(slash).ltrim('/');
          !name.empty() && folders_.contains(path.take_front(slash))) {
        names_.insert(name);
        isBelow = true;
      }
    return isBelow;
  }

  Tool tool_;
  llvm::StringSet<>& names_;
  llvm::StringSet<> folders_;
  llvm::StringMap<StringRef> spelled_; ///< By real path.
};

bool addNames(ArrayRef<const Event*> lookUps, Tool tool, const CompilePlan& plan,
              llvm::StringSet<>& names) {
  const auto* source = llvm::find_if(
      lookUps, [&](const Event* event) { return event->reads() && event->path == plan.source; });
  const bool opensSource = source != lookUps.end();
  if (!opensSource && lookUps.front()->process == 0)
    return true; // A driver that only starts other programs.

  Search search(plan, tool, names);
  if (opensSource) {
    for (const Event* event : ArrayRef(lookUps.begin(), source)) {
      if (event->status.isFolder() && tool == Tool::Compiler)
        search.addFolder(event->path);
      else if (event->reads() &&
               llvm::is_contained(
                   llvm::map_range(plan.searchFolders, std::mem_fn(&SearchFolder::path)),
                   event->path))
        return false; // A header map.
    }
    lookUps = ArrayRef(source + 1, lookUps.end());
  }
  return llvm::all_of(lookUps, [&](const Event* event) { return search.add(*event); });
}

} // namespace

std::optional<std::vector<std::string>> searchedNames(ArrayRef<Event> events, const Task& task) {
  if (llvm::any_of(task.command.arguments, [](StringRef word) { return hidesNames(word); }))
    return std::nullopt;
  std::map<uint32_t, std::vector<const Event*>> lookUps;
  bool opensSource = false;
  for (const Event& event : events) {
    if (!event.looksUp())
      continue;
    if (hidesNames(event))
      return std::nullopt;
    opensSource |= event.reads() && event.path == task.plan.source;
    lookUps[event.process].push_back(&event);
  }
  if (!opensSource || (mayLackOwnFolders(task) && !givenFoldersShowAll(events, task)))
    return std::nullopt;

  llvm::StringSet<> names;
  for (const auto& [process, tool] : toolsOf(events))
    if (lookUps.contains(process) && !addNames(lookUps[process], tool, task.plan, names))
      return std::nullopt;
  std::vector<std::string> sorted(names.keys().begin(), names.keys().end());
  llvm::sort(sorted);
  return sorted;
}

} // namespace cairn
