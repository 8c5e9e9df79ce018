#include "job/sharing.h"

#include "job/keys.h"
#include "job/large_files.h"
#include "job/outputs.h"

namespace cairn {
namespace {

constexpr size_t maxCheckoutJobs = 16;
/// Their facts travel with every hit.
constexpr size_t maxOlder = 4;

struct CheckoutJobs {
  struct Job {
    std::string root;
    PathReach reach = PathReach::Unknown;
    JobEntry entry;

    static auto fields(auto& self) { return std::tie(self.root, self.reach, self.entry); }
  };
  std::vector<Job> all; ///< The newest first.

  static auto fields(auto& self) { return std::tie(self.all); }
};

std::vector<ObjectId> referencesOf(const CheckoutJobs&) { return {}; }

/// By their names, which spares a `stat` of each header.
std::vector<std::string> programsAmong(ArrayRef<Fact> facts) {
  std::vector<std::string> paths;
  for (const Fact& fact : facts)
    if (const StringRef path = fact.subject;
        fact.kind == FactKind::Content && (path.contains(".so") || path.contains("/cc1")))
      paths.push_back(fact.subject);
  return paths;
}

} // namespace

template <> inline constexpr StringRef schemaTag<CheckoutJobs> = "cairn checkouts\n";

std::optional<Sharing> Sharing::start(Workspace& space, const std::string& storeFolder,
                                      Remotes* remotes, const Command& command,
                                      const CompilePlan& plan, ArrayRef<std::string> inputs) {
  Sharing sharing(space, remotes, plan);
  sharing.storeFolder_ = storeFolder;
  sharing.root_ = findRoot(command, plan.source);
  if (llvm::errorToBool(makePortable(command, plan, sharing.root_).moveInto(sharing.command_)))
    return std::nullopt;
  std::vector<ObjectId> contents;
  for (const std::string& path : inputs)
    if (const auto status = statPath(path); status && status->isRegular())
      if (const auto digest = orNothing(space.digests.of(path, *status)))
        contents.push_back(digest->content);
  sharing.key_ = portableKey(sharing.command_.command, contents).digest;
  sharing.owner_ = quickKey(command);
  return sharing;
}

bool Sharing::namesOutputs(const JobProduct& product) const {
  return llvm::all_of(product.outputs, [&](const OutputFile& output) {
    return llvm::is_contained(command_.namedOutputs, output.path);
  });
}

std::optional<SharedResult> Sharing::take(const Provenance& provenance,
                                          function_ref<std::optional<JobProduct>()> loadProduct) {
  // Results with equal inputs are tied alike.
  const auto theirs = tied_ && provenance.root != root_
                          ? std::nullopt
                          : orNothing(FactList::parse(provenance.facts));
  if (!theirs || provenance.root.empty() != root_.empty())
    return std::nullopt;
  const Transfer transfer(command_, plan_, {provenance.root, root_}, provenance.reach,
                          theirs->expand());
  std::vector<Fact> facts = transfer.facts();
  hashLargeFiles(space_.store, storeFolder_, programsAmong(facts));
  const auto moved = provenance.root != root_ ? std::optional(FactList::from(facts)) : std::nullopt;
  if (!space_.checker.findChanges(moved ? *moved : *theirs, owner_).empty())
    return std::nullopt;

  std::optional<Knot> knot = transfer.findKnot();
  std::optional<JobProduct> product = knot ? std::nullopt : loadProduct();
  if (product)
    knot = transfer.rewrite(*product);
  if (knot)
    tied_ = {knot->tie, std::move(knot->detail), provenance.root, root_};
  if (knot || !product || !namesOutputs(*product) ||
      llvm::any_of(product->outputs, [](const OutputFile& output) {
        return llvm::errorToBool(checkOutputPath(output.path));
      }))
    return std::nullopt;
  return SharedResult{{.out = std::move(product->out),
                       .err = std::move(product->err),
                       .outputs = std::move(product->outputs),
                       .isBorrowed = true,
                       .facts = std::move(facts)},
                      provenance.root,
                      false,
                      provenance.microseconds};
}

std::optional<Provenance> Sharing::loadProvenance(const JobEntry& entry, StringRef root,
                                                  PathReach reach) {
  const auto record = load<JobRecord>(space_.store, entry.record);
  const auto facts = record ? load<FactList>(space_.store, record->facts) : std::nullopt;
  if (!facts)
    return std::nullopt;
  // Such a compile had flags from a file, or let the names of its folders show.
  if (!plan_.source.empty() && !record->searchedNames)
    reach = PathReach::Something;
  return Provenance{root.str(), reach, facts->bytes(), entry.microseconds};
}

std::optional<JobProduct> Sharing::loadProduct(const JobEntry& entry) {
  auto result = load<StoredResult>(space_.store, entry.result);
  if (!result)
    return std::nullopt;
  JobProduct product{std::move(result->out), std::move(result->err)};
  for (StoredOutput& output : result->outputs) {
    auto bytes = orNothing(loadContent(space_.store, output.content));
    if (!bytes)
      return std::nullopt;
    product.outputs.push_back({std::move(output.path), output.mode, std::move(*bytes)});
  }
  return product;
}

std::optional<SharedResult> Sharing::findLocally() {
  for (const auto& [root, reach, entry] :
       cairn::find<CheckoutJobs>(space_.store, {key_}).value_or(CheckoutJobs()).all) {
    // The quick key has looked at this checkout's own.
    const auto provenance = root == root_ ? std::nullopt : loadProvenance(entry, root, reach);
    if (auto result =
            provenance ? take(*provenance, [&] { return loadProduct(entry); }) : std::nullopt) {
      space_.store.markUsed(ActionKey{key_});
      return result;
    }
  }
  return std::nullopt;
}

template <class T> std::optional<T> Sharing::fetch(size_t remote, const RemoteKey& key) {
  const std::optional<std::string> value = remotes_->get(remote, key);
  const auto fields = value ? orNothing(unseal(key, *value)) : std::nullopt;
  auto decoded = fields ? orNothing(decode<T>(*fields)) : std::nullopt;
  if (value && !decoded)
    remotes_->reportGarbage(remote);
  return decoded;
}

std::optional<SharedResult> Sharing::findIn(size_t remote) {
  std::optional<Bundle> bundle = fetch<Bundle>(remote, {key_});
  if (!bundle)
    return std::nullopt;
  std::optional<SharedResult> result =
      take(bundle->provenance, [&] { return unpack(bundle->product); });
  bool hasFetchedAgain = false;
  for (const auto& [provenance, key] : bundle->older)
    if (!result && !hasFetchedAgain)
      result = take(provenance, [&] {
        hasFetchedAgain = true;
        const auto packed = fetch<PackedProduct>(remote, key);
        return packed ? unpack(*packed) : std::nullopt;
      });
  if (result)
    result->isRemote = true;
  else
    seen_[remote] = std::move(*bundle);
  return result;
}

std::optional<SharedResult> Sharing::find() {
  std::optional<SharedResult> result = findLocally();
  for (size_t remote = 0; !result && remotes_ != nullptr && remote < remotes_->count(); ++remote)
    result = findIn(remote);
  return result;
}

void Sharing::offerLocally(const JobEntry& entry, PathReach reach) {
  if (root_.empty())
    return;
  CheckoutJobs jobs = cairn::find<CheckoutJobs>(space_.store, {key_}).value_or(CheckoutJobs());
  llvm::erase_if(jobs.all, [&](const auto& job) { return job.entry.record == entry.record; });
  addNewest(jobs.all, {root_, reach, entry}, maxCheckoutJobs);
  space_.pending.entries.push_back({{key_}, toObject(jobs)});
}

void Sharing::offerRemotely(const JobEntry& entry, PathReach reach) {
  std::optional<Bundle> bundle;
  for (size_t remote = 0; remotes_ != nullptr && remote < remotes_->count(); ++remote) {
    if (!remotes_->isWritable(remote))
      continue;
    if (!bundle) {
      auto provenance = loadProvenance(entry, root_, reach);
      auto product = loadProduct(entry);
      if (!provenance || !product || !namesOutputs(*product))
        return;
      bundle = {std::move(*provenance), pack(std::move(*product))};
    }
    const auto put = [&](const RemoteKey& key, const auto& fields) {
      if (std::string value = seal(key, encode(fields)); value.size() <= maxRemoteValue)
        remotes_->put(remote, key, std::move(value));
    };
    bundle->older.clear();
    if (const auto seen = seen_.find(remote); seen != seen_.end()) {
      Bundle& earlier = seen->second;
      const RemoteKey key{Hasher("product").add(key_).add(encode(earlier.provenance)).finish()};
      put(key, earlier.product);
      bundle->older = std::move(earlier.older);
      addNewest(bundle->older, {std::move(earlier.provenance), key}, maxOlder);
    }
    put({key_}, *bundle);
  }
}

} // namespace cairn
