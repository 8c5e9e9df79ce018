// Tuning is a chain of steps. Each shows its progress, and keeps its result in the store.
#pragma once

#include "job/settings.h"
#include "job/workspace.h"
#include "support/serial.h"

namespace cairn::tune {

class Steps {
public:
  Steps(Workspace& space, const Settings& settings) : space_(space), settings_(settings) {}

  /// Says on stderr what happens next.
  static void announce(const Twine& text);

  /// The stored result under `key`, if it `holds`, or else that of `make`.
  template <class T>
  Expected<T> run(const Twine& title, const ActionKey& key, function_ref<Expected<T>()> make,
                  function_ref<bool(const T&)> holds = {}) {
    if (std::optional<T> known = recall<T>(key); known && (!holds || holds(*known))) {
      announce(title + " (reused)");
      return std::move(*known);
    }
    announce(title);
    CAIRN_ASSIGN(T result, make());
    keep(key, encode(result));
    return result;
  }

  template <class T> std::optional<T> recall(const ActionKey& key) {
    const std::optional<std::string> bytes = load(key);
    return bytes ? orNothing(decode<T>(*bytes)) : std::nullopt;
  }
  /// A store that is full or read-only costs only time.
  void keep(const ActionKey& key, std::string bytes);

private:
  std::optional<std::string> load(const ActionKey& key);

  Workspace& space_;
  const Settings& settings_;
};

} // namespace cairn::tune
