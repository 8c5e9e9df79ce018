#include "job/producers.h"

#include "job/keys.h"
#include "job/report.h"
#include "rebase/move.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn {
namespace {

constexpr size_t maxProducers = 64;

} // namespace

std::string placeOf(StringRef directory, StringRef path) {
  std::optional<std::string> real = realPath(pathFrom(directory, path));
  return real ? std::move(*real) : canonicalOutput(directory, path);
}

size_t nearness(StringRef place, StringRef other) {
  return rebase::commonFolder(place, other).size();
}

void addProducer(Batch& pending, const ObjectId& content, Producer producer) {
  const auto amend = [producer = std::move(producer)](std::optional<Object> before) {
    Producers producers = fromObject<Producers>(std::move(before)).value_or(Producers());
    llvm::erase_if(producers.all, [&](const auto& other) { return other.place == producer.place; });
    addNewest(producers.all, producer, maxProducers);
    return toObject(producers);
  };
  pending.amendments.push_back({producerKey(content), amend});
}

std::optional<Producer> findProducer(Store& store, const ObjectId& content, StringRef place) {
  const auto all = find<Producers>(store, producerKey(content)).value_or(Producers()).all;
  const auto nearest = std::ranges::max_element(
      all, {}, [&](const Producer& producer) { return nearness(place, producer.place); });
  return nearest != all.end() ? std::optional(*nearest) : std::nullopt;
}

} // namespace cairn
