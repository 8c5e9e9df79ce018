#include "ticket/load_forecast.h"

#include "ticket/elf_file.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {

struct LoadForecast::Symbols {
  std::vector<StringRef> defined;
  std::vector<StringRef> wanted; ///< A weak reference loads nothing.
};

Expected<LoadForecast::Symbols> LoadForecast::symbolsOf(StringRef object) {
  Symbols symbols;
  CAIRN_ASSIGN(const elf::File file, elf::File::create(object));
  CAIRN_TRY(elf::forEachGlobal(file, [&](StringRef name, const elf::Types::Sym& symbol) {
    if (!symbol.isUndefined())
      symbols.defined.push_back(name);
    else if (symbol.getBinding() != llvm::ELF::STB_WEAK)
      symbols.wanted.push_back(name);
  }));
  return symbols;
}

void LoadForecast::load(const Symbols& symbols) {
  for (const StringRef name : symbols.defined)
    states_[name] = State::Defined;
  for (const StringRef name : symbols.wanted)
    states_.try_emplace(name, State::Wanted);
}

bool LoadForecast::isWanted(StringRef name) const {
  const auto found = states_.find(name);
  return found != states_.end() && found->second == State::Wanted;
}

bool LoadForecast::isNeeded(const Symbols& member) const {
  return llvm::any_of(member.defined, [&](StringRef name) { return isWanted(name); });
}

std::vector<size_t> LoadForecast::loadInPasses(ArrayRef<Symbols> members) {
  std::vector<size_t> order;
  for (size_t before = SIZE_MAX; std::exchange(before, order.size()) != order.size();) {
    for (const auto [index, member] : llvm::enumerate(members)) {
      if (isNeeded(member)) {
        load(member);
        order.push_back(index);
      }
    }
  }
  return order;
}

std::vector<size_t> LoadForecast::loadDepthFirst(ArrayRef<Symbols> members) {
  std::vector<size_t> order;
  llvm::StringMap<size_t> passedOver;
  std::vector<StringRef> unvisited; // The next one last.
  const auto extract = [&](size_t index) {
    load(members[index]);
    order.push_back(index);
    llvm::append_range(unvisited, llvm::reverse(members[index].wanted));
  };
  for (const auto [index, member] : llvm::enumerate(members)) {
    if (isNeeded(member))
      extract(index);
    else
      for (const StringRef name : member.defined)
        passedOver.try_emplace(name, index);
    while (!unvisited.empty()) {
      const auto definer = passedOver.find(unvisited.back());
      unvisited.pop_back();
      if (definer != passedOver.end() && isWanted(definer->first()))
        extract(definer->second);
    }
  }
  return order;
}

Error LoadForecast::addObject(StringRef object) {
  CAIRN_ASSIGN(const Symbols symbols, symbolsOf(object));
  load(symbols);
  return Error::success();
}

Expected<std::vector<size_t>> LoadForecast::addArchive(ArrayRef<std::string> members,
                                                       Extraction extraction) {
  std::vector<Symbols> symbols(members.size());
  for (auto [member, its] : llvm::zip_equal(members, symbols))
    CAIRN_TRY(symbolsOf(member).moveInto(its));
  std::vector<size_t> order =
      extraction == Extraction::InPasses ? loadInPasses(symbols) : loadDepthFirst(symbols);
  if (extraction == Extraction::ByPosition)
    llvm::sort(order);
  return order;
}

} // namespace cairn
