#include "jit/builder.h"

#include "jit/shortcuts.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace cairn::jit {
namespace {

std::vector<ObjectId> productsOf(const Versions& versions) {
  std::vector<ObjectId> products;
  products.reserve(versions.size());
  for (const std::shared_ptr<Version>& version : versions)
    products.push_back(version->content());
  return products;
}

bool hasArchives(const Plan::Link& link) {
  return llvm::any_of(
      link.inputs, [](const auto& input) { return std::holds_alternative<Plan::Archive>(input); });
}

} // namespace

Builder::Builder(Workshop& workshop, Repertoire& repertoire, LinkSetting setting,
                 const ActionKey& key)
    : workshop_(workshop), repertoire_(repertoire), setting_(std::move(setting)), key_(key) {
  for (const Plan::Source& source : setting_.plan.sources)
    tags_.push_back(source.tag());
}

std::optional<std::vector<BakedBody>> Builder::loadBodies(const ImageRecord& stored) const {
  const auto list = orNothing(loadContent(setting_.space.store, stored.bodies));
  return list ? orNothing(decode<std::vector<BakedBody>>(*list)) : std::nullopt;
}

std::shared_ptr<Program> Builder::adopt(const ImageRecord& stored,
                                        std::vector<runtime::Launch::File> files,
                                        std::vector<BakedBody> bodies, const Versions& versions) {
  repertoire_.learn(bodies, stored.products);
  latest_ = {.bodies = bodies, .products = stored.products, .isWhole = stored.isWhole};
  Versions linked = versions;
  for (const auto& [version, product] : llvm::zip_equal(linked, stored.products))
    if (version->content() != product)
      version = std::make_shared<Version>(workshop_, version->index(), Product{product});
  return basis_ = std::make_shared<Program>(stored, std::move(files), std::move(bodies),
                                            std::move(linked));
}

Expected<std::shared_ptr<Program>> Builder::build(const Versions& versions,
                                                  const std::optional<ImageRecord>& stored) {
  // Only a link without bodies shows which members of archives are still needed.
  bool mayLoseMembers = hasArchives(setting_.plan.links.back());
  auto bodies = stored ? loadBodies(*stored) : std::nullopt;
  if (auto files = bodies ? orNothing(loadFiles(setting_.space.store, *stored)) : std::nullopt) {
    std::shared_ptr<Program> program =
        adopt(*stored, std::move(*files), std::move(*bodies), versions);
    CAIRN_ASSIGN(const Findings findings, program->examine(versions));
    if (!findings.needsLink()) {
      CAIRN_TRY(program->accept(versions, findings));
      return program;
    }
    mayLoseMembers &= findings.hasLostNames;
  }

  CAIRN_ASSIGN(Parts parts, gather(versions, setting_.plan.isWhole));
  if (!parts.isWhole && !mayLoseMembers) {
    CAIRN_ASSIGN(parts.bodies, bodiesFor(versions));
  }
  Expected<Linked> linked = link(parts);
  // Whole objects may link where the optimiser or the linker drops a reference. If they do not,
  // the messages are those of a native build.
  if (!linked && !parts.isWhole) {
    llvm::consumeError(linked.takeError());
    CAIRN_ASSIGN(parts, gather(versions, /*isWhole=*/true));
    linked = link(parts);
  }
  if (!linked)
    return linked.takeError();
  ImageRecord record = keep(parts, *linked);
  return basis_ = std::make_shared<Program>(std::move(record), std::move(linked->files),
                                            std::move(parts.bodies), versions);
}

Expected<Parts> Builder::gather(const Versions& versions, bool isWhole) {
  Parts parts{.products = productsOf(versions), .isWhole = isWhole};
  for (const std::shared_ptr<Version>& version : versions) {
    Expected<std::string> object = version->object(isWhole);
    if (!object)
      return makeError("cairn: " + version->source().name + ": " + toString(object.takeError()));
    parts.objects.push_back(std::move(*object));
  }
  return parts;
}

