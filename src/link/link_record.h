// A link record says how a program or a shared library was made: the link's command, and the
// compile behind each object, archive members included. The program anchors it.
//
//   link key (of the program's content id)    -> LinkRecord -> PartList of each input -> facts
//   archive key (of the archive's content id) -> PartList
//
// It holds no object and no source, so it is small enough to keep for every program on the disk.
#pragma once

#include "job/schema.h"
#include "job/workspace.h"

namespace cairn {

/// An object file, or one member of an archive.
struct LinkedPart {
  struct Compile {
    Command command;
    ObjectId facts; ///< A FactList, which tells whether the sources have changed since.

    static auto fields(auto& self) { return std::tie(self.command, self.facts); }
  };

  std::string member;             ///< Empty for an object file.
  ObjectId object;                ///< For a ticket, the object that it stands for.
  std::optional<Compile> compile; ///< Nothing if it was not made through cairn.

  static auto fields(auto& self) { return std::tie(self.member, self.object, self.compile); }
};

struct LinkRecord {
  struct Input {
    std::string path; ///< As the linker spelled it.
    ObjectId content;
    /// Nothing for a shared library. One is listed only if it has a link record of its own.
    std::optional<ObjectId> parts;

    static auto fields(auto& self) { return std::tie(self.path, self.content, self.parts); }
  };

  Command command;
  std::optional<ObjectId> job; ///< The link's JobRecord, if it was stored. It may be evicted.
  std::vector<Input> inputs;   ///< Sorted by path. The command gives their order.

  static auto fields(auto& self) { return std::tie(self.command, self.job, self.inputs); }
};

/// `program` is a content id.
std::optional<LinkRecord> findLinkRecord(Store& store, const ObjectId& program);

/// Each part has the last compile that made its bytes, or the one on record if that was evicted.
std::vector<LinkedPart> partsOf(Store& store, const LinkRecord::Input& input);

// These add to `space.pending`. The record gets its inputs from `facts`.
void addLinkRecord(Workspace& space, LinkRecord record, const ObjectId& program,
                   ArrayRef<Fact> facts);
void anchorLinkRecord(Workspace& space, std::string path, const ObjectId& program);

} // namespace cairn
