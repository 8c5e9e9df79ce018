#include "frontend/path_watch.h"

#include "frontend/ast_files.h"
#include "frontend/clang_internals.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Expr.h>
#include <clang/Basic/Builtins.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>

namespace cairn {
namespace {

/// `__PRETTY_FUNCTION__` spells a closure's type as "(lambda at /root/a.cc:3:5)".
class FunctionNames : public clang::ConstDynamicRecursiveASTVisitor {
public:
  explicit FunctionNames(StringRef root) : root_(root) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  /// False ends the traversal.
  bool VisitPredefinedExpr(const clang::PredefinedExpr* name) override {
    return name->getFunctionName() == nullptr ||
           !name->getFunctionName()->getBytes().contains(root_);
  }

private:
  StringRef root_;
};

} // namespace

class PathWatch::Callbacks : public clang::PPCallbacks {
public:
  Callbacks(PathWatch& watch, clang::Preprocessor& preprocessor)
      : watch_(watch), preprocessor_(preprocessor), sources_(preprocessor.getSourceManager()) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition&, clang::SourceRange,
                    const clang::MacroArgs*) override {
    const bool isBase = name.getIdentifierInfo()->isStr("__BASE_FILE__");
    if (!isBase && !name.getIdentifierInfo()->isStr("__FILE__"))
      return;
    clang::PresumedLoc place = sources_.getPresumedLoc(name.getLocation());
    while (isBase && place.isValid() && place.getIncludeLoc().isValid())
      place = sources_.getPresumedLoc(place.getIncludeLoc());
    llvm::SmallString<256> path(place.isValid() ? place.getFilename() : "");
    clang::Preprocessor::processPathForFileMacro(path, preprocessor_.getLangOpts(),
                                                 preprocessor_.getTargetInfo());
    watch_.expansions_.insert(path);
  }

  /// Such a name is not among the facts, by which debug info's names are checked.
  void FileChanged(clang::SourceLocation place, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override {
    if (reason == ExitFile || reason == SystemHeaderPragma)
      return;
    const clang::PresumedLoc presumed = sources_.getPresumedLoc(place);
    if (presumed.isValid() && presumed.getFilename()[0] == '/' &&
        presumed.getFilename() != sources_.getFilename(place))
      watch_.hasAbsoluteLineDirective_ = true;
  }

private:
  PathWatch& watch_;
  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
};

void PathWatch::attach(clang::CompilerInstance& compiler) {
  clang::Preprocessor& preprocessor = compiler.getPreprocessor();
  preprocessor.addPPCallbacks(std::make_unique<Callbacks>(*this, preprocessor));
  compiler.getCodeGenOpts().ClearASTBeforeBackend = false;
  watchTokens(preprocessor, [this](const clang::Token& token) { see(token); });
}

void PathWatch::see(const clang::Token& token) {
  namespace tok = clang::tok;
  const bool followsOperator = std::exchange(followsOperator_, token.is(tok::kw_operator));
  if (followsOperator && !token.isAnnotation() && token.getIdentifierInfo() != nullptr &&
      !conversionDepth_)
    conversionDepth_ = 0;
  if (conversionDepth_) {
    namesConversions_ |= token.isOneOf(tok::kw___func__, tok::kw___FUNCTION__);
    *conversionDepth_ += token.is(tok::l_brace) ? 1 : token.is(tok::r_brace) ? -1 : 0;
    if (*conversionDepth_ <= 0 && token.isOneOf(tok::r_brace, tok::semi))
      conversionDepth_.reset();
  }
  namesFunctions_ |= token.is(tok::kw___PRETTY_FUNCTION__);
  dumpsTypes_ |= token.is(tok::identifier) && token.getIdentifierInfo()->getBuiltinID() ==
                                                  clang::Builtin::BI__builtin_dump_struct;
}

PathReach PathWatch::judge(clang::CompilerInstance& compiler, StringRef root) const {
  const clang::ASTContext& context = compiler.getASTContext();
  const auto holdsRoot = [&](StringRef text) { return text.contains(root); };
  // What a precompiled header or a module holds was not watched.
  if (root.empty() || hasAbsoluteLineDirective_ || dumpsTypes_ || loadedAstBytes(compiler) != 0 ||
      context.getCurrentNamedModule() != nullptr || llvm::any_of(expansions_.keys(), holdsRoot) ||
      llvm::any_of(sourceLocationStrings(context), holdsRoot))
    return PathReach::Something;
  const bool mayNameRoot = namesFunctions_ && compiler.getLangOpts().CPlusPlus &&
                           !compiler.getLangOpts().MacroPrefixMap.contains(root.str());
  return (mayNameRoot || namesConversions_) &&
                 !FunctionNames(root).TraverseDecl(context.getTranslationUnitDecl())
             ? PathReach::Something
             : PathReach::Nothing;
}

} // namespace cairn