Expected<std::vector<BakedBody>> Builder::bodiesFor(const Versions& versions) {
  std::vector<BakedBody> bodies = repertoire_.bodiesFor(versions);
  if (bodies.empty() || !hasArchives(setting_.plan.links.back()))
    return bodies;
  // A body would draw its member out of the archive.
  CAIRN_ASSIGN(const Image* image, basis_->image());
  const llvm::StringSet<> linked = image->linkedSources();
  llvm::erase_if(bodies,
                 [&](const BakedBody& body) { return !linked.contains(tags_[body.source]); });
  return bodies;
}

Expected<Linked> Builder::link(Parts& parts) {
  Parts wanted{.bodies = parts.bodies, .products = parts.products, .isWhole = parts.isWhole};

  for (;;) {
    const auto keys = llvm::map_to_vector(parts.bodies, std::mem_fn(&BakedBody::unit));
    std::vector<std::string> objects;
    std::vector<BakedBody> found;
    for (auto [body, object] : llvm::zip_equal(parts.bodies, workshop_.shelf.findAll(keys))) {
      if (object) {
        found.push_back(std::move(body));
        objects.push_back(std::move(*object));
      }
    }
    parts.bodies = std::move(found);
    Expected<Linked> linked = linkPlan(setting_, parts.objects, objects, parts.isWhole);
    if (!linked && objects.empty())
      return linked;
    if (!linked) {
      llvm::consumeError(linked.takeError());
      parts.bodies.clear();
      continue;
    }
    if (!parts.isWhole) {
      CAIRN_ASSIGN(const Image image, Image::read(linked->files.front().bytes));
      if (!image.canBeServed())
        return makeError("functions cannot be added to this image");
      // The linker may now have chosen another file's definition.
      llvm::erase_if(parts.bodies, [&](const BakedBody& body) {
        return image.ownerOf(body.name) != tags_[body.source];
      });
      if (parts.bodies.size() != objects.size())
        continue;
      CAIRN_ASSIGN(parts.shortcuts, findShortcuts(image, parts.bodies, objects));
    }
    latest_ = std::move(wanted);
    return linked;
  }
}

ImageRecord Builder::keep(const Parts& parts, const Linked& linked) {
  ImageRecord record{
      .products = parts.products, .isWhole = parts.isWhole, .shortcuts = parts.shortcuts};
  if (!linked.facts)
    return record;
  Batch& batch = setting_.space.pending;
  const auto earlier = find<ImageRecord>(setting_.space.store, key_).value_or(ImageRecord());
  for (const auto& [index, file] : llvm::enumerate(linked.files)) {
    Kinship kinship;
    if (index < earlier.files.size())
      kinship.earlier = earlier.files[index].content;
    record.files.push_back({file.name, batch.add(ObjectKind::Output, {{}, file.bytes}, kinship)});
  }
  for (const FactList& facts : *linked.facts)
    record.facts.push_back(batch.add(ObjectKind::Metadata, toObject(facts)));
  record.bodies = batch.add(ObjectKind::Metadata, {{}, encode(parts.bodies)}, {earlier.bodies});
  llvm::erase_if(batch.entries, [&](const Batch::NewEntry& entry) { return entry.key == key_; });
  batch.entries.push_back({key_, toObject(record)});
  return record;
}

Expected<std::optional<Parts>> Builder::findUnbaked(const Versions& versions) {
  CAIRN_ASSIGN(std::vector<BakedBody> bodies, bodiesFor(versions));
  if (latest_.products == productsOf(versions) && (latest_.isWhole || latest_.bodies == bodies))
    return std::nullopt;
  CAIRN_ASSIGN(Parts parts, gather(versions, latest_.isWhole));
  if (!parts.isWhole)
    parts.bodies = std::move(bodies);
  return parts;
}

Error Builder::bake(Parts parts) {
  CAIRN_ASSIGN(const Linked linked, link(parts));
  keep(parts, linked);
  return Error::success();
}

void Builder::flush() { workshop_.shelf.flush(std::exchange(setting_.space.pending, {})); }

} // namespace cairn::jit
