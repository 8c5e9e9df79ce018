// Links bodies into a running program, with ORC and JITLink, and frees them again.
#pragma once

#include "runtime/host.h"
#include "support/error.h"

#include <variant>

namespace cairn::jit {

class BoardLinker {
public:
  /// An address, an object that defines a variable, or nothing.
  using Definition = std::variant<std::monostate, uint64_t, std::string>;
  /// It is asked once for each name that it finds.
  using Resolver = function_ref<Expected<Definition>(StringRef)>;

  struct Body {
    uint64_t address = 0;
    uint64_t debugEntry = 0;
  };

  static Expected<std::unique_ptr<BoardLinker>> create(runtime::Board& board);
  virtual ~BoardLinker() = default;

  virtual Expected<Body> link(std::string object, Resolver resolve) = 0;
  /// No slot leads to this body any more. It is freed once no thread can be in it.
  virtual void retire(uint64_t body) = 0;
  /// The object of the body that has this code, with its address noted in it.
  virtual std::optional<std::string> objectAt(uint64_t address) const = 0;
};

} // namespace cairn::jit
