#include "fragments/supply.h"

#include "fragments/sharing.h"
#include "fragments/spread.h"
#include "support/serial.h"

namespace cairn::fragments {

Error Supply::obtain(ArrayRef<Symbol*> functions) {
  std::vector<Symbol*> wanted, missing;
  std::vector<FragmentKey> keys;
  for (Symbol* function : functions) {
    if (const auto [entry, isNew] = held_.try_emplace(function); isNew) {
      entry->second.key = {Hasher("fragment").add(settings_).add(closureOf(*function)).finish()};
      wanted.push_back(function);
      keys.push_back(entry->second.key);
    }
  }
  if (wanted.empty())
    return Error::success();

  std::vector<uint64_t> efforts;
  for (const auto [function, bytes] : llvm::zip_equal(wanted, host_.findFragments(keys))) {
    if (auto fragment = bytes ? orNothing(decode<Fragment>(*bytes)) : std::nullopt) {
      held_[function].fragment = std::move(*fragment);
    } else {
      missing.push_back(function);
      efforts.push_back(function->effort);
    }
  }
  std::vector<std::string> results = runSpread(
      efforts, [&](size_t index) { return encode(compiler_.compile(*missing[index])); }, host_);
  for (auto [function, bytes] : llvm::zip_equal(missing, results)) {
    Held& held = held_[function];
    held.wasCompiled = true;
    CAIRN_ASSIGN(held.fragment, decode<Fragment>(bytes));
    yield_.fresh.push_back({held.key, std::move(bytes)});
  }
  return Error::success();
}

} // namespace cairn::fragments
