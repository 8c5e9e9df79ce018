// Fills a store with made-up results, far faster than compiling them would. Each has the shape of
// a real one: three entries, five small objects and a hint.

#include "store/store.h"
#include "support/units.h"

#include <llvm/Support/raw_ostream.h>

#include <random>

namespace cairn {
namespace {

constexpr uint64_t resultsPerCommit = 500;

/// Bytes that compress to about half.
std::string noise(std::mt19937_64& random, size_t size) {
  std::string bytes(size, '\0');
  for (char& byte : bytes)
    byte = static_cast<char>('a' + random() % 16);
  return bytes;
}

void addResult(Batch& batch, uint64_t number) {
  std::mt19937_64 random(number);
  const auto key = [&](StringRef purpose) { return Hasher(purpose).add(number).finish(); };
  const ObjectId source = batch.add(ObjectKind::Source, {{}, noise(random, 400)});
  const ObjectId output = batch.add(ObjectKind::Output, {{}, noise(random, 800)});
  const ObjectId tree = batch.add(ObjectKind::Metadata, {{source}, noise(random, 200)});
  const ObjectId facts = batch.add(ObjectKind::Metadata, {{}, noise(random, 300)});
  const ObjectId result = batch.add(ObjectKind::Metadata, {{output, tree}, noise(random, 100)});
  batch.entries.push_back({{key("quick key")}, {{facts, result}, {}}});
  batch.entries.push_back({{key("content key")}, {{result}, {}}});
  batch.entries.push_back({{key("output")}, {{result}, noise(random, 100)}});
  batch.hints.push_back({{key("hint")}, noise(random, 1000)});
}

Error fill(const std::string& folder, uint64_t results) {
  CAIRN_ASSIGN(const auto store, Store::open(folder, 0));
  for (uint64_t first = 0; first < results; first += resultsPerCommit) {
    Batch batch;
    for (uint64_t number = first; number < std::min(first + resultsPerCommit, results); ++number)
      addResult(batch, number);
    CAIRN_TRY(store->commit(batch));
  }
  CAIRN_ASSIGN(const StoreUsage usage, store->usage());
  llvm::outs() << usage.entries << " entries, " << usage.objects << " objects, "
               << formatSize(usage.totalBytes) << "\n";
  return Error::success();
}

} // namespace
} // namespace cairn

int main(int argc, char** argv) {
  uint64_t results = 0;
  if (argc != 3 || llvm::StringRef(argv[2]).getAsInteger(10, results)) {
    llvm::errs() << "usage: fill_store FOLDER RESULTS\n";
    return 2;
  }
  if (llvm::Error error = cairn::fill(argv[1], results)) {
    llvm::errs() << "fill_store: " << llvm::toString(std::move(error)) << "\n";
    return 1;
  }
  return 0;
}
