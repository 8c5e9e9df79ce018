// Which programs made up a compile, and whether their trace can be believed.
//
// A trace is complete only if every process loaded the shim, and means what cairn takes it to mean
// only if every process is a part of GCC, clang or binutils: a script or another cache also acts on
// variables and state that no call shows.
#pragma once

#include "job/execution.h"
#include "trace/trace.h"

namespace cairn {

enum class Tool : uint8_t { Compiler, Assembler, ObjectCopier, Unknown };

/// Tells by the executable's name, such as "x86_64-linux-gnu-as" or "clang-14".
Tool toolOf(StringRef executable);

/// Each process's tool, by Event::process.
std::map<uint32_t, Tool> toolsOf(ArrayRef<Event> events);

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
