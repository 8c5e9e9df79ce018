#include "job/fact_list.h"

#include "support/serial.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

namespace cairn {
namespace {

std::pair<StringRef, StringRef> splitPath(StringRef path) {
  const size_t nameStart = path.rfind('/') + 1;
  return {path.take_front(nameStart), path.drop_front(nameStart)};
}

} // namespace

std::vector<uint32_t> numberAliases(ArrayRef<FileIdentity> identities) {
  struct Seen {
    uint32_t count = 0;
    uint32_t number = 0;
  };
  llvm::DenseMap<std::pair<uint64_t, uint64_t>, Seen> seen(identities.size());
  for (const auto& [device, inode] : identities)
    ++seen[{device, inode}].count;

  std::vector<uint32_t> aliases;
  aliases.reserve(identities.size());
  uint32_t last = 0;
  for (const auto& [device, inode] : identities) {
    Seen& entry = seen[{device, inode}];
    if (entry.count > 1 && entry.number == 0)
      entry.number = ++last;
    aliases.push_back(entry.number);
  }
  return aliases;
}

FactList FactList::from(ArrayRef<Fact> facts) {
  // Facts come folder by folder, and most often in order.
  std::map<StringRef, std::vector<const Fact*>> folders;
  auto last = folders.end();
  for (const Fact& fact : facts) {
    if (const StringRef folder = splitPath(fact.subject).first;
        last == folders.end() || last->first != folder)
      last = folders.try_emplace(folder).first;
    last->second.push_back(&fact);
  }

  std::vector<Group> groups;
  std::vector<FileIdentity> identities;
  for (auto& [folder, members] : folders) {
    const auto orderOf = [start = folder.size()](const Fact* fact) {
      return std::pair(std::string_view(fact->subject).substr(start), fact->kind);
    };
    if (!std::ranges::is_sorted(members, {}, orderOf))
      std::ranges::sort(members, {}, orderOf);
    std::vector<Entry>& entries = groups.emplace_back(folder).entries;
    entries.reserve(members.size());
    for (const Fact* fact : members) {
      entries.push_back(
          {fact->kind, 0, orderOf(fact).first, fact->value == Digest{} ? "" : fact->value.raw()});
      if (entries.back().hasIdentity())
        identities.push_back(fact->identity);
    }
  }

  const std::vector<uint32_t> aliases = numberAliases(identities);
  auto alias = aliases.begin();
  for (Group& group : groups)
    for (Entry& entry : group.entries)
      if (entry.hasIdentity())
        entry.alias = *alias++;
  return llvm::cantFail(parse(encode(groups)));
}

Expected<FactList> FactList::parse(std::string bytes) {
  FactList list;
  list.bytes_ = std::make_unique<const std::string>(std::move(bytes));
  CAIRN_ASSIGN(list.groups_, decode<std::vector<Group>>(*list.bytes_));
  return list;
}

const FactList::Entry* FactList::stateOf(StringRef path) const {
  const auto [folder, name] = splitPath(path);
  const auto group =
      llvm::partition_point(groups_, [&](const Group& g) { return g.folder < folder; });
  if (group == groups_.end() || group->folder != folder)
    return nullptr;
  const auto entry =
      llvm::partition_point(group->entries, [&](const Entry& e) { return e.name < name; });
  return entry != group->entries.end() && entry->name == name && isPathState(entry->kind) ? &*entry
                                                                                          : nullptr;
}

std::vector<Fact> FactList::expand() const {
  // No device has these numbers, so made-up identities can stand beside real ones.
  constexpr uint64_t shared = uint64_t{1} << 62, single = shared + 1;
  std::vector<Fact> facts;
  size_t count = 0;
  for (const Group& group : groups_)
    count += group.entries.size();
  facts.reserve(count);
  for (const Group& group : groups_) {
    for (const Entry& entry : group.entries) {
      Fact fact{entry.kind};
      fact.subject.reserve(group.folder.size() + entry.name.size());
      (fact.subject += group.folder) += entry.name;
      llvm::copy(entry.value.take_front(fact.value.bytes.size()).bytes(), fact.value.bytes.begin());
      if (entry.hasIdentity())
        fact.identity = entry.alias != 0 ? FileIdentity{shared, entry.alias}
                                         : FileIdentity{single, facts.size()};
      facts.push_back(std::move(fact));
    }
  }
  return facts;
}

} // namespace cairn
