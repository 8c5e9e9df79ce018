#include "fragments/object_emitter.h"

#include "ir/assembly.h"
#include "ir/code_generator.h"

#include <llvm/ADT/SmallString.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>

namespace cairn::fragments {
namespace {

bool hasAssembly(const llvm::Module& module) {
  for (const llvm::Function& function : module)
    for (const llvm::Instruction& instruction : llvm::instructions(function))
      if (ir::assemblyOf(instruction))
        return true;
  return false;
}

} // namespace

struct ObjectEmitter::CodeGenerator {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out{object};
  llvm::legacy::PassManager passes;
};

ObjectEmitter::ObjectEmitter(llvm::TargetMachine& machine, llvm::TargetLibraryInfoImpl& library)
    : machine_(machine), library_(library) {}

ObjectEmitter::~ObjectEmitter() = default;

Expected<std::unique_ptr<ObjectEmitter::CodeGenerator>> ObjectEmitter::makeCodeGenerator() const {
  auto generator = std::make_unique<CodeGenerator>();
  CAIRN_TRY(ir::addCodeGenerator(generator->passes, machine_, library_, generator->out));
  return generator;
}

Expected<std::string> ObjectEmitter::emit(llvm::Module& module) {
  const bool unwinds = llvm::any_of(module, [](const llvm::Function& function) {
    return !function.isDeclarationForLinker() && function.needsUnwindTableEntry();
  });
  std::unique_ptr<CodeGenerator> own;
  std::unique_ptr<CodeGenerator>& generator =
      hasAssembly(module) ? own : generators_[unwinds ? 1 : 0];
  if (!generator) {
    CAIRN_ASSIGN(generator, makeCodeGenerator());
  }
  generator->object.clear();
  generator->passes.run(module);
  return std::string(generator->object);
}

} // namespace cairn::fragments
