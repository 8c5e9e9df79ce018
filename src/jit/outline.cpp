#include "jit/outline.h"

#include "jit/naming.h"
#include "jit/skeleton.h"
#include "jit/unit.h"

#include <llvm/Support/Endian.h>

namespace cairn::jit {
namespace {

using Kind = Outline::Kind;

bool isPlain(const llvm::GlobalVariable& variable) {
  return !variable.isThreadLocal() && !variable.hasSection() &&
         variable.getDataLayout().getTypeAllocSize(variable.getValueType()) <=
             largestPlainVariable &&
         variable.getAlign().valueOrOne() <= 4096;
}

/// Gives its kind, and adds what the skeleton has for it.
Kind describe(const PreparedModule& prepared, const llvm::GlobalValue& global, Hasher& shape) {
  if (global.isDeclarationForLinker()) {
    shape.add(global.hasExternalWeakLinkage());
    return Kind::Import;
  }
  shape.add(global.getLinkage()).add(global.getVisibility()).add(global.getSection());
  if (const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global)) {
    shape.add(variable->isConstant()).add(variable->getThreadLocalMode());
    hashConstant(shape.add(variable->getAlign().valueOrOne().value()), *variable->getInitializer());
    return isPlain(*variable) ? Kind::PlainVariable : Kind::Variable;
  }
  if (prepared.isLazy(global))
    return Kind::Function;
  if (const auto* function = llvm::dyn_cast<llvm::Function>(&global))
    shape.add(digestOfCode(prepared, *function));
  else
    hashConstant(shape, *llvm::cast<llvm::Constant>(global.getOperand(0)));
  return Kind::Fixed;
}

} // namespace

const Outline::Symbol* Outline::find(StringRef name) const {
  const auto found =
      llvm::partition_point(symbols, [&](const Symbol& symbol) { return symbol.name < name; });
  return found != symbols.end() && found->name == name ? &*found : nullptr;
}

Outline outlineOf(const PreparedModule& prepared) {
  const llvm::Module& module = *prepared.ir.module;
  Outline outline{.traits = prepared.traits, .isCut = true};
  Hasher rest("outline");
  rest.add(module.getModuleInlineAsm());
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (isDirective(global)) {
      if (const auto* list = llvm::dyn_cast<llvm::GlobalVariable>(&global))
        hashConstant(rest.add(list->getName()), *list->getInitializer());
      continue;
    }
    if (isLiteral(global) || prepared.isLabelTable(global) ||
        (global.isDeclarationForLinker() && !isImport(prepared, global)))
      continue;
    Hasher shape("shape");
    const Kind kind = describe(prepared, global, shape);
    const auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&global);
    // A shared library may have the one true copy of an inline variable.
    const bool isCopy = global.hasLinkOnceODRLinkage() && (!variable || variable->isConstant());
    outline.symbols.push_back({global.getName().str(), kind,
                               isCopy || isStatic(global.getName(), prepared.tag),
                               llvm::support::endian::read64le(shape.finish().bytes.data())});
  }
  llvm::sort(outline.symbols, [](const Outline::Symbol& left, const Outline::Symbol& right) {
    return left.name < right.name;
  });
  outline.rest = rest.finish();
  return outline;
}

} // namespace cairn::jit
