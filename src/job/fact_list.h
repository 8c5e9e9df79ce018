// A job's facts in the form in which they are stored and checked: sorted, grouped by folder, and
// free of anything that is true only on this machine. Equal facts give equal bytes.
//
//   list  := vector<group>                 (see support/serial.h)
//   group := folder:string vector<entry>   The folder is empty or ends in '/'.
//   entry := kind alias name:string value:string
//
// Entries with the same nonzero alias are names of one file or folder. A value is empty or a
// digest.
#pragma once

#include "job/fact.h"

#include <memory>

namespace cairn {

class FactList {
public:
  struct Entry {
    FactKind kind = FactKind::Absent;
    uint32_t alias = 0;
    StringRef name;
    StringRef value;

    bool hasIdentity() const { return isPathState(kind) && kind != FactKind::Absent; }
    static auto fields(auto& self) {
      return std::tie(self.kind, self.alias, self.name, self.value);
    }
  };

  struct Group {
    StringRef folder;
    std::vector<Entry> entries;

    /// Of a parsed list. Equal groups have equal bytes.
    StringRef bytes() const {
      const char* const end = entries.empty() ? folder.end() : entries.back().value.end();
      return {folder.begin(), static_cast<size_t>(end - folder.begin())};
    }
    static auto fields(auto& self) { return std::tie(self.folder, self.entries); }
  };

  static FactList from(ArrayRef<Fact> facts);
  static Expected<FactList> parse(std::string bytes);

  const std::string& bytes() const { return *bytes_; }
  ArrayRef<Group> groups() const { return groups_; }
  /// The entry for the state of `path`, if there is one.
  const Entry* stateOf(StringRef path) const;
  /// The facts again. Their identities are made up, but equal where the real ones were.
  std::vector<Fact> expand() const;

private:
  std::unique_ptr<const std::string> bytes_; ///< What `groups_` points into.
  std::vector<Group> groups_;
};

/// Numbers the identities that occur more than once, from 1 in order of appearance. Others get 0.
std::vector<uint32_t> numberAliases(ArrayRef<FileIdentity> identities);

} // namespace cairn
