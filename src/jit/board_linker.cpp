#include "jit/board_linker.h"

#include "jit/debug_list.h"
#include "jit/naming.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LinkGraphLinkingLayer.h>
#include <llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h>

#include <deque>

namespace cairn::jit {
namespace {

namespace orc = llvm::orc;
using llvm::jitlink::LinkGraph;

/// A search for them stops the program and reads its memory, so they are freed together.
constexpr size_t retiredAtOnce = 64;

class OrcLinker final : public BoardLinker {
public:
  OrcLinker(runtime::Board& board, std::unique_ptr<orc::ExecutorProcessControl> control)
      : board_(board), session_(std::move(control)) {
    session_.setErrorReporter([this](Error error) {
      failure_ = llvm::joinErrors(std::move(failure_), std::move(error));
    });
    library_.addGenerator(std::make_unique<Generator>(*this));
  }

  ~OrcLinker() override {
    placed_.clear();
    llvm::consumeError(llvm::joinErrors(session_.endSession(), std::move(failure_)));
  }

  Expected<Body> link(std::string object, Resolver resolve) override {
    // A function has many bodies over time, and no other code names them.
    const orc::SymbolStringPtr name = session_.intern(std::to_string(++serial_) + bodySuffix.str());
    CAIRN_ASSIGN(auto graph, graphOf(object, name));
    const orc::ResourceTrackerSP tracker = library_.createResourceTracker();
    CAIRN_TRY(layer_.add(tracker, std::move(graph)));
    resolve_ = resolve;
    auto symbol = session_.lookup({{&library_, orc::JITDylibLookupFlags::MatchAllSymbols}}, name);
    if (!symbol) {
      llvm::consumeError(tracker->remove());
      if (!failure_)
        return symbol.takeError();
      llvm::consumeError(symbol.takeError());
      return std::exchange(failure_, Error::success());
    }
    variables_.clear();
    const uint64_t address = symbol->getAddress().getValue();
    const Body body{address, debugList_.add(object, address)};
    placed_[address] = {tracker, std::move(object), body.debugEntry};
    return body;
  }

  void retire(uint64_t body) override {
    retired_.push_back(memory_.codeAround(body));
    if (retired_.size() < nextSearch_)
      return;
    if (const auto inUse = board_.findInUse(retired_); inUse && inUse->size() == retired_.size()) {
      std::vector<runtime::Range> kept;
      for (const auto& [code, isInUse] : llvm::zip_equal(retired_, *inUse)) {
        if (isInUse)
          kept.push_back(code);
        else
          free(code);
      }
      retired_ = std::move(kept);
      session_.getSymbolStringPool()->clearDeadEntries();
    }
    nextSearch_ = retired_.size() + retiredAtOnce;
  }

  std::optional<std::string> objectAt(uint64_t address) const override {
    const auto next = placed_.upper_bound(address);
    if (next == placed_.begin() || !memory_.codeAround(address).contains(address))
      return std::nullopt;
    std::string object = std::prev(next)->second.object;
    noteAddress(object, std::prev(next)->first);
    return object;
  }

private:
  class Generator final : public orc::DefinitionGenerator {
  public:
    explicit Generator(OrcLinker& linker) : linker_(linker) {}

    Error tryToGenerate(orc::LookupState&, orc::LookupKind, orc::JITDylib&,
                        orc::JITDylibLookupFlags, const orc::SymbolLookupSet& names) override {
      return linker_.define(names);
    }

  private:
    OrcLinker& linker_;
  };

  struct Placed {
    orc::ResourceTrackerSP tracker;
    std::string object;
    uint64_t debugEntry = 0;
  };

  /// Only one symbol stays in sight: the body, under this name, or the variable that has it.
  Expected<std::unique_ptr<LinkGraph>> graphOf(StringRef object, const orc::SymbolStringPtr& name) {
    CAIRN_ASSIGN(auto graph, llvm::jitlink::createLinkGraphFromObject(
                                 {object, "cairn"}, session_.getSymbolStringPool()));
    for (llvm::jitlink::Symbol* symbol : graph->defined_symbols()) {
      if (!symbol->hasName())
        continue;
      const bool isMain = symbol->getName() == name ||
                          (symbol->isCallable() && (*symbol->getName()).ends_with(bodySuffix));
      if (isMain)
        symbol->setName(name);
      symbol->setLinkage(llvm::jitlink::Linkage::Strong);
      symbol->setScope(isMain ? llvm::jitlink::Scope::Hidden : llvm::jitlink::Scope::Local);
    }
    return graph;
  }

  Error define(const orc::SymbolLookupSet& names) {
    orc::SymbolMap addresses;
    for (const orc::SymbolStringPtr& name : llvm::make_first_range(names)) {
      CAIRN_ASSIGN(Definition definition, resolve_(*name));
      if (const uint64_t* address = std::get_if<uint64_t>(&definition)) {
        addresses[name] = {orc::ExecutorAddr(*address), llvm::JITSymbolFlags::Exported};
      } else if (std::string* object = std::get_if<std::string>(&definition)) {
        CAIRN_ASSIGN(auto graph, graphOf(variables_.emplace_back(std::move(*object)), name));
        CAIRN_TRY(layer_.add(library_, std::move(graph)));
      }
    }
    return addresses.empty() ? Error::success()
                             : library_.define(orc::absoluteSymbols(std::move(addresses)));
  }

  void free(runtime::Range code) {
    const auto body = placed_.lower_bound(code.start);
    debugList_.remove(body->second.debugEntry);
    llvm::consumeError(body->second.tracker->remove());
    placed_.erase(body);
  }

  runtime::Board& board_;
  BoardMemory memory_{board_};
  DebugList debugList_{board_};
  std::deque<std::string> variables_; ///< The objects that graphs point into until they are linked.
  orc::ExecutionSession session_;
  orc::LinkGraphLinkingLayer layer_{session_, memory_};
  orc::JITDylib& library_ = session_.createBareJITDylib("program");
  Resolver resolve_;
  Error failure_ = Error::success(); ///< A look-up itself says only that something has failed.
  uint64_t serial_ = 0;
  std::map<uint64_t, Placed> placed_; ///< By address.
  std::vector<runtime::Range> retired_;
  size_t nextSearch_ = retiredAtOnce;
};

} // namespace

Expected<std::unique_ptr<BoardLinker>> BoardLinker::create(runtime::Board& board) {
  // ORC is never asked to run anything. This makes it do all its work on the calling thread.
  CAIRN_ASSIGN(auto control, orc::SelfExecutorProcessControl::Create(
                                 nullptr, std::make_unique<orc::InPlaceTaskDispatcher>()));
  return std::make_unique<OrcLinker>(board, std::move(control));
}

} // namespace cairn::jit
