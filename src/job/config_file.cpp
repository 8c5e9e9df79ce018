#include "job/config_file.h"

#include "support/file.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace cairn {

Expected<ConfigValues> readConfigFile(const std::string& path) {
  CAIRN_ASSIGN(const std::string text, readFile(path));
  const toml::parse_result parsed = toml::parse(text);
  // The parser quotes what it saw, and next to a URL that may be a password.
  if (!parsed)
    return makeError(path + ":" + Twine(parsed.error().source().begin.line) + ": " +
                     (StringRef(text).contains("://") ? "this is not valid TOML"
                                                      : StringRef(parsed.error().description())));

  ConfigValues values;
  for (const auto& [key, node] : parsed.table()) {
    std::string& value = values[StringRef(key.str()).lower()];
    if (node.is_string())
      value = node.value_or("");
    else if (node.is_integer() || node.is_boolean())
      value = std::to_string(node.value_or(int64_t{0}));
    else if (node.is_array() && node.is_homogeneous<std::string>())
      for (const toml::node& word : *node.as_array())
        value.append(value.empty() ? "" : " ").append(word.value_or(""));
    else
      return makeError(StringRef(key.str()) + " in " + path +
                       " must be a string, a list of strings, a whole number or a boolean");
  }
  return values;
}

} // namespace cairn
