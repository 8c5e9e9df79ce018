#include "job/transfer.h"

#include "rebase/debug_info.h"
#include "rebase/depfile.h"
#include "rebase/messages.h"
#include "support/process.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Support/Path.h>

#include <unistd.h>

namespace cairn {
namespace {

using rebase::isUnder;
using rebase::mentions;

/// The distribution's own files know of no checkout.
bool isSystemFile(StringRef path) {
  return llvm::any_of(std::array{"/usr", "/lib", "/lib64", "/bin", "/etc"},
                      [&](StringRef folder) { return isUnder(path, folder); }) &&
         !isUnder(path, "/usr/local") && !isUnder(path, "/usr/src");
}

/// The file's bytes, if they can make a compiler or a linker open another file. Those of objects
/// and archives cannot, and they are large.
Expected<std::string> readIfItNamesFiles(const std::string& path) {
  constexpr size_t typeOffset = offsetof(llvm::ELF::Elf64_Ehdr, e_type);
  CAIRN_ASSIGN(const std::string start, readStart(path, typeOffset + 1));
  const bool isLibrary = start.size() > typeOffset && start[typeOffset] == llvm::ELF::ET_DYN &&
                         StringRef(path).contains(".so");
  if ((start.starts_with("\177ELF") && !isLibrary) || start.starts_with("!<arch>\n"))
    return "";
  return readFile(path);
}

bool isAbove(StringRef folder, StringRef root) {
  folder = folder.rtrim('/');
  return folder != root && (folder.empty() || isUnder(root, folder));
}

/// The absolute paths in a flag or a variable, as in -I/a, -Wl,-L/a,-L/b and CPATH=/a:/b.
llvm::SmallVector<StringRef> pathsIn(StringRef text) {
  llvm::SmallVector<StringRef> paths;
  while (!text.empty()) {
    StringRef part = text.take_front(text.find_first_of(",:="));
    text = text.substr(part.size() + 1);
    if (part.starts_with("-"))
      part = part.drop_while([](char c) { return llvm::isAlpha(c) || c == '-'; });
    if (part.starts_with("/"))
      paths.push_back(part);
  }
  return paths;
}

/// How a linker may show a path: escaped as make wants it, or as the name of an embedded file.
bool showsInLink(StringRef bytes, StringRef root) {
  const StringRef plain = root.take_front(root.find_first_of(" #$"));
  std::string symbol = "_binary_" + root.str();
  std::ranges::replace_if(symbol, std::not_fn(llvm::isAlnum), '_');
  return mentions(bytes, root) || bytes.contains(symbol) ||
         (plain != root &&
          (bytes.contains((plain + "\\").str()) || bytes.contains((plain + "$$").str())));
}

} // namespace

std::vector<Fact> Transfer::facts() const {
  std::vector<Fact> facts = facts_;
  for (Fact& fact : facts) {
    const size_t theirLength = fact.subject.size();
    if (isUnder(fact.subject, move_.from))
      fact.subject = move_(fact.subject);
    const auto real =
        fact.kind == FactKind::RealPath && !move_.isNone() ? realPath(fact.subject) : std::nullopt;
    if (!real)
      continue;
    // It holds if it leads to the same place in each checkout. GCC spells a system header by its
    // real path if that is the shorter, so that must be the same too.
    const std::string theirReal = rebase::Move{move_.to, move_.from}(*real);
    const bool isHeaderAlike =
        (theirReal.size() < theirLength) == (real->size() < fact.subject.size());
    if (fact.value == Digest::of(theirReal) && (isLink() || isHeaderAlike))
      fact.value = Digest::of(*real);
  }
  return facts;
}

std::vector<std::string> Transfer::inputs() const {
  std::vector<std::string> paths;
  for (const Fact& fact : facts_)
    if (fact.kind == FactKind::Content)
      paths.push_back(fact.subject);
  return paths;
}

bool Transfer::hasAbsoluteInputs() const {
  return llvm::any_of(facts_, [&](const Fact& fact) {
    return fact.kind == FactKind::Content && isUnder(fact.subject, move_.from);
  });
}

bool Transfer::mapsWholeRoot(bool PrefixMap::* kind) const {
  return llvm::any_of(command_.prefixMaps,
                      [&](const PrefixMap& map) { return map.*kind && map.from == move_.to; });
}

std::optional<Knot> Transfer::findKnotInFlags() const {
  // Compilers escape these in more ways than are searched for.
  if (llvm::any_of(move_.from + move_.to,
                   [](char c) { return c == '"' || c == '\\' || (c >= 0 && c < ' '); }))
    return Knot{Tie::Flag, "a quote, a backslash or a control character in a root"};
  if (command_.tyingFlag)
    return Knot{Tie::Flag, *command_.tyingFlag};
  // What is not marked as the root is the same text in both commands.
  const Command& marked = command_.command;
  std::vector<StringRef> texts{marked.program};
  for (const StringRef word : llvm::concat<const std::string>(marked.arguments, marked.variables))
    if (!word.contains('\0'))
      texts.push_back(word);
  for (const PrefixMap& map : command_.prefixMaps)
    texts.emplace_back(map.to);
  for (const StringRef text : texts)
    for (const std::string& root : {move_.from, move_.to})
      if (mentions(text, root) ||
          llvm::any_of(pathsIn(text), [&](StringRef path) { return isUnder(path, root); }))
        return Knot{Tie::Flag, text.str()};
  // A name that is searched for there may lead into the other checkout, from this one too.
  for (const StringRef word : llvm::concat<const std::string>(marked.arguments, marked.variables))
    if (!word.contains("-prefix-map=") && !word.starts_with("-D") && !word.contains('\0') &&
        llvm::any_of(pathsIn(word), [&](StringRef path) { return isAbove(path, move_.from); }))
      return Knot{Tie::Flag, word.str() + ", which is above the checkout"};
  // A prefix map looks at characters, not at whole names.
  for (const PrefixMap& map : command_.prefixMaps)
    if (!isUnder(map.from, move_.to) &&
        (move_.from.starts_with(map.from) || move_.to.starts_with(map.from)))
      return Knot{Tie::Flag, "a prefix map of " + map.from + ", which is above the checkout"};
  // Clang splits each name in debug info where it parts from the compilation's folder.
  std::vector<std::string> folders = command_.compilationFolders;
  for (const PrefixMap& map : command_.prefixMaps)
    if (map.mapsDebugInfo)
      folders.push_back(map.to);
  if (!mapsWholeRoot(&PrefixMap::mapsDebugInfo))
    for (const std::string& folder : folders)
      if (folder.starts_with("/"))
        return Knot{Tie::Flag, "debug info that is moved to " + folder + " only in part"};
  return std::nullopt;
}

std::optional<Knot> Transfer::findKnotInInputs() const {
  for (const std::string& path : inputs()) {
    const bool isInside = isUnder(path, move_.from);
    if (!isInside &&
        (isUnder(path, move_.to) || (!command_.prefixMaps.empty() &&
                                     (path.starts_with(move_.from) || path.starts_with(move_.to)))))
      return Knot{Tie::Neighbour, path};
    if (path.starts_with("/") && isAbove(llvm::sys::path::parent_path(path), move_.from))
      return Knot{Tie::Neighbour, path};
    if (!isInside && isSystemFile(path))
      continue;
    // An #include of an absolute name would read the other checkout's file from here too. And a
    // linker script may place sections by the names of their files.
    const auto text = orNothing(readIfItNamesFiles(move_(path)));
    if (!text || mentions(*text, move_.from) ||
        (isLink() && (StringRef(*text).contains("-L" + move_.from) ||
                      StringRef(*text).contains("-T" + move_.from) ||
                      (hasAbsoluteInputs() && StringRef(*text).contains("SECTIONS")))))
      return Knot{Tie::Text, move_(path)};
  }
  return std::nullopt;
}

/// For a compiler that cannot be watched from within.
bool Transfer::mayExpandToRoot() const {
  // Older clangs do not map the path in the name of a closure's type.
  const bool mayNameClosures =
      plan_.family == CompilerFamily::Clang && !plan_.source.ends_with(".c");
  const bool isMapped = mapsWholeRoot(&PrefixMap::mapsMacros);
  if (!hasAbsoluteInputs() || (isMapped && !mayNameClosures))
    return false;
  const auto run = orNothing(runCaptured({command_.command.program, command_.preprocessing}));
  if (!run || !run->status.succeeded())
    return true;
  const StringRef text = run->out;
  return (mayNameClosures && text.contains("__PRETTY_FUNCTION__")) ||
         (!isMapped && (mentions(text, move_.to) || text.contains("__builtin_FILE") ||
                        text.contains("__builtin_source_location")));
}

std::optional<Knot> Transfer::findKnot() const {
  if (move_.isNone())
    return std::nullopt;
  if (auto knot = findKnotInFlags())
    return knot;
  if (reach_ == PathReach::Something)
    return Knot{Tie::Code};
  return findKnotInInputs();
}

std::optional<Knot> Transfer::rewriteObject(std::string& bytes) const {
  if (reach_ != PathReach::Nothing)
    return Knot{Tie::DebugInfo};
  for (const std::string& path : inputs())
    if (!isUnder(path, move_.from) &&
        rebase::commonFolder(move_.from, path) != rebase::commonFolder(move_.to, path))
      return Knot{Tie::Neighbour, path};
  auto rewritten = rebase::rebaseObject(bytes, move_);
  if (!rewritten)
    return Knot{Tie::DebugInfo};
  bytes = std::move(*rewritten);
  return std::nullopt;
}

std::optional<Knot> Transfer::rewrite(JobProduct& product) const {
  if (move_.isNone())
    return std::nullopt;
  const auto style = plan_.family == CompilerFamily::Clang ? rebase::DepfileStyle::Clang
                                                           : rebase::DepfileStyle::Gcc;
  const bool mayBeCompressed = !mapsWholeRoot(&PrefixMap::mapsDebugInfo) && command_.compresses;
  for (OutputFile& output : product.outputs) {
    output.path = move_(output.path);
    if (output.path == plan_.output && mayBeCompressed)
      return Knot{Tie::Flag, "-gz"};
    if (isLink()) {
      if (showsInLink(output.bytes, move_.from))
        return Knot{Tie::Output, output.path};
    } else if (output.path == plan_.output && output.bytes.starts_with("\177ELF")) {
      if (auto knot =
              mentions(output.bytes, move_.from) ? rewriteObject(output.bytes) : std::nullopt)
        return knot;
    } else if (auto text = rebaseDepfile(output.bytes, move_, style)) {
      output.bytes = std::move(*text);
    } else {
      return Knot{Tie::Output, output.path};
    }
  }
  for (std::string* text : {&product.out, &product.err}) {
    auto rewritten = rebaseMessages(*text, move_, inputs());
    // On a terminal clang wraps its messages.
    if (!rewritten || (*rewritten != *text && ::isatty(STDERR_FILENO) != 0) ||
        (text == &product.out && !text->empty()))
      return Knot{Tie::Messages};
    *text = std::move(*rewritten);
  }
  if (!isLink() && reach_ == PathReach::Unknown && mayExpandToRoot())
    return Knot{Tie::Code};
  return std::nullopt;
}

} // namespace cairn
