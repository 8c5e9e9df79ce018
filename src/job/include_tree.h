// Which file each #include and __has_include of a compile resolved to, and whatever else the
// compiler proper read. With the sources that it names, it is enough to run the compile again.
//
// Most of a tree is the same in all jobs of a project, but for its numbering. So in the store it
// has no number that shifts with the set of files:
//
//   tree := fields hasContent:string     (see support/serial.h)
//
// The contents are the object's references. An identity is the distance back to the file's first
// name, so it comes back as another number. A node's input counts among those with the file name
// that it spells, and then on through all.
#pragma once

#include "store/object.h"

namespace cairn {

struct IncludeTree {
  enum class Use : uint8_t {
    Entered,
    Skipped, ///< Included again, to no effect: it has a guard.
    Probed,  ///< By __has_include or __has_embed.
    Embedded,
  };

  /// A path that the compiler found.
  struct Input {
    std::string path;
    bool isFolder = false;
    std::optional<ObjectId> content; ///< For a file that was read.
    uint32_t identity = 0;           ///< Equal for two names of one file.
    /// Zero unless a precompiled header or a module may compare them. The time is in seconds.
    uint64_t size = 0;
    int64_t modified = 0;

    static auto fields(auto& self) {
      return std::tie(self.path, self.isFolder, self.content, self.identity, self.size,
                      self.modified);
    }
  };

  struct Node {
    uint32_t depth = 0;
    Use use = Use::Entered;
    std::string spelling;          ///< Between the quotes or angle brackets.
    std::optional<uint32_t> input; ///< Into `inputs`. Nothing for a probe that found no file.
    bool isSystem = false;

    static auto fields(auto& self) {
      return std::tie(self.depth, self.use, self.spelling, self.input, self.isSystem);
    }
  };

  std::vector<std::string> cc1; ///< The compiler proper's arguments.
  std::vector<Input> inputs;    ///< Sorted by path.
  std::vector<Node> nodes;      ///< In the order of the text, from the main file on.

  Object pack() const;
  static Expected<IncludeTree> unpack(const Object& object);

  std::optional<uint32_t> findInput(StringRef path) const {
    const auto found = std::ranges::lower_bound(
        inputs, path, {}, [](const Input& input) { return StringRef(input.path); });
    return found != inputs.end() && found->path == path
               ? std::optional<uint32_t>(found - inputs.begin())
               : std::nullopt;
  }
  static auto fields(auto& self) { return std::tie(self.cc1, self.inputs, self.nodes); }
};
constexpr IncludeTree::Use lastOf(IncludeTree::Use) { return IncludeTree::Use::Embedded; }

} // namespace cairn
