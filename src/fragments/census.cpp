//   census := (id:u64le definition:u32le closure:u32le)*
#include "fragments/census.h"

#include "fragments/sharing.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/GlobalValue.h>
#include <llvm/Support/Endian.h>

namespace cairn::fragments {
namespace {

constexpr size_t maxExplained = 40;

struct Row {
  llvm::support::ulittle64_t id;
  llvm::support::ulittle32_t definition;
  llvm::support::ulittle32_t closure;
};

Row rowOf(Symbol& symbol) {
  Row row{};
  row.id = static_cast<uint64_t>(symbol.id());
  row.definition = llvm::support::endian::read32le(symbol.definition->digest.bytes.data());
  row.closure = llvm::support::endian::read32le(closureOf(symbol).bytes.data());
  return row;
}

Recompiled explain(Symbol& function, const llvm::DenseMap<uint64_t, Row>& earlier) {
  const auto before = [&](const Symbol& symbol) {
    const auto row = earlier.find(static_cast<uint64_t>(symbol.id()));
    return row == earlier.end() ? nullptr : &row->second;
  };
  if (before(function) == nullptr)
    return {function.name, RecompileCause::New};
  if (before(function)->definition != rowOf(function).definition)
    return {function.name, RecompileCause::Edited};
  if (before(function)->closure == rowOf(function).closure)
    return {function.name, RecompileCause::Absent};
  llvm::SetVector<Symbol*> shared;
  shared.insert(&function);
  for (size_t next = 0; next < shared.size(); ++next) {
    Symbol& symbol = *shared[next];
    if (before(symbol) != nullptr && before(symbol)->definition != rowOf(symbol).definition)
      return {function.name,
              symbol.isFunction() ? RecompileCause::Callee : RecompileCause::Constant, symbol.name};
    for (const Reference& reference : symbol.definition->references)
      if (reference.sharing != Sharing::Nothing)
        shared.insert(reference.symbol);
  }
  return {function.name, RecompileCause::Declaration};
}

} // namespace

std::string takeCensus(SymbolTable& symbols) {
  std::string census;
  for (Symbol& symbol : symbols.all()) {
    if (symbol.definition &&
        (symbol.isFunction() || (symbol.isConstant && !symbol.global->hasPrivateLinkage()))) {
      const Row row = rowOf(symbol);
      census.append(reinterpret_cast<const char*>(&row), sizeof row);
    }
  }
  return census;
}

std::vector<Recompiled> explainRecompiles(StringRef earlierCensus, ArrayRef<Symbol*> compiled) {
  llvm::DenseMap<uint64_t, Row> earlier;
  for (const Row& row : ArrayRef(reinterpret_cast<const Row*>(earlierCensus.data()),
                                 earlierCensus.size() / sizeof(Row)))
    earlier[row.id] = row;
  std::vector<Recompiled> explained;
  for (Symbol* function : compiled.take_front(maxExplained))
    explained.push_back(explain(*function, earlier));
  return explained;
}

} // namespace cairn::fragments
