// What a remote store holds. Under a job's portable key lies a bundle with its newest result, so
// that most hits take one round trip. It also has the provenance of a few older results, whose
// products lie under keys of their own.
//
//   value := seal:digest Packed(fields)     The seal is the BLAKE3 of the key and of the rest.
#pragma once

#include "job/remotes.h"
#include "job/transfer.h"
#include "support/serial.h"

namespace cairn {

struct Packed {
  uint64_t size = 0;
  bool isColumns = false; ///< An ELF object, as objcodec splits it.
  std::string frame;      ///< As objcodec::Compressor gives it.

  static auto fields(auto& self) { return std::tie(self.size, self.isColumns, self.frame); }
};

struct PackedProduct {
  JobProduct rest; ///< Its outputs have no bytes.
  std::vector<Packed> contents;

  static auto fields(auto& self) { return std::tie(self.rest, self.contents); }
};

PackedProduct pack(JobProduct product);
std::optional<JobProduct> unpack(const PackedProduct& packed);

struct Bundle {
  struct Older {
    Provenance provenance;
    RemoteKey product;

    static auto fields(auto& self) { return std::tie(self.provenance, self.product); }
  };

  Provenance provenance;
  PackedProduct product;
  std::vector<Older> older;

  static auto fields(auto& self) { return std::tie(self.provenance, self.product, self.older); }
};

std::string seal(const RemoteKey& key, StringRef fields);
/// Fails unless `value` is what `seal` gave for this key.
Expected<std::string> unseal(const RemoteKey& key, StringRef value);

} // namespace cairn
