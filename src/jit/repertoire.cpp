#include "jit/repertoire.h"

#include "jit/naming.h"

namespace cairn::jit {

void Repertoire::learn(ArrayRef<BakedBody> bodies, ArrayRef<ObjectId> products) {
  for (const BakedBody& body : bodies)
    if (body.source < products.size())
      known_.try_emplace(known_.end(), body.name, Known{body, products[body.source]});
}

void Repertoire::remember(const Version& version, StringRef name, const Unit& unit) {
  known_[name.str()] = {{name.str(), version.index(), unit.level, unit.key}, version.content()};
}

Expected<Repertoire::Choice> Repertoire::choose(Version& version, StringRef name,
                                                function_ref<bool(const ActionKey&)> isAtHand) {
  const auto findReady = [&](const ActionKey& key) -> std::optional<Choice> {
    if (isAtHand(key))
      return Choice{key};
    std::optional<std::string> object = workshop_.shelf.find(key);
    return object ? std::optional(Choice{key, std::move(object)}) : std::nullopt;
  };
  const Level usual = version.source().level;
  llvm::SmallVector<Level, 2> levels{usual};
  if (const auto known = known_.find(name); known != known_.end()) {
    if (known->second.isOf(version))
      if (auto ready = findReady(known->second.body.unit))
        return std::move(*ready);
    if (usual == Level::Tiered && known->second.body.level == promotedLevel)
      levels = {promotedLevel, usual};
  }

  std::optional<Unit> unit;
  for (const Level level : levels) {
    CAIRN_ASSIGN(unit, version.cutBody(name, level));
    if (!unit)
      return makeError(version.source().name + " does not define " + displayName(name));
    if (auto ready = findReady(unit->key)) {
      remember(version, name, *unit);
      return std::move(*ready);
    }
  }
  Expected<std::string> object = workshop_.compiler.compile(*unit->module, unit->level);
  if (!object)
    return makeError("cannot compile " + displayName(name) + " of " + version.source().name + ": " +
                     toString(object.takeError()));
  workshop_.shelf.put(unit->key, *object);
  workshop_.shelf.count(Total::FunctionsCompiled);
  remember(version, name, *unit);
  return Choice{unit->key, std::move(*object)};
}

bool Repertoire::isPromoted(const Version& version, StringRef name) const {
  const auto known = known_.find(name);
  return known != known_.end() && known->second.isOf(version) &&
         known->second.body.level != Level::Tiered;
}

std::vector<BakedBody> Repertoire::bodiesFor(const Versions& versions) const {
  std::vector<BakedBody> bodies;
  for (const Known& known : llvm::make_second_range(known_))
    if (known.isOf(*versions[known.body.source]))
      bodies.push_back(known.body);
  return bodies;
}

} // namespace cairn::jit
