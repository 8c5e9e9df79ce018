#include "jit/program.h"

#include "jit/naming.h"

namespace cairn::jit {
namespace {

bool defines(const Outline& outline, StringRef name, Outline::Kind kind) {
  const Outline::Symbol* symbol = outline.find(name);
  return symbol != nullptr && symbol->kind == kind;
}

/// Whether a file may have counted on another's copy of an inline function or a template.
Expected<bool> isAnyMissed(ArrayRef<std::string> lost, const Versions& versions) {
  for (const std::string& name : lost) {
    bool isWanted = false, isDefined = false;
    for (const std::shared_ptr<Version>& version : versions) {
      CAIRN_ASSIGN(const Outline* outline, version->outline());
      const Outline::Symbol* symbol = outline->find(name);
      isDefined = symbol != nullptr && symbol->kind != Outline::Kind::Import;
      if (isDefined)
        break;
      isWanted |= symbol != nullptr;
    }
    if (isWanted && !isDefined)
      return true;
  }
  return false;
}

} // namespace

Program::Program(ImageRecord record, std::vector<runtime::Launch::File> files,
                 std::vector<BakedBody> bodies, Versions versions)
    : record_(std::move(record)), files_(std::move(files)), bodies_(std::move(bodies)),
      versions_(std::move(versions)) {
  for (const std::shared_ptr<Version>& version : versions_)
    owners_[version->source().tag()] = version->index();
}

Expected<const Image*> Program::image() {
  if (!image_) {
    CAIRN_ASSIGN(image_, Image::read(files_.front().bytes));
  }
  return &*image_;
}

const BakedBody* Program::findBaked(StringRef name) const {
  const auto found =
      llvm::partition_point(bodies_, [&](const BakedBody& body) { return body.name < name; });
  return found != bodies_.end() && found->name == name ? &*found : nullptr;
}

Expected<const Outline*> Program::knownOutline(SourceIndex source) {
  if (const auto known = accumulated_.find(source); known != accumulated_.end())
    return &known->second;
  return versions_[source]->outline();
}

Expected<Findings> Program::examine(const Versions& next) {
  Findings findings;
  for (const auto& [old, version] : llvm::zip_equal(versions_, next)) {
    if (old->content() == version->content())
      continue;
    const Outline unknown;
    const Outline* before = &unknown;
    if (!record_.isWhole)
      before = orNothing(knownOutline(old->index())).value_or(&unknown);
    CAIRN_ASSIGN(const Outline* after, before->isCut ? version->outline() : &unknown);
    CAIRN_ASSIGN(const Image* linked, image());
    compare(*before, *after, version->source().name, *linked, findings);
  }
  llvm::erase_if(findings.newImports, [&](StringRef name) { return added_.contains(name); });
  for (const std::string& name : findings.newDefinitions)
    if (added_.contains(name))
      findings.obstacle = displayName(name) + " is now defined in another place";
  if (addedVariables_ + findings.newVariables > maxNewVariables)
    findings.obstacle = "there is no room for more new variables";
  if (!findings.needsLink()) {
    CAIRN_ASSIGN(findings.hasLostNames, isAnyMissed(findings.lostCopies, next));
  }
  return findings;
}

Error Program::accept(const Versions& next, const Findings& findings) {
  addedVariables_ += findings.newVariables;
  added_.insert_range(findings.newDefinitions);
  added_.insert_range(findings.newImports);
  for (const auto& [old, version] : llvm::zip_equal(versions_, next)) {
    if (old->content() != version->content()) {
      CAIRN_ASSIGN(const Outline* before, old->outline());
      CAIRN_ASSIGN(const Outline* after, version->outline());
      for (const Outline::Symbol& symbol : before->symbols)
        if (symbol.kind == Outline::Kind::Function && after->find(symbol.name) == nullptr)
          removed_[symbol.name] = old;
      for (const Outline::Symbol& symbol : after->symbols)
        removed_.erase(symbol.name);
      accumulate(accumulated_.try_emplace(old->index(), *before).first->second, *after);
    }
    old = version;
  }
  return Error::success();
}

Expected<std::shared_ptr<Version>> Program::findFunction(StringRef name) {
  CAIRN_ASSIGN(const Image* linked, image());
  if (const auto owner = owners_.find(linked->ownerOf(name)); owner != owners_.end()) {
    const std::shared_ptr<Version>& version = versions_[owner->second];
    if (!hasReplaced(owner->second))
      return version;
    CAIRN_ASSIGN(const Outline* outline, version->outline());
    if (defines(*outline, name, Outline::Kind::Function))
      return version;
  }
  CAIRN_ASSIGN(std::shared_ptr<Version> version,
               findDefinition(versions_, name, Outline::Kind::Function));
  return version ? version : removed_.lookup(name);
}

Expected<std::shared_ptr<Version>> Program::findDefinition(const Versions& versions, StringRef name,
                                                           Outline::Kind kind) {
  for (const std::shared_ptr<Version>& version : versions) {
    CAIRN_ASSIGN(const Outline* outline, version->outline());
    if (defines(*outline, name, kind))
      return version;
  }
  return nullptr;
}

} // namespace cairn::jit
