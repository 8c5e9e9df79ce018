#include "job/header_origin.h"

#include "job/producers.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {

std::optional<Digest> findOrigin(Store& store, const ObjectId& header) {
  const auto producer = findProducer(store, header);
  const auto record = producer ? load<JobRecord>(store, producer->record) : std::nullopt;
  // Only the embedded compiler stamps every file that the header names.
  const auto facts =
      record && record->includeTree ? load<FactList>(store, record->facts) : std::nullopt;
  if (!facts)
    return std::nullopt;

  Encoder timeless;
  timeless.put(record->command);
  for (const FactList::Group& group : facts->groups()) {
    const std::string folder =
        (group.folder.starts_with("/") ? "" : record->command.directory + "/") + group.folder.str();
    timeless.put(group.folder);
    for (const FactList::Entry& entry : group.entries) {
      timeless.put(entry.kind != FactKind::Stamp);
      if (entry.kind != FactKind::Stamp)
        timeless.put(entry);
      else if (observe(FactKind::Stamp, folder + entry.name.str()).raw() != entry.value)
        return std::nullopt;
    }
  }
  return Digest::of(timeless.take());
}

void restateByOrigin(Store& store, Execution& execution) {
  std::vector<Fact>& facts = execution.facts;
  const auto read = llvm::find_if(facts, [&](const Fact& fact) {
    return fact.kind == FactKind::Content && fact.subject == execution.currentHeader;
  });
  const auto origin = read != facts.end() ? findOrigin(store, {read->value}) : std::nullopt;
  if (!origin)
    return;
  *read = {FactKind::File, read->subject, {}, read->identity};
  facts.push_back({FactKind::Origin, read->subject, *origin});
  llvm::erase_if(facts, [](const Fact& fact) { return fact.kind == FactKind::Stamp; });
}

} // namespace cairn
