// Tuning is a chain of steps. Each shows its progress, and keeps its result in the store.
#pragma once

#include "job/outputs.h"
#include "job/settings.h"
#include "recipe/memo.h"
#include "support/serial.h"

namespace cairn::tune {

class Steps {
public:
  Steps(Workspace& space, const Settings& settings) : space_(space), settings_(settings) {}

  /// The stored result under `key`, if it `holds`, or else that of `make`.
  template <class T>
  Expected<T> run(const Twine& title, const ActionKey& key, function_ref<Expected<T>()> make,
                  function_ref<bool(const T&)> holds = {}) {
    if (std::optional<T> known = recall<T>(key); known && (!holds || holds(*known))) {
      printMessage(title + " (reused)");
      return std::move(*known);
    }
    printMessage(title);
    CAIRN_ASSIGN(T result, make());
    keep(key, result);
    return result;
  }

  template <class T> std::optional<T> recall(const ActionKey& key) {
    const std::optional<std::string> bytes =
        settings_.recache ? std::nullopt : findMemo(space_.store, key);
    return bytes ? orNothing(decode<T>(*bytes)) : std::nullopt;
  }
  template <class T> void keep(const ActionKey& key, const T& result) {
    keepMemo(space_, key, encode(result));
  }

private:
  Workspace& space_;
  const Settings& settings_;
};

} // namespace cairn::tune
