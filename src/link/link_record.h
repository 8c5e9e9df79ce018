// A link record says how a program or a shared library was made: the link's command, and the
// compile behind each object, archive members included. The program anchors it.
//
//   link key (of the program's contents and place)    -> LinkRecord -> PartList of each input
//   archive key (of the archive's contents and place) -> PartList   -> facts
//
// Two checkouts may make equal files, so places tell them apart (see job/producers.h).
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
    ObjectId facts;    ///< A FactList, which tells whether the sources have changed since.
    std::string place; ///< Of its output.

    static auto fields(auto& self) { return std::tie(self.command, self.facts, self.place); }
  };

  std::string member;             ///< Empty for an object file.
  ObjectId object;                ///< For a ticket, the object that it stands for.
  std::optional<Compile> compile; ///< Nothing if it was not made through cairn.

  static auto fields(auto& self) { return std::tie(self.member, self.object, self.compile); }
};

struct LinkRecord {
  struct Input {
    std::string path; ///< As the linker spelled it.
    std::string place;
    ObjectId content;
    /// Nothing for a shared library. One is listed only if it has a link record of its own.
    std::optional<ObjectId> parts;

    static auto fields(auto& self) {
      return std::tie(self.path, self.place, self.content, self.parts);
    }
  };

  Command command;
  std::optional<ObjectId> job; ///< The link's JobRecord, if it was stored. It may be evicted.
  std::vector<Input> inputs;   ///< Sorted by path. The command gives their order.

  static auto fields(auto& self) { return std::tie(self.command, self.job, self.inputs); }
};

/// Of the link that wrote these contents at `place`, or else of the last that wrote them anywhere.
std::optional<LinkRecord> findLinkRecord(Store& store, const ObjectId& program,
                                         StringRef place = "");

/// Each part has the last of the nearest compiles that made its bytes, or the one on record if that
/// was evicted.
std::vector<LinkedPart> partsOf(Store& store, const LinkRecord::Input& input);

// These add to `space.pending`. The record gets its inputs from `facts`.
void addLinkRecord(Workspace& space, LinkRecord record, const ObjectId& program, StringRef place,
                   ArrayRef<Fact> facts);
void anchorLinkRecord(Workspace& space, const ObjectId& program, const std::string& place);

} // namespace cairn
