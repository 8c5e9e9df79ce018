// Chooses how an object is stored: as columns or bytes, alone or as a delta, in a frame or in
// chunks.
//
// A hit decodes a delta's whole chain of bases, so chains are short. A new version is a delta of
// the last one until the chain is full. Then it takes as its base the latest ancestor that is much
// larger than the deltas above it together, or none. So the changes that a delta repeats stay in
// proportion to the record that it spares, as in a log-structured merge tree.
#pragma once

#include "store/batch.h"
#include "store/family.h"
#include "store/loader.h"
#include "store/parts.h"

namespace cairn::store {

/// It cannot fail: whatever it cannot read is no base.
class Packer {
public:
  explicit Packer(Parts& parts) : parts_(parts), loader_(parts.packs) {}

  /// `info` has the record's name, kind and time.
  EncodedRecord pack(RecordInfo info, const Object& object, const Kinship& kinship = {});
  EncodedRecord packFast(RecordInfo info, const Object& object);
  /// To be committed with the records.
  std::vector<Batch::NewHint> changedFamilies() const;

private:
  struct Subject;

  EncodedRecord packAlone(const Subject& subject);
  /// A base is kept with all that it leads to. Whether that is too much beyond what the subject
  /// refers to itself, for the loader's last image.
  bool keepsTooMuch(const Subject& subject);
  /// Against the loader's last image.
  std::optional<EncodedRecord> packDelta(const Subject& subject, const Image& base, size_t limit);
  std::optional<EncodedRecord> packAsVersion(const Subject& subject, const ObjectId& earlier);
  EncodedRecord packInFamily(const Subject& subject, const std::string& familyName);
  std::optional<Image> loadBase(const Name& name, const Subject& subject);

  Parts& parts_;
  Loader loader_;
  objcodec::Compressor compressor_;
  std::map<std::string, Family> families_;
};

} // namespace cairn::store
