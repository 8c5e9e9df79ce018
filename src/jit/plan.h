// What `cairn run` is to build: compiles that end in bitcode, and links that make an image of them.
// A plan holds no content, so it stays the same while the sources are edited.
#pragma once

#include "job/command.h"
#include "job/workspace.h"

#include <variant>

namespace cairn::jit {

enum class Level : uint8_t {
  Tiered, ///< No -O flag: unoptimised at first, and O2 once it is hot.
  O0,
  O1,
  O2,
  O3,
  Os,
  Oz,
};
constexpr Level lastOf(Level) { return Level::Oz; }
constexpr bool isOptimized(Level level) { return level > Level::O0; }

/// What a source's compile ends in.
enum class Form : uint8_t {
  Object,
  Bitcode,
  /// With debug info that is there only to compare types. Code gets just its lines.
  SurveyedBitcode,
};
constexpr Form lastOf(Form) { return Form::SurveyedBitcode; }

/// An index of `Plan::sources`.
using SourceIndex = uint32_t;

struct Plan {
  struct Source {
    std::string name;
    Command compile; ///< With no output.
    Form form = Form::Object;
    Level level = Level::Tiered;

    /// Tells it from the plan's other sources, whatever they are.
    std::string tag() const;
    std::string path() const;
    bool operator==(const Source&) const = default;
    static auto fields(auto& self) {
      return std::tie(self.name, self.compile, self.form, self.level);
    }
  };

  struct Archive {
    struct Member {
      std::string name;
      std::optional<SourceIndex> source; ///< Without one, it is taken from the archive.

      static auto fields(auto& self) { return std::tie(self.name, self.source); }
    };
    std::string path;
    std::vector<Member> members;

    static auto fields(auto& self) { return std::tie(self.path, self.members); }
  };

  struct Library {
    uint32_t link = 0; ///< An earlier one.

    static auto fields(auto& self) { return std::tie(self.link); }
  };

  struct Link {
    std::string name;
    Command command; ///< With no output. `placeholder(i)` stands for `inputs[i]`.
    std::vector<std::variant<SourceIndex, Archive, Library>> inputs;

    static auto fields(auto& self) { return std::tie(self.name, self.command, self.inputs); }
  };

  std::vector<Source> sources;
  std::vector<Link> links; ///< The project's shared libraries, and then the program.
  bool isWhole = false;    ///< Whether every function is compiled before the program starts.
  bool isWatched = false;
  Command foreignDriver; ///< clang with the flags that choose the target, unless it is this one.

  std::vector<Command> compiles() const;
  static std::string placeholder(size_t input) { return "cairn-input-" + std::to_string(input); }
  static auto fields(auto& self) {
    return std::tie(self.sources, self.links, self.isWhole, self.isWatched, self.foreignDriver);
  }
};

struct Request {
  std::vector<std::string> words; ///< Flags, and sources or one program.
  bool watch = false;
  std::string clang;
  std::string privateFolder;
};

Expected<Plan> makePlan(Workspace& space, const Request& request);

} // namespace cairn::jit
