#include "store/packer.h"

#include "objcodec/elf_columns.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace cairn::store {
namespace {

using objcodec::Effort;

/// Joining columns takes about as long a megabyte as ccache's whole hit does. Above this, that
/// would use up the lead of a hit.
constexpr size_t largestColumns = 8 << 20;
/// Above this, an image that is no delta is not worth its memory, and likeness not its time.
constexpr size_t largeImage = 1 << 20;
/// A frame has its own overhead, and a base's name more.
constexpr size_t smallestImage = 96;

/// What a delta keeps from eviction for its bases' sake alone may take this part of the store, or
/// as much as the delta can save.
constexpr uint64_t burdensPerStore = 4096;

/// The most bases that a record may have below it.
size_t maxDepthFor(size_t imageSize) { return imageSize <= largeImage ? 4 : 2; }
/// Of these, so many may be other members of a family.
constexpr size_t maxFamilyDepth = 2;

/// The base for a new version, when the last one's chain is full.
std::optional<Name> ancestorIn(ArrayRef<Link> chain, size_t maxDepth) {
  uint64_t above = 0;
  for (const auto [position, link] : llvm::enumerate(chain)) {
    if (chain.size() - position <= maxDepth && link.info.recordSize > 2 * above)
      return link.info.name;
    above += link.info.recordSize;
  }
  return std::nullopt;
}

uint64_t sizeOf(ArrayRef<Link> chain) {
  uint64_t size = 0;
  for (const Link& link : chain)
    size += link.info.recordSize;
  return size;
}

} // namespace

struct Packer::Subject {
  RecordInfo info;
  const Object& object;
  Image image;
  std::vector<size_t> seams;
};

EncodedRecord Packer::pack(RecordInfo info, const Object& object, const Kinship& kinship) {
  info.plainSize = object.bytes.size();
  info.refs = object.refs;
  const StringRef refs = bytesOfAll(object.refs);
  const size_t size = refs.size() + object.bytes.size();
  const bool isElf = info.kind == ObjectKind::Output && objcodec::isElfObject(object.bytes);
  if (size < smallestImage || size > (isElf ? largestColumns : maxImageSize))
    return chunkedRecord(std::move(info), object.bytes, compressor_);

  Subject subject{std::move(info), object, {Form::Bytes, object.refs.size(), object.bytes}};
  auto columns = isElf && refs.empty() ? objcodec::splitIntoColumns(object.bytes) : std::nullopt;
  std::string joined;
  if (columns && columns->bytes.size() <= maxImageSize) {
    subject.image = {Form::Columns, 0, columns->bytes};
    subject.seams = std::move(columns->ends);
  } else if (!refs.empty()) {
    subject.image.bytes = joined = (refs + object.bytes).str();
  }
  if (kinship.earlier)
    if (std::optional<EncodedRecord> record = packAsVersion(subject, *kinship.earlier))
      return std::move(*record);
  if (kinship.family.empty() || subject.image.bytes.size() > largeImage)
    return packAlone(subject);
  return packInFamily(subject, kinship.family);
}

EncodedRecord Packer::packFast(RecordInfo info, const Object& object) {
  info.refs = object.refs;
  return chunkedRecord(std::move(info), object.bytes, compressor_);
}

EncodedRecord Packer::packAlone(const Subject& subject) {
  const Image& image = subject.image;
  const size_t plainSize = subject.info.plainSize;
  if (image.form == Form::Columns || image.bytes.size() <= largeImage)
    if (const auto frame =
            compressor_.compress(image.bytes, bytesOfAll(image.refs()), Effort::Normal,
                                 plainSize - plainSize / 16, subject.seams))
      return framedRecord(subject.info, image, *frame);
  return chunkedRecord(subject.info, subject.object.bytes, compressor_);
}

std::optional<Image> Packer::loadBase(const Name& name, const Subject& subject) {
  const auto base =
      orNothing(loader_.image(name, IndexFinder(parts_.index))).value_or(std::nullopt);
  const auto isSubject = [&](const Link& link) { return link.info.name == subject.info.name; };
  if (!base || base->form != subject.image.form || llvm::any_of(loader_.chain(), isSubject))
    return std::nullopt;
  return base;
}

