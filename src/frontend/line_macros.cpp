#include "frontend/line_macros.h"

#include <clang/AST/ASTContext.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/IR/Function.h>

namespace cairn {
namespace {

/// As Preprocessor::ExpandBuiltinMacro counts it.
unsigned lineAtEnd(const clang::SourceManager& sources, clang::SourceLocation place) {
  return sources.getPresumedLineNumber(sources.getExpansionRange(place).getEnd());
}

class Watcher : public clang::PPCallbacks {
public:
  Watcher(const clang::SourceManager& sources, llvm::DenseSet<uint64_t>& lines)
      : sources_(sources), lines_(lines) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    if (name.getIdentifierInfo()->isStr("__LINE__"))
      lines_.insert(lineAtEnd(sources_, name.getLocation()));
  }

private:
  const clang::SourceManager& sources_;
  llvm::DenseSet<uint64_t>& lines_;
};

} // namespace

void LineMacros::attach(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<Watcher>(preprocessor.getSourceManager(), lines_));
}

bool LineMacros::explains(clang::CodeGenerator& generator, const llvm::Function& function,
                          uint32_t number) const {
  if (!lines_.contains(number))
    return false;
  const clang::Decl* declaration = generator.GetDeclForMangledName(function.getName());
  if (declaration == nullptr)
    return function.getSection() == ".text.startup"; // It initialises a variable, once.
  const clang::SourceManager& sources = declaration->getASTContext().getSourceManager();
  return sources.getPresumedLineNumber(declaration->getBeginLoc()) <= number &&
         number <= lineAtEnd(sources, declaration->getEndLoc());
}

} // namespace cairn
