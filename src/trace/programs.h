// Which programs made up a compile, and whether their trace can be believed.
//
// A trace is complete only if every process loaded the shim, and means what cairn takes it to mean
// only if every process is a part of GCC, clang, binutils or a linker: a script or another cache
// also acts on variables and state that no call shows.
#pragma once

#include "job/execution.h"
#include "trace/trace.h"

namespace cairn {

enum class Tool : uint8_t {
  Compiler,
  Assembler,
  ObjectCopier,
  GnuLinker, ///< ld.bfd or gold.
  Lld,
  Mold,
  LinkHelper, ///< GCC's collect2, lto-wrapper and lto1.
  Runner,     ///< make and what it runs, when lto-wrapper has it compile parts in parallel.
  Unknown,
};
constexpr bool isLinker(Tool tool) {
  return tool == Tool::GnuLinker || tool == Tool::Lld || tool == Tool::Mold;
}

/// Tells by the executable's name, such as "x86_64-linux-gnu-as" or "clang-14".
Tool toolOf(StringRef executable);

/// Each process's tool, by Event::process.
std::map<uint32_t, Tool> toolsOf(ArrayRef<Event> events);

/// The dynamic loader that a 64-bit ELF file names, given the start of the file.
std::optional<StringRef> loaderOf(StringRef start);

/// Fails with a bypassError if `program` would not load the shim.
Error checkTraceable(const std::string& program);

/// Whether each program that was started has announced itself.
bool allAnnounced(ArrayRef<Event> events);

/// Gives the executables and libraries, and records how they were found.
std::vector<ProgramFile> recordPrograms(ArrayRef<Event> events, FactRecorder& recorder);

/// Finds the walks along PATH that drivers make by themselves, and puts one Program fact in the
/// place of each walk's failed look-ups.
void foldPathSearches(std::vector<Event>& events, FactRecorder& recorder);

} // namespace cairn