bool Packer::keepsTooMuch(const Subject& subject) {
  if (parts_.maxBytes == 0)
    return false;
  std::set<Name> seen;
  for (const ObjectId& ref : subject.object.refs)
    seen.insert(Name::of(ref));
  std::vector<Name> names;
  const auto add = [&](const Name& name) {
    if (seen.insert(name).second)
      names.push_back(name);
  };
  for (const Link& link : loader_.chain())
    for (const ObjectId& ref : link.info.refs)
      add(Name::of(ref));

  uint64_t room = std::max(parts_.maxBytes / burdensPerStore, subject.image.bytes.size());
  RecordReader reader;
  OpenPack pack;
  while (!names.empty()) {
    const std::vector<Name> level = std::exchange(names, {});
    const auto locations = orNothing(parts_.index.locateAll(level));
    if (!locations)
      return true;
    for (const auto [name, location] : llvm::zip_equal(level, *locations)) {
      if (!location || location->size > room)
        return true;
      room -= location->size;
      if (!location->hasDependencies)
        continue;
      if (llvm::errorToBool(
              parts_.packs.openRecord(reader, pack, name, *location, RecordReader::Extent::Head)))
        return true;
      llvm::for_each(reader.info().dependencies(), add);
    }
  }
  return false;
}

std::optional<EncodedRecord> Packer::packDelta(const Subject& subject, const Image& base,
                                               size_t limit) {
  if (keepsTooMuch(subject))
    return std::nullopt;
  RecordInfo info = subject.info;
  info.base = loader_.chain().front().info.name;
  std::set<ObjectId> kept(base.refs().begin(), base.refs().end());
  llvm::erase_if(info.refs, [&](const ObjectId& ref) { return !kept.insert(ref).second; });
  const auto prefix = orNothing(loader_.prefixWith(info.refs));
  const auto frame = prefix
                         ? compressor_.compress(subject.image.bytes, *prefix, Effort::Normal, limit)
                         : std::nullopt;
  if (!frame)
    return std::nullopt;
  EncodedRecord record = framedRecord(std::move(info), subject.image, *frame);
  return record.bytes.size() <= limit ? std::optional(std::move(record)) : std::nullopt;
}

std::optional<EncodedRecord> Packer::packAsVersion(const Subject& subject,
                                                   const ObjectId& earlier) {
  std::optional<Image> base = loadBase(Name::of(earlier), subject);
  const size_t size = subject.image.bytes.size(), maxDepth = maxDepthFor(size);
  if (base && loader_.chain().size() > maxDepth) {
    const std::optional<Name> ancestor = ancestorIn(loader_.chain(), maxDepth);
    base = ancestor ? loadBase(*ancestor, subject) : std::nullopt;
  }
  if (!base || base->bytes.size() > 4 * size + chunkSize)
    return std::nullopt;
  // The chain tells what such an object takes alone. A delta that saves little is not worth the
  // hit's time, nor keeping its base.
  const double growth = static_cast<double>(size) / static_cast<double>(base->bytes.size() + 1);
  const auto alone = static_cast<size_t>(static_cast<double>(sizeOf(loader_.chain())) * growth);
  return packDelta(subject, *base, std::min(size, alone) * 2 / 3);
}

EncodedRecord Packer::packInFamily(const Subject& subject, const std::string& familyName) {
  auto place = families_.find(familyName);
  if (place == families_.end()) {
    const auto hint =
        orNothing(parts_.index.hint(Family::keyOf(familyName))).value_or(std::nullopt);
    place = families_.try_emplace(familyName, hint.value_or("")).first;
  }
  Family& family = place->second;
  const auto member = Family::Member::of(subject.info.name, subject.image.bytes);
  EncodedRecord alone = packAlone(subject);
  const std::optional<Name> closest = family.closestTo(member);
  const auto base = closest ? loadBase(*closest, subject) : std::nullopt;
  auto delta = base && loader_.chain().size() <= maxFamilyDepth
                   ? packDelta(subject, *base, alone.bytes.size() * 3 / 4)
                   : std::nullopt;
  if (!delta || loader_.chain().size() < maxFamilyDepth)
    family.add(member);
  return delta ? std::move(*delta) : std::move(alone);
}

std::vector<Batch::NewHint> Packer::changedFamilies() const {
  std::vector<Batch::NewHint> hints;
  hints.reserve(families_.size());
  for (const auto& [name, family] : families_)
    hints.push_back({Family::keyOf(name), family.hint()});
  return hints;
}

} // namespace cairn::store
