#include "fragments/object_merger.h"

#include "fragments/obstacle.h"
#include "fragments/x86_64.h"
#include "support/serial.h"

#include <llvm/ADT/DenseMap.h>

namespace cairn::fragments {
namespace {

using namespace llvm::ELF;

bool isDefined(const ElfSymbol& symbol) { return symbol.place != SymbolPlace::Undefined; }

} // namespace

/// The back end adds helpers of its own, such as DW.ref.__gxx_personality_v0, to every piece that
/// needs them. One copy is enough, unless something else in the piece points into the section.
std::vector<bool> ObjectMerger::findRepeats(const ElfObject& piece) const {
  std::vector<bool> repeats(piece.sections.size()), needed(piece.sections.size());
  for (const ElfSymbol& symbol : piece.symbols) {
    if (symbol.place != SymbolPlace::Section)
      continue;
    const auto earlier = symbol.binding == STB_WEAK ? globals_.find(symbol.name) : globals_.end();
    const bool isRepeat = earlier != globals_.end() && isDefined(object_.symbols[earlier->second]);
    (isRepeat ? repeats : needed)[symbol.section] = true;
  }
  for (const ElfSection& section : piece.sections)
    if (section.linkedTo)
      needed[*section.linkedTo] = true;
  for (size_t index = 0; index < repeats.size(); ++index)
    repeats[index] = repeats[index] && !needed[index] && piece.sections[index].group;
  return repeats;
}

ObjectMerger::Placement ObjectMerger::place(const ElfSection& section,
                                            std::optional<SectionIndex> linkedTo) {
  const bool staysApart = keepsSectionsApart_ && section.size() != 0 &&
                          (section.flags & (SHF_ALLOC | SHF_MERGE)) == SHF_ALLOC &&
                          section.name != ".eh_frame";
  Encoder identity;
  std::apply([&](const auto&... part) { (identity.put(part), ...); },
             std::tie(section.name, section.type, section.flags, section.entrySize, section.group,
                      linkedTo));
  if (staysApart) {
    identity.put(pieces_);
    identity.put(object_.sections.size());
  }
  const auto [entry, isNew] = sections_.try_emplace(identity.take(), object_.sections.size());
  if (isNew)
    object_.sections.emplace_back(section.name, section.type, section.flags, 1, section.entrySize,
                                  section.group, linkedTo);

  ElfSection& merged = object_.sections[entry->second];
  merged.alignment = std::max(merged.alignment, section.alignment);
  const uint64_t offset = llvm::alignTo(merged.size(), section.alignment);
  if (section.type == SHT_NOBITS) {
    merged.zeros = offset + section.zeros;
  } else {
    merged.bytes.resize(offset, (section.flags & SHF_EXECINSTR) != 0 ? machine::trap : '\0');
    merged.bytes += section.bytes;
  }
  return {entry->second, offset};
}

Expected<SymbolIndex> ObjectMerger::addSymbol(ElfSymbol symbol) {
  const SymbolIndex next = object_.symbols.size();
  const SymbolIndex index =
      symbol.binding == STB_LOCAL ? next : globals_.try_emplace(symbol.name, next).first->second;
  if (index == next) {
    object_.symbols.push_back(std::move(symbol));
    return index;
  }
  ElfSymbol& known = object_.symbols[index];
  if (isDefined(known) && isDefined(symbol) &&
      (known.binding != STB_WEAK || symbol.binding != STB_WEAK))
    return obstacleError(FragmentUse::Assembly, symbol.name + " is defined twice");
  symbol.isAddressSignificant = known.isAddressSignificant |= symbol.isAddressSignificant;
  if (!isDefined(known) && isDefined(symbol)) {
    known = std::move(symbol);
  } else if (!isDefined(known)) {
    // A call that the back end adds knows nothing of the declaration, and has the defaults.
    known.type = std::max(known.type, symbol.type);
    known.binding = std::max(known.binding, symbol.binding);
    known.visibility = std::max(known.visibility, symbol.visibility);
  }
  return index;
}

Error ObjectMerger::add(const ElfObject& piece) {
  ++pieces_;
  object_.osAbi = std::max(object_.osAbi, piece.osAbi);
  object_.listsSignificantAddresses |= piece.listsSignificantAddresses;

  // In one file, `.pushsection` without flags means those of an earlier use.
  for (const ElfSection& section : piece.sections)
    if (const bool allocated = (section.flags & SHF_ALLOC) != 0;
        isAllocated_.try_emplace(section.name, allocated).first->second != allocated)
      return obstacleError(FragmentUse::Assembly, "the flags of the section " + section.name);

  const std::vector<bool> repeats = findRepeats(piece);
  std::vector<Placement> placements(piece.sections.size());
  for (const bool linked : {false, true})
    for (const auto [index, section] : llvm::enumerate(piece.sections))
      if (!repeats[index] && section.linkedTo.has_value() == linked)
        placements[index] = place(
            section, linked ? std::optional(placements[*section.linkedTo].section) : std::nullopt);

  // Each symbol's new index, and what a relocation against it must add.
  std::vector<std::pair<SymbolIndex, uint64_t>> symbols;
  for (ElfSymbol symbol : piece.symbols) {
    if (symbol.place == SymbolPlace::Section) {
      const Placement& home = placements[symbol.section];
      if (symbol.type == STT_SECTION) {
        symbols.emplace_back(symbolOf(home.section), home.offset);
        continue;
      }
      symbol.section = home.section;
      symbol.value += home.offset;
    }
    CAIRN_ASSIGN(const SymbolIndex index, addSymbol(std::move(symbol)));
    symbols.emplace_back(index, 0);
  }

  for (const auto [index, section] : llvm::enumerate(piece.sections)) {
    if (repeats[index])
      continue;
    for (ElfRelocation relocation : section.relocations) {
      relocation.offset += placements[index].offset;
      if (relocation.symbol) {
        relocation.addend += static_cast<int64_t>(symbols[*relocation.symbol].second);
        relocation.symbol = symbols[*relocation.symbol].first;
      }
      object_.sections[placements[index].section].relocations.push_back(relocation);
    }
  }
  return Error::success();
}

Error ObjectMerger::makeLocal(StringRef global, StringRef name) {
  const auto entry = globals_.find(global);
  if (entry == globals_.end())
    return Error::success();
  ElfSymbol& symbol = object_.symbols[entry->second];
  if (!isDefined(symbol)) {
    if (!used_) {
      used_.emplace();
      for (const ElfSection& section : object_.sections)
        for (const ElfRelocation& relocation : section.relocations)
          if (relocation.symbol)
            used_->insert(*relocation.symbol);
    }
    symbol = {};
    return used_->contains(entry->second) ? makeError(name + " is used and not defined")
                                          : Error::success();
  }
  symbol.name = name;
  symbol.binding = STB_LOCAL;
  symbol.visibility = STV_DEFAULT;
  return Error::success();
}

void ObjectMerger::bindLocally(ArrayRef<StringRef> globals) {
  llvm::DenseMap<SymbolIndex, std::optional<SymbolIndex>> twins;
  for (const StringRef global : globals)
    if (const auto entry = globals_.find(global); entry != globals_.end())
      twins[entry->second];
  if (twins.empty())
    return;
  for (ElfSection& section : object_.sections) {
    for (ElfRelocation& relocation : section.relocations) {
      const auto twin = twins.find(relocation.symbol.value_or(object_.symbols.size()));
      if (twin == twins.end() || !machine::isRelativeToCode(relocation.type))
        continue;
      if (!twin->second) {
        ElfSymbol symbol = object_.symbols[twin->first];
        symbol.name = ".L" + symbol.name + "$local";
        symbol.binding = STB_LOCAL;
        twin->second = object_.symbols.size();
        object_.symbols.push_back(std::move(symbol));
      }
      relocation.symbol = twin->second;
    }
  }
}

Error ObjectMerger::checkLabels() const {
  for (const ElfSymbol& symbol : object_.symbols)
    if (symbol.binding == STB_LOCAL && symbol.type != STT_FILE)
      if (const auto entry = globals_.find(symbol.name);
          entry != globals_.end() && !isDefined(object_.symbols[entry->second]))
        return obstacleError(FragmentUse::Assembly, "the label " + symbol.name);
  return Error::success();
}

std::optional<Address> ObjectMerger::addressOf(StringRef global) {
  const auto entry = globals_.find(global);
  if (entry == globals_.end() || object_.symbols[entry->second].place != SymbolPlace::Section)
    return std::nullopt;
  const SymbolIndex section = symbolOf(object_.symbols[entry->second].section);
  return Address{section, object_.symbols[entry->second].value};
}

SymbolIndex ObjectMerger::symbolOf(SectionIndex section) {
  sectionSymbols_.resize(object_.sections.size());
  if (!sectionSymbols_[section]) {
    sectionSymbols_[section] = object_.symbols.size();
    object_.symbols.emplace_back("", STB_LOCAL, STT_SECTION, STV_DEFAULT, SymbolPlace::Section,
                                 section);
  }
  return *sectionSymbols_[section];
}

} // namespace cairn::fragments
