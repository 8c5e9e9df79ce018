// Between the launcher and cairn-jit, whose one argument is a descriptor to read an Invocation
// from.
//
// As a rule the launcher becomes the program, and cairn-jit serves it from the background:
//
//   launcher -> Compiled, for each source; its bytes come as a descriptor unless the store has them
//   launcher -> AllCompiled
//   launcher <- Placed, unless the launcher has found the image to be current
//
// Without a Handover, cairn-jit takes the launcher's place and supervises the program.
#pragma once

#include "jit/image_record.h"

namespace cairn::jit {

/// Where the program runs.
struct Place {
  std::string on; ///< A command for the shell.
  bool sandbox = false;

  bool isHere() const { return on.empty() && !sandbox; }
  static auto fields(auto& self) { return std::tie(self.on, self.sandbox); }
};

struct Handover {
  int program = 0; ///< Its process id.
  std::string scratch;
  // Descriptors.
  int scratchLock = -1;
  int listener = -1;
  int channel = -1;

  static auto fields(auto& self) {
    return std::tie(self.program, self.scratch, self.scratchLock, self.listener, self.channel);
  }
};

struct Invocation {
  Plan plan;
  std::vector<std::string> arguments; ///< Without argv[0].
  Place place;
  std::string launcher;
  std::string privateFolder;
  ObjectId jit;
  ActionKey image;
  std::optional<Handover> handover;

  static auto fields(auto& self) {
    return std::tie(self.plan, self.arguments, self.place, self.launcher, self.privateFolder,
                    self.jit, self.image, self.handover);
  }
};

struct Compiled {
  SourceIndex source = 0;
  ObjectId content;

  static auto fields(auto& self) { return std::tie(self.source, self.content); }
};

struct AllCompiled {
  std::optional<ImageRecord> stored;
  bool isCurrent = false;

  static auto fields(auto& self) { return std::tie(self.stored, self.isCurrent); }
};

using Progress = std::variant<Compiled, AllCompiled>;

struct Placed {
  bool succeeded = false;
  std::string messages;

  static auto fields(auto& self) { return std::tie(self.succeeded, self.messages); }
};

} // namespace cairn::jit
