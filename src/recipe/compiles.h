// Runs many compiles through the store at once, for their outputs' bytes. A hit is found in this
// process, at the cost of checking its facts. Each other compile is a job of the launcher.
#pragma once

#include "job/command.h"
#include "job/settings.h"
#include "job/workspace.h"

namespace cairn {

/// What a compile made.
struct Product {
  ObjectId content;
  std::optional<std::string> bytes; ///< Nothing if they were found in the store.

  static auto fields(auto& self) { return std::tie(self.content, self.bytes); }
};

class Compiles {
public:
  enum class Messages : uint8_t {
    All,
    OfMisses, ///< A hit's warnings have been seen.
  };

  Compiles(Workspace& space, const Settings& settings, std::string launcher)
      : space_(space), settings_(settings), launcher_(std::move(launcher)) {}

  /// The commands have no -o. `take` gets each product when it is ready, with its command's index.
  /// False if a compile failed, which has then said why on stderr. It changes the working directory
  /// while it looks for hits.
  Expected<bool> run(ArrayRef<Command> commands, Messages messages,
                     function_ref<Error(size_t, Product)> take);

  /// Those of the stored job that would be a hit now, if there is one.
  std::optional<FactList> factsOf(const Command& command);

private:
  struct Running;

  /// Its output has a name that is the same each time, so that it has a quick key and checkpoints.
  Command withOutput(Command command) const;
  std::optional<Product> findHit(const Command& command, Messages messages);
  Expected<Running> start(const Command& command, size_t index, Fd claim) const;

  Workspace& space_;
  const Settings& settings_;
  std::string launcher_;
};

Expected<std::string> bytesOf(Store& store, Product product);

} // namespace cairn
