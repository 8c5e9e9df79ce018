// Serves one board: a process that started from an image, and its forks.
#pragma once

#include "jit/board_linker.h"
#include "jit/program.h"
#include "jit/repertoire.h"

namespace cairn::jit {

class Instance {
public:
  /// Gets a function that has become hot, and the version that has its code.
  using HotHandler = std::function<void(const std::shared_ptr<Version>&, StringRef)>;

  Instance(std::shared_ptr<runtime::Board> board, std::shared_ptr<Program> program,
           Workshop& workshop, Repertoire& repertoire, HotHandler onHot, bool reportsCrashes);

  Program& program() const { return *program_; }
  /// Lets the program start.
  void release();
  void serveMail();

  /// Makes the next call of each such function ask which body is right. That is most often the one
  /// that it has.
  void reconsider(function_ref<bool(SourceIndex)> isAffected);
  void reconsider(StringRef function);

private:
  /// A body that has been linked on the board.
  struct Loaded {
    SourceIndex source = 0;
    ActionKey unit;
    uint64_t address = 0;
  };
  struct Request;

  Error serve(Request& request, runtime::Mail mail, uint64_t value);
  /// Gives the body's DebugEntry if it is new.
  Expected<uint64_t> supplyBody(Request& request, uint64_t stub);
  Expected<BoardLinker::Definition> resolve(Request& request, StringRef name);
  Expected<BoardLinker::Definition> resolveNew(Request& request, StringRef name);
  Expected<uint64_t> askProgram(Request& request, StringRef name);
  Expected<StringRef> functionAt(uint64_t stub);
  std::optional<uint64_t> stubOf(StringRef function);
  Expected<uint64_t> addStub(StringRef function);
  void resetSlot(uint64_t stub);
  uint64_t readWord(uint64_t address);

  std::shared_ptr<runtime::Board> board_;
  std::shared_ptr<Program> program_;
  Workshop& workshop_;
  Repertoire& repertoire_;
  HotHandler onHot_;
  bool reportsCrashes_;
  std::unique_ptr<BoardLinker> linker_;
  std::map<uint64_t, Loaded> loaded_;      ///< By stub.
  std::map<uint64_t, std::string> spares_; ///< The functions that the image lacks, by stub.
  llvm::StringMap<uint64_t> spareStubs_;
  std::string imports_; ///< The start of area::imports.
  uint64_t resolver_ = 0;
};

} // namespace cairn::jit
