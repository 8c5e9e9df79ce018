// Gives an object back from its record, whatever its form. For a delta it reads the chain of bases
// down to one that has none, and then decodes them upwards, in two buffers by turns.
#pragma once

#include "store/buffer.h"
#include "store/packs.h"

namespace cairn::store {

/// Knows where records lie.
class Finder {
public:
  virtual ~Finder() = default;
  virtual Expected<std::optional<Location>> locate(const Name& name) const = 0;
  /// Hears of a record that is damaged, or whose base is.
  virtual void forget(const Name&, const Location&) const {}
};

/// A record of a chain.
struct Link {
  RecordInfo info;
  Location location;
  std::string body; ///< Of a delta, until its base has been decoded.
};

/// Each call gives nothing or false for an absent record, and Damage for a broken one. `known`
/// saves the first look-up. A loader serves one thread at a time.
class Loader {
public:
  using Sink = function_ref<Error(StringRef)>;

  explicit Loader(const Packs& packs) : packs_(packs) {}

  Expected<std::optional<Object>> load(const Name& name, const Finder& finder,
                                       const std::optional<Location>& known = std::nullopt);
  /// `begin` is given the references before the first piece.
  Expected<bool> stream(const Name& name, const Finder& finder, Sink sink,
                        const std::optional<Location>& known = std::nullopt,
                        function_ref<void(ArrayRef<ObjectId>)> begin = nullptr);
  /// It lasts until the next call. Nothing also if it would be too large.
  Expected<std::optional<Image>> image(const Name& name, const Finder& finder);
  /// The last image and then `refs`, which is the prefix of a delta. The image may move.
  Expected<StringRef> prefixWith(ArrayRef<ObjectId> refs);
  /// The records that the last image came from: its own, and then its bases.
  ArrayRef<Link> chain() const { return chain_; }

  /// Lets go of the open pack, which may be deleted, and of large buffers.
  void rest();

private:
  /// Leaves `reader_` at the record's body, and adds it to the chain.
  Expected<bool> open(const Name& name, const Finder& finder, std::optional<Location> location);
  /// Opens the record and all its bases.
  Expected<bool> openChain(const Name& name, const Finder& finder,
                           const std::optional<Location>& known);
  Expected<Image> decodeChain(const Finder& finder);
  Error decodeChunks();
  Error decodeFrame(const Link& link, StringRef body);
  Error emit(const Finder& finder, Sink sink, function_ref<void(ArrayRef<ObjectId>)> begin);
  /// If `error` is Damage, forgets the first `count` records of the chain.
  Error blame(Error error, const Finder& finder, size_t count) const;
  bool isChunked() const { return chain_.front().info.form == Form::Chunks; }

  const Packs& packs_;
  RecordReader reader_;
  OpenPack pack_;
  std::vector<Link> chain_;
  std::array<Buffer, 2> buffers_;
  size_t current_ = 0; ///< The buffer that holds `image_`.
  Image image_;
};

} // namespace cairn::store
