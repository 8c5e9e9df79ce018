// What running a compiler did, and what it depended on.
#pragma once

#include "job/checkout.h"
#include "job/fact.h"
#include "job/implicit_module.h"
#include "job/include_tree.h"
#include "job/reuse.h"

namespace cairn {

/// How the compiler puts a file in place. It shows when the old file has another name, is a
/// symbolic link or has other permissions.
enum class WriteMode : uint8_t {
  Replace,            ///< A new file takes the name.
  InPlace,            ///< The old file, if any, is overwritten.
  ReplaceUnlessEmpty, ///< GNU binutils keep an empty file, taking it for one from mktemp.
  // The same as Replace and ReplaceUnlessEmpty, for a file with mode 0777 less the umask.
  ReplaceProgram,
  ReplaceProgramUnlessEmpty,
  ReplaceMakingFolders, ///< As Replace, after any missing folders above it are made.
};
constexpr WriteMode lastOf(WriteMode) { return WriteMode::ReplaceMakingFolders; }

/// A regular file.
struct OutputFile {
  std::string path; ///< Relative to the job's directory, or absolute.
  WriteMode mode = WriteMode::Replace;
  std::string bytes;

  static auto fields(auto& self) { return std::tie(self.path, self.mode, self.bytes); }
};

/// An executable or a shared library that took part, as it was when it was loaded.
struct ProgramFile {
  std::string path;
  FileStat status;

  static auto fields(auto& self) { return std::tie(self.path, self.status); }
};

struct Execution {
  int exitCode = 0;
  std::string out; ///< Not printed yet, like `err`.
  std::string err;
  std::vector<OutputFile> outputs;  ///< In the order of writing.
  std::vector<std::string> removed; ///< Paths where the compiler removes a file if there is one.
  /// Whether the compiler has written `outputs` and removed `removed` itself.
  bool applied = false;

  /// Whether it was taken from another job, whose facts have just been seen to hold.
  bool isBorrowed = false;

  std::vector<ProgramFile> programFiles;
  /// All but those of `programFiles`, Cpu and Display, which the job adds.
  std::vector<Fact> facts;
  /// Why the result must not be stored.
  std::optional<Bypass> spoiled;
  /// At least every name that was looked for on the header search path. Nothing if that is not
  /// known, or if the search path or the output's name can show in the result in any other way.
  std::optional<std::vector<std::string>> searchedNames;
  std::optional<IncludeTree> includeTree;
  PathReach reach = PathReach::Unknown;
  /// Those that the embedded compiler used. Its executor adds their facts to `facts`.
  std::vector<ImplicitModule> modules;
  /// A precompiled header whose inputs all have the times that it notes, if nothing else in the
  /// result depends on any time. See header_origin.h.
  std::optional<std::string> currentHeader;

  Reuse reuse;
  /// Set if the first output is all that the back end made, from nothing but this input.
  std::optional<BackendInput> backendInput;
  FragmentYield fragments;

  static auto fields(auto& self) {
    return std::tie(self.exitCode, self.out, self.err, self.outputs, self.removed, self.applied,
                    self.isBorrowed, self.programFiles, self.facts, self.spoiled,
                    self.searchedNames, self.includeTree, self.reach, self.modules,
                    self.currentHeader, self.reuse, self.backendInput, self.fragments);
  }
};

} // namespace cairn
