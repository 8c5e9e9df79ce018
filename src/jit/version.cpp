#include "jit/version.h"

#include "jit/skeleton.h"
#include "jit/unit.h"
#include "job/schema.h"

namespace cairn::jit {
namespace {

/// Of bitcode. A module takes about ten times as much.
constexpr size_t loadedBytes = 48'000'000;

} // namespace

Version::Version(Workshop& workshop, SourceIndex index, Product product)
    : workshop_(workshop), index_(index), product_(std::move(product)) {}

Version::~Version() { workshop_.loaded.remove(this); }

Error Version::secure() {
  if (product_.bytes)
    return Error::success();
  Expected<std::string> bytes = loadContent(workshop_.shelf.store(), content());
  if (!bytes)
    return makeError("the store has lost the code of " + source().name + " (" +
                     toString(bytes.takeError()) + "); run it again");
  product_.bytes = std::move(*bytes);
  return Error::success();
}

ActionKey Version::keyOf(StringRef purpose) const {
  Hasher hasher = workshop_.shelf.hasher(purpose);
  return {hasher.add(content()).add(source().tag()).add(workshop_.plan.isWatched).finish()};
}

Expected<const PreparedModule*> Version::load() {
  if (source().form == Form::Object || isTied_)
    return nullptr;
  std::list<Version*>& loaded = workshop_.loaded;
  if (prepared_) {
    loaded.splice(loaded.begin(), loaded, llvm::find(loaded, this));
    return prepared_.get();
  }
  CAIRN_TRY(secure());
  CAIRN_ASSIGN(auto prepared,
               prepare(*product_.bytes, source(), workshop_.plan.isWatched, workshop_.compiler));
  isTied_ = !prepared;
  if (isTied_)
    return nullptr;
  prepared_ = std::make_unique<PreparedModule>(std::move(*prepared));
  size_t total = 0;
  loaded.remove_if([&](Version* other) {
    total += other->product_.bytes->size();
    if (total > loadedBytes)
      other->prepared_.reset();
    return total > loadedBytes;
  });
  loaded.push_front(this);
  return prepared_.get();
}

Expected<const Outline*> Version::outline() {
  if (outline_)
    return &*outline_;
  const auto make = [&]() -> Expected<std::string> {
    CAIRN_ASSIGN(const PreparedModule* prepared, load());
    return encode(prepared ? outlineOf(*prepared) : Outline{.rest = content().digest});
  };
  CAIRN_ASSIGN(const std::string bytes, workshop_.shelf.findOrMake(keyOf("outline"), make));
  CAIRN_ASSIGN(outline_, decode<Outline>(bytes));
  return &*outline_;
}

Expected<std::string> Version::compileWhole() {
  CAIRN_TRY(secure());
  CAIRN_ASSIGN(const OwnedModule whole, parseBitcode(*product_.bytes));
  CAIRN_TRY(workshop_.compiler.optimize(*whole.module, source().level));
  return workshop_.compiler.emit(*whole.module, source().level, Compiler::Sections::PerSymbol);
}

Expected<std::string> Version::object(bool isWhole) {
  if (source().form == Form::Object) {
    CAIRN_TRY(secure());
    return *product_.bytes;
  }
  if (isWhole)
    return workshop_.shelf.findOrMake(keyOf("whole object"), [&] { return compileWhole(); });
  return workshop_.shelf.findOrMake(keyOf("skeleton"), [&]() -> Expected<std::string> {
    // The next version will be compared with it.
    CAIRN_TRY(outline().takeError());
    CAIRN_ASSIGN(const PreparedModule* prepared, load());
    if (prepared == nullptr)
      return compileWhole();
    const std::unique_ptr<llvm::Module> skeleton = makeSkeleton(*prepared);
    const bool hasCode = !llvm::all_of(*skeleton, std::mem_fn(&llvm::Function::isDeclaration));
    return workshop_.compiler.compile(*skeleton, hasCode ? source().level : Level::O0);
  });
}

Unit Version::toUnit(std::unique_ptr<llvm::Module> module, Level level) const {
  std::string bitcode = bitcodeOf(*module);
  Hasher hasher = workshop_.shelf.hasher("unit");
  const ActionKey key{hasher.add(static_cast<uint64_t>(level)).add(bitcode).finish()};
  return {std::move(bitcode), level, key, std::move(module)};
}

Expected<std::optional<Unit>> Version::cutBody(StringRef name, Level level) {
  CAIRN_ASSIGN(const PreparedModule* prepared, load());
  const llvm::Function* function = prepared ? prepared->ir.module->getFunction(name) : nullptr;
  if (function == nullptr || !prepared->isLazy(*function))
    return std::nullopt;
  return toUnit(jit::cutBody(*prepared, *function, level, level != source().level), level);
}

Expected<std::optional<Unit>> Version::cutVariable(StringRef name) {
  CAIRN_ASSIGN(const PreparedModule* prepared, load());
  const llvm::GlobalVariable* variable =
      prepared ? prepared->ir.module->getNamedGlobal(name) : nullptr;
  if (variable == nullptr || variable->isDeclarationForLinker())
    return std::nullopt;
  return toUnit(jit::cutVariable(*prepared, *variable), Level::O0);
}

} // namespace cairn::jit
