#include "job/settings.h"

#include "job/config_file.h"
#include "support/memory.h"
#include "support/process.h"
#include "support/units.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/FileSystem.h>

#include <variant>

#include <unistd.h>

namespace cairn {
namespace {

struct Definition {
  const char* variable;
  std::variant<std::string Settings::*, bool Settings::*, uint64_t Settings::*,
               std::optional<uint64_t> Settings::*, Mode Settings::*,
               std::vector<RemoteSpec> Settings::*, std::vector<std::string> Settings::*>
      field;

  std::string key() const { return StringRef(variable).split('_').second.lower(); }
};

constexpr auto definitions = std::to_array<Definition>({
    {"CAIRN_DIR", &Settings::folder},
    {"CAIRN_MAX_SIZE", &Settings::maxSize},
    {"CAIRN_MEMORY", &Settings::memory},
    {"CAIRN_MODE", &Settings::mode},
    {"CAIRN_TICKETS", &Settings::tickets},
    {"CAIRN_REMOTE", &Settings::remotes},
    {"CAIRN_PREFIX", &Settings::prefix},
    {"CAIRN_SERVER", &Settings::server},
    {"CAIRN_VERIFY", &Settings::verify},
    {"CAIRN_REMARKS", &Settings::remarks},
    {"CAIRN_RECACHE", &Settings::recache},
    {"CAIRN_LOG", &Settings::log},
    {"CAIRN_DISABLE", &Settings::disable},
});

StringRef variable(const char* name) { return environmentValue(name).value_or(""); }

Error parseInto(std::string& path, StringRef text) {
  llvm::SmallString<256> absolute = text;
  if (text.consume_front("~/"))
    absolute = (variable("HOME") + "/" + text).str();
  CAIRN_TRY(llvm::errorCodeToError(llvm::sys::fs::make_absolute(absolute)));
  path = absolute.str();
  return Error::success();
}

Error parseInto(bool& flag, StringRef text) {
  const auto value = llvm::StringSwitch<std::optional<bool>>(text.trim())
                         .CasesLower({"1", "true", "yes", "on"}, true)
                         .CasesLower({"0", "false", "no", "off"}, false)
                         .Default(std::nullopt);
  if (!value)
    return makeError("'" + text + "' is neither 0 nor 1");
  flag = *value;
  return Error::success();
}

std::string spell(Mode mode) { return nameOf(mode); }

Error parseInto(Mode& mode, StringRef text) {
  for (const Mode known : {Mode::Exact, Mode::Functions}) {
    if (text.trim().equals_insensitive(nameOf(known))) {
      mode = known;
      return Error::success();
    }
  }
  return makeError("'" + text + "' is neither exact nor functions");
}

Error parseInto(std::vector<RemoteSpec>& remotes, StringRef text) {
  return parseRemotes(text).moveInto(remotes);
}

std::string spell(const std::vector<RemoteSpec>& remotes) {
  return llvm::join(llvm::map_range(remotes, std::mem_fn(&RemoteSpec::publicText)), " ");
}

Error parseInto(std::vector<std::string>& words, StringRef text) {
  llvm::SmallVector<StringRef, 4> found;
  llvm::SplitString(text, found);
  words = std::vector<std::string>(found.begin(), found.end());
  return Error::success();
}

std::string spell(const std::vector<std::string>& words) { return llvm::join(words, " "); }

template <class Size> Error parseInto(Size& size, StringRef text) {
  CAIRN_ASSIGN(size, parseSize(text));
  return Error::success();
}

std::string spell(const std::string& path) { return path; }
std::string spell(bool flag) { return flag ? "1" : "0"; }
std::string spell(uint64_t size) { return formatSize(size); }
std::string spell(const std::optional<uint64_t>& size) { return formatSize(size.value_or(0)); }

/// cairn's folder under an XDG base folder. The specification ignores a relative one.
std::optional<std::string> xdgFolder(const char* name, StringRef underHome) {
  if (variable(name).starts_with("/"))
    return (variable(name) + "/cairn").str();
  if (variable("HOME").starts_with("/"))
    return (variable("HOME") + "/" + underHome + "/cairn").str();
  return std::nullopt;
}

bool isOnNetwork(StringRef path) {
  while (path.size() > 1 && !statPath(path))
    path = path.rsplit('/').first;
  return fileSystemOf(path) == FileSystemKind::Network;
}

Expected<std::string> defaultFolder() {
  if (auto folder = xdgFolder("XDG_CACHE_HOME", ".cache"); folder && !isOnNetwork(*folder))
    return std::move(*folder);
  // Anyone can make a name here, so it is used only if it is this user's alone.
  std::string local = "/var/tmp/cairn-" + std::to_string(::geteuid());
  ::mkdir(local.c_str(), 0700);
  struct stat status;
  if (::lstat(local.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
      status.st_uid != ::geteuid() || (status.st_mode & 077) != 0)
    return makeError(local + " is not a private folder of this user; set CAIRN_DIR");
  return local;
}

struct Loaded {
  Settings settings;
  std::string file;
  ConfigValues unusedValues;
  std::array<StringRef, definitions.size()> sources;

  Loaded() {
    if (const auto folder = xdgFolder("XDG_CONFIG_HOME", ".config"))
      file = *folder + "/config.toml";
    if (!file.empty() && statPath(file))
      note(readConfigFile(file).moveInto(unusedValues));
    for (auto [definition, source] : llvm::zip_equal(definitions, sources))
      source = apply(definition);
    if (settings.folder.empty())
      note(defaultFolder().moveInto(settings.folder));
  }

  /// Gives the source of the value.
  StringRef apply(const Definition& definition) {
    const auto inFile =
        unusedValues.empty() ? ConfigValues::node_type() : unusedValues.extract(definition.key());
    StringRef text = variable(definition.variable), source = definition.variable;
    if (text.empty() && inFile)
      text = inFile.mapped(), source = file;
    if (text.empty())
      return "default";
    // Each job runs in another directory.
    std::string anchored;
    if (source == file && std::holds_alternative<std::string Settings::*>(definition.field) &&
        !text.starts_with("/") && !text.starts_with("~/"))
      text = anchored = (StringRef(file).rsplit('/').first + "/" + text).str();
    if (Error error = std::visit([&](auto field) { return parseInto(settings.*field, text); },
                                 definition.field)) {
      const std::string place = source == file ? definition.key() + " in " + file : source.str();
      note(makeError(place + ": " + llvm::toString(std::move(error))));
      return "default";
    }
    return source;
  }

  void note(Error error) {
    if (std::string message = llvm::toString(std::move(error));
        !message.empty() && !settings.problem)
      settings.problem = std::move(message);
  }
};

} // namespace

uint64_t Settings::memoryBudget() const { return memory ? *memory : usableMemory() / 10; }

Settings loadSettings() { return Loaded().settings; }

SettingsListing listSettings() {
  Loaded loaded;
  loaded.settings.memory = loaded.settings.memoryBudget();
  SettingsListing listing{.file = loaded.file};
  for (const auto [definition, source] : llvm::zip_equal(definitions, loaded.sources)) {
    const auto value = [&](auto field) { return spell(loaded.settings.*field); };
    listing.rows.push_back({definition.key(), std::visit(value, definition.field), source.str()});
  }
  llvm::append_range(listing.unknownKeys, llvm::make_first_range(loaded.unusedValues));
  return listing;
}

} // namespace cairn
