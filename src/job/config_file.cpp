#include "job/config_file.h"

#include "support/file.h"

#define TOML_EXCEPTIONS 0
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

namespace cairn {

Expected<ConfigValues> readConfigFile(const std::string& path) {
  CAIRN_ASSIGN(const std::string text, readFile(path));
  const toml::parse_result parsed = toml::parse(text);
  if (!parsed)
    return makeError(path + ":" + Twine(parsed.error().source().begin.line) + ": " +
                     StringRef(parsed.error().description()));

  ConfigValues values;
  for (const auto& [key, node] : parsed.table()) {
    std::string& value = values[StringRef(key.str()).lower()];
    if (node.is_string())
      value = node.value_or("");
    else if (node.is_integer() || node.is_boolean())
      value = std::to_string(node.value_or(int64_t{0}));
    else
      return makeError(StringRef(key.str()) + " in " + path +
                       " must be a string, a whole number or a boolean");
  }
  return values;
}

} // namespace cairn
