#include "jit/ledger.h"

#include "jit/naming.h"

#include <set>

namespace cairn::jit {
namespace {

using Kind = Outline::Kind;
using Symbol = Outline::Symbol;
using Values = std::map<StringRef, std::set<Digest>>;

Values valuesOf(const Outline& outline) {
  Values values;
  for (const Trait& trait : outline.traits)
    values[trait.subject].insert(trait.value);
  return values;
}

/// Whether a stored lambda would get another one's code: one has changed as others came or went, or
/// has the code that another had.
bool hasMoved(const Trait& lambda, const Outline& before, const Outline& after) {
  const auto isSibling = [&](const Trait& other) { return other.subject == lambda.subject; };
  const auto siblings = llvm::make_filter_range(before.traits, isSibling);
  const auto old =
      llvm::find_if(siblings, [&](const Trait& each) { return each.lambda == lambda.lambda; });
  return old != siblings.end() && old->value != lambda.value &&
         (llvm::count_if(before.traits, isSibling) != llvm::count_if(after.traits, isSibling) ||
          llvm::any_of(siblings, [&](const Trait& each) { return each.value == lambda.value; }));
}

/// One that has only come or gone does no harm.
std::optional<Trait> findChangedTrait(const Outline& before, const Outline& after) {
  const Values old = valuesOf(before), current = valuesOf(after);
  // In their own order, since types explain the changes of code that follow from them.
  for (const Trait& trait : after.traits) {
    const auto known = old.find(trait.subject);
    if (known == old.end())
      continue;
    if (trait.lambda.empty() ? !known->second.contains(trait.value) &&
                                   !std::ranges::includes(current.at(trait.subject), known->second)
                             : hasMoved(trait, before, after))
      return trait;
  }
  return std::nullopt;
}

bool isVariable(const Symbol& symbol) {
  return symbol.kind == Kind::PlainVariable || symbol.kind == Kind::Variable;
}

std::string describeChange(const Symbol& before, const Symbol& after) {
  const std::string name = displayName(after.name);
  if (isVariable(before) && isVariable(after))
    return "the initial value or the type of " + name + " has changed";
  if (after.kind == Kind::Fixed)
    return name + " has changed, and cannot be replaced alone";
  return "the linkage of " + name + " has changed";
}

void judgeNew(const Symbol& symbol, const Image& image, Findings& findings) {
  const Image::Symbol* linked = image.find(symbol.name);
  findings.newVariables += symbol.kind == Kind::PlainVariable ? 1 : 0;
  if (symbol.kind == Kind::Import) {
    // A weak reference takes no member of an archive, and is never missed.
    if (linked == nullptr || linked->isStatic || linked->address == 0)
      findings.newImports.push_back(symbol.name);
  } else if (symbol.isOwn && linked != nullptr && linked->isDefined && !linked->isStatic) {
    // Another file has brought it.
  } else if (symbol.kind == Kind::Variable || symbol.kind == Kind::Fixed) {
    findings.obstacle = displayName(symbol.name) + " is new, and cannot be added to the program";
  } else if (!symbol.isOwn || (linked != nullptr && linked->isStatic)) {
    findings.newDefinitions.push_back(symbol.name);
  }
}

} // namespace

std::optional<std::string> Findings::reasonToRestart() const {
  // A new layout shows in variables too, but a new value of a variable also shows in code.
  if (hazard && (hazard->isLayout || !obstacle))
    return hazard->subject + " has changed";
  return obstacle;
}

void compare(const Outline& before, const Outline& after, StringRef source, const Image& image,
             Findings& findings) {
  if (!before.isCut || !after.isCut) {
    findings.obstacle = (source + " is compiled as a whole").str();
    findings.hasLostNames = true;
    return;
  }
  if (!findings.hazard)
    findings.hazard = findChangedTrait(before, after);
  if (before.rest != after.rest)
    findings.obstacle = ("the constructors or destructors of " + source + " have changed").str();
  for (const Symbol& symbol : after.symbols) {
    const Symbol* old = before.find(symbol.name);
    if (old == nullptr) {
      judgeNew(symbol, image, findings);
    } else if (old->kind != symbol.kind || old->shape != symbol.shape) {
      findings.obstacle = describeChange(*old, symbol);
      findings.hasLostNames |= old->kind != symbol.kind;
    }
  }
  for (const Symbol& symbol : before.symbols) {
    if (after.find(symbol.name) != nullptr)
      continue;
    const Image::Symbol* linked = image.find(symbol.name);
    if (symbol.kind == Kind::Import)
      findings.hasLostNames |= linked != nullptr && linked->isDefined;
    else
      (symbol.isOwn ? findings.lostCopies : findings.lostDefinitions).push_back(symbol.name);
  }
  findings.hasLostNames |= !findings.lostDefinitions.empty();
}

void accumulate(Outline& known, const Outline& after) {
  // The image may keep what has gone, but a link has seen that nothing needs it.
  std::vector<Symbol> symbols = after.symbols;
  for (Symbol& symbol : known.symbols) {
    if (symbol.kind != Kind::Import && after.find(symbol.name) == nullptr) {
      symbol.isOwn = true;
      symbols.push_back(std::move(symbol));
    }
  }
  std::ranges::sort(symbols, {}, &Symbol::name);
  known.symbols = std::move(symbols);

  const Values current = valuesOf(after);
  llvm::erase_if(known.traits, [&](const Trait& trait) { return current.contains(trait.subject); });
  llvm::append_range(known.traits, after.traits);
}

std::optional<std::string> judgeTrial(const Findings& findings, const Image& running,
                                      const Image& trial) {
  for (const std::string& name : findings.lostDefinitions)
    if (trial.find(name) != nullptr)
      return displayName(name) + " is now defined in another place, or in none";
  for (const std::string& name : findings.newDefinitions) {
    if (running.find(name) != nullptr || llvm::count(findings.newDefinitions, name) > 1)
      return displayName(name) + " is now defined in another place";
    if (const Image::Symbol* linked = trial.find(name); linked && linked->isExported)
      return displayName(name) + " is new, and libraries must see it";
  }
  for (const std::string& name : findings.newImports) {
    const Image::Symbol *old = running.find(name), *linked = trial.find(name);
    if ((old && old->address) ||
        (linked && linked->isDefined && !llvm::is_contained(findings.newDefinitions, name)))
      return displayName(name) + " comes from a part of a library that the program lacks";
  }
  return std::nullopt;
}

} // namespace cairn::jit
