#include "job/checkout.h"

#include "job/report.h"
#include "job/wording.h"
#include "rebase/move.h"
#include "support/file.h"

#include <llvm/Support/Path.h>

namespace cairn {
namespace {

constexpr auto wordings = makeWordings<Tie>({
    {"code", "its path may have reached code or data, as through __FILE__"},
    {"debug_info", "its path is in debug info that cannot be rewritten exactly"},
    {"flag", "a flag lets its path show in ways that cannot be rewritten"},
    {"text", "an input spells out its path"},
    {"messages", "its path is in messages that cannot be rewritten exactly"},
    {"output", "its path is in an output that cannot be rewritten"},
    {"neighbour", "an input outside the checkout stands in another relation to each of the two"},
});

/// The nearest of `folder` and those above it that holds `name`.
std::optional<StringRef> findAbove(StringRef folder, StringRef name) {
  for (; folder.size() > 1; folder = llvm::sys::path::parent_path(folder))
    if (statPath(folder + "/" + name))
      return folder;
  return std::nullopt;
}

/// The widest folder around `root` that the command maps away, or else `root`.
StringRef widenByMaps(StringRef root, ArrayRef<std::string> arguments) {
  for (StringRef word : arguments)
    if (word.consume_front("-ffile-prefix-map=") || word.consume_front("-fdebug-prefix-map="))
      if (const StringRef mapped = word.split('=').first;
          mapped.size() > 1 && !mapped.ends_with("/") && rebase::isUnder(root, mapped))
        root = mapped;
  return root;
}

} // namespace

StringRef nameOf(Tie tie) { return wordings[tie].name; }
StringRef describe(Tie tie) { return wordings[tie].description; }

std::string findRoot(const Command& command, StringRef source) {
  const StringRef directory = command.directory;
  if (const auto build = findAbove(directory, "CMakeCache.txt")) {
    const std::string cache = orNothing(readFile(*build + "/CMakeCache.txt")).value_or("");
    const StringRef home = StringRef(cache).split("\nCMAKE_HOME_DIRECTORY:INTERNAL=").second;
    return rebase::commonFolder(*build, home.take_front(home.find_first_of("\r\n"))).str();
  }
  const std::string path = canonicalOutput(directory, source);
  const StringRef folder = path.empty() ? directory : llvm::sys::path::parent_path(path);
  if (const auto repository = findAbove(folder, ".git"))
    return rebase::commonFolder(directory, *repository).str();
  const StringRef build = findAbove(directory, "config.status").value_or(directory);
  return widenByMaps(rebase::commonFolder(build, folder), command.arguments).str();
}

} // namespace cairn
