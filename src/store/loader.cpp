#include "store/loader.h"

#include "objcodec/elf_columns.h"
#include "store/damage.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

/// Far more than a writer makes. A base that was lost and written again can lengthen a chain.
constexpr size_t longestChain = 32;
constexpr size_t largestIdleBuffer = 8 << 20;

uint64_t chunkedImageSize(const RecordInfo& info) {
  return bytesOfAll(info.refs).size() + info.plainSize;
}

} // namespace

Expected<std::optional<Object>> Loader::load(const Name& name, const Finder& finder,
                                             const std::optional<Location>& known) {
  CAIRN_ASSIGN(const bool found, openChain(name, finder, known));
  if (!found)
    return std::nullopt;
  Object object;
  RecordInfo& info = chain_.front().info;
  if (isChunked()) {
    object = {std::move(info.refs), std::string(info.plainSize, '\0')};
    CAIRN_TRY(blame(reader_.readInto({object.bytes.data(), object.bytes.size()}), finder, 1));
    return object;
  }
  object.bytes.reserve(info.plainSize);
  const auto append = [&](StringRef piece) {
    object.bytes += piece;
    return Error::success();
  };
  CAIRN_TRY(emit(finder, append, [&](ArrayRef<ObjectId> refs) { object.refs = refs; }));
  return object;
}

Expected<bool> Loader::stream(const Name& name, const Finder& finder, Sink sink,
                              const std::optional<Location>& known,
                              function_ref<void(ArrayRef<ObjectId>)> begin) {
  CAIRN_ASSIGN(const bool found, openChain(name, finder, known));
  if (found)
    CAIRN_TRY(emit(finder, sink, begin));
  return found;
}

Expected<std::optional<Image>> Loader::image(const Name& name, const Finder& finder) {
  CAIRN_ASSIGN(const bool found, openChain(name, finder, std::nullopt));
  if (!found || (isChunked() && chunkedImageSize(chain_.front().info) > maxImageSize))
    return std::nullopt;
  return decodeChain(finder);
}

Expected<StringRef> Loader::prefixWith(ArrayRef<ObjectId> refs) {
  const size_t size = image_.bytes.size();
  CAIRN_ASSIGN(const auto room, buffers_[current_].first(size + bytesOfAll(refs).size()));
  llvm::copy(bytesOfAll(refs), room.data() + size);
  image_.bytes = {room.data(), size};
  return StringRef(room.data(), room.size());
}

void Loader::rest() {
  pack_ = {};
  for (Buffer& buffer : buffers_)
    if (buffer.capacity() > largestIdleBuffer)
      buffer.release();
}

Expected<bool> Loader::open(const Name& name, const Finder& finder,
                            std::optional<Location> location) {
  if (!location) {
    CAIRN_ASSIGN(location, finder.locate(name));
  }
  while (location) {
    Error error = packs_.openRecord(reader_, pack_, name, *location, RecordReader::Extent::Whole);
    if (!error) {
      chain_.push_back({reader_.info(), *location});
      return true;
    }
    if (!error.isA<Damage>())
      return error;
    llvm::consumeError(std::move(error));
    // The collector may have moved the record since the look-up.
    CAIRN_ASSIGN(const std::optional<Location> now, finder.locate(name));
    if (now == location) {
      finder.forget(name, *location);
      return damageIn(packs_.path(location->pack));
    }
    location = now;
  }
  return false;
}

Expected<bool> Loader::openChain(const Name& name, const Finder& finder,
                                 const std::optional<Location>& known) {
  chain_.clear();
  CAIRN_ASSIGN(bool found, open(name, finder, known));
  while (found && chain_.back().info.base) {
    const Name base = *chain_.back().info.base;
    const size_t count = chain_.size();
    Error error = [&]() -> Error {
      CAIRN_ASSIGN(chain_.back().body, reader_.readBody());
      return open(base, finder, std::nullopt).moveInto(found);
    }();
    CAIRN_TRY(blame(std::move(error), finder, count));
    if (found && count < longestChain)
      continue;
    // A collection that has just ended may have taken the base, and then all that needed it.
    CAIRN_ASSIGN(const std::optional<Location> now, finder.locate(name));
    if (now == chain_.front().location)
      return blame(damageIn(pack_.path), finder, count);
    return now ? openChain(name, finder, now) : false;
  }
  return found;
}

Expected<Image> Loader::decodeChain(const Finder& finder) {
  image_ = {};
  // Starting here ends in the first buffer, so the second is touched only by deltas.
  current_ = chain_.size() % 2;
  Error error = [&]() -> Error {
    if (chain_.back().info.form == Form::Chunks)
      return decodeChunks();
    CAIRN_ASSIGN(const StringRef body, reader_.readBody());
    return decodeFrame(chain_.back(), body);
  }();
  CAIRN_TRY(blame(std::move(error), finder, chain_.size()));
  for (size_t count = chain_.size() - 1; count > 0; --count)
    CAIRN_TRY(blame(decodeFrame(chain_[count - 1], chain_[count - 1].body), finder, count));
  return image_;
}

Error Loader::decodeChunks() {
  const RecordInfo& info = chain_.back().info;
  if (chunkedImageSize(info) > maxImageSize)
    return damageIn(pack_.path);
  current_ ^= 1;
  CAIRN_ASSIGN(const auto room, buffers_[current_].first(chunkedImageSize(info)));
  llvm::copy(bytesOfAll(info.refs), room.data());
  image_ = {Form::Bytes, info.refs.size(), {room.data(), room.size()}};
  return reader_.readInto(room.take_back(info.plainSize));
}

Error Loader::decodeFrame(const Link& link, StringRef body) {
  const RecordInfo& info = link.info;
  StringRef prefix = bytesOfAll(info.refs);
  if (info.base) {
    CAIRN_ASSIGN(prefix, prefixWith(info.refs));
  }
  current_ ^= 1;
  CAIRN_ASSIGN(const auto room, buffers_[current_].first(info.imageSize));
  if (!store::decodeFrame(info, body, prefix, room, reader_.decompressor()))
    return damageIn(packs_.path(link.location.pack));
  image_ = {info.form, info.refCount, {room.data(), room.size()}};
  return Error::success();
}

Error Loader::emit(const Finder& finder, Sink sink, function_ref<void(ArrayRef<ObjectId>)> begin) {
  const RecordInfo& info = chain_.front().info;
  if (isChunked()) {
    if (begin)
      begin(info.refs);
    return blame(reader_.stream(sink), finder, 1);
  }
  CAIRN_ASSIGN(const Image image, decodeChain(finder));
  if (begin)
    begin(image.refs());
  if (image.form == Form::Bytes)
    return sink(image.body());
  CAIRN_ASSIGN(const bool sound, objcodec::joinColumns(image.body(), sink));
  return sound ? Error::success() : blame(damageIn(pack_.path), finder, 1);
}

Error Loader::blame(Error error, const Finder& finder, size_t count) const {
  if (error && error.isA<Damage>())
    for (const Link& link : ArrayRef(chain_).take_front(count))
      finder.forget(link.info.name, link.location);
  return error;
}

} // namespace cairn::store
