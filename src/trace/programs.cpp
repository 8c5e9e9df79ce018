#include "trace/programs.h"

#include "support/process.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/Support/Path.h>

#include <elf.h>
#include <unistd.h>

namespace cairn {
namespace {

using llvm::sys::path::filename;

constexpr StringRef ltoWrapper = "lto-wrapper";

template <class T> std::optional<T> readAt(StringRef bytes, uint64_t offset) {
  if (offset > bytes.size() || bytes.size() - offset < sizeof(T))
    return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

/// Records that PATH yields `found` for `name`, or no program if `found` is empty.
void recordProgram(StringRef name, ArrayRef<FileIdentity> found, FactRecorder& recorder) {
  const auto path = findProgram(name);
  const auto status = path ? statPath(*path) : std::nullopt;
  if (status ? !llvm::is_contained(found, status->identity) : !found.empty())
    recorder.spoil(BypassReason::InputChanged, name + " on PATH");
  recorder.observed(FactKind::Program, name);
}

bool testsProgram(const Event& event) {
  return event.call == Call::Access && (event.flags & X_OK) != 0;
}

/// GCC's link helpers try a program with `stat`, and then with `access` if it exists. Makes that
/// look like any other test.
void unifyTests(std::vector<Event>& events, ArrayRef<StringRef> folders) {
  std::map<uint32_t, Tool> tools = toolsOf(events);
  size_t kept = 0;
  for (size_t index = 0; index < events.size(); ++index) {
    Event event = events[index];
    const auto holdsIt = [&](StringRef folder) {
      return folder.rtrim('/') == event.path.rsplit('/').first;
    };
    if (event.call == Call::Stat && tools[event.process] == Tool::LinkHelper) {
      if (index + 1 < events.size() && testsProgram(events[index + 1]) &&
          events[index + 1].path == event.path)
        continue;
      if (event.failed() && llvm::any_of(folders, holdsIt)) {
        event.call = Call::Access;
        event.flags = X_OK;
      }
    }
    events[kept++] = event;
  }
  events.resize(kept);
}

/// How many of the events, from the first on, are one whole walk along `folders`. Zero if none.
size_t lengthOfWalk(ArrayRef<Event> events, ArrayRef<StringRef> folders) {
  const StringRef name = filename(events.front().path);
  size_t length = 0;
  for (const StringRef folder : folders) {
    if (length == events.size() || !testsProgram(events[length]))
      return 0;
    StringRef path = events[length].path;
    const bool matches = path.consume_back(name) && path.ends_with("/") &&
                         path.rtrim('/') == (folder.empty() ? "." : folder.rtrim('/'));
    if (!matches && folder.empty())
      continue; // GCC takes an empty entry for ".", and clang skips it.
    if (!matches)
      return 0;
    if (!events[length++].failed())
      break;
  }
  return length;
}

} // namespace

Tool toolOf(StringRef executable) {
  if (filename(executable) == ltoWrapper)
    return Tool::LinkHelper;
  llvm::SmallVector<StringRef, 8> words;
  llvm::SplitString(filename(executable), words, "-.");
  for (const StringRef word : llvm::reverse(words)) {
    const Tool tool = llvm::StringSwitch<Tool>(word)
                          .Cases({"gcc", "g++", "cc", "c++", "xgcc", "xg++"}, Tool::Compiler)
                          .Cases({"cc1", "cc1plus", "cc1obj", "cc1objplus"}, Tool::Compiler)
                          .Cases({"clang", "clang++"}, Tool::Compiler)
                          .Cases({"as", "gas"}, Tool::Assembler)
                          .Case("objcopy", Tool::ObjectCopier)
                          .Cases({"ld", "bfd", "gold"}, Tool::GnuLinker)
                          .Case("lld", Tool::Lld)
                          .Case("mold", Tool::Mold)
                          .Cases({"collect2", "lto1"}, Tool::LinkHelper)
                          .Default(Tool::Unknown);
    if (tool != Tool::Unknown)
      return tool;
  }
  return Tool::Unknown;
}

std::map<uint32_t, Tool> toolsOf(ArrayRef<Event> events) {
  std::map<uint32_t, Tool> tools;
  bool isInLto = false;
  for (const Event& event : events) {
    if (event.call != Call::Start)
      continue;
    // A script is started under its own name, not as "sh".
    const bool isRunner =
        isInLto && llvm::is_contained({"make", "sh", "touch", "mv"}, filename(event.other));
    tools[event.process] = isRunner ? Tool::Runner : toolOf(event.path);
    isInLto |= filename(event.path) == ltoWrapper;
  }
  return tools;
}

std::optional<StringRef> loaderOf(StringRef start) {
  const auto header = readAt<Elf64_Ehdr>(start, 0);
  if (!header || !start.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64)
    return std::nullopt;
  for (size_t index = 0; index < header->e_phnum; ++index) {
    const auto segment = readAt<Elf64_Phdr>(start, header->e_phoff + index * sizeof(Elf64_Phdr));
    if (segment && segment->p_type == PT_INTERP)
      return start.substr(segment->p_offset, segment->p_filesz);
  }
  return std::nullopt;
}

Error checkTraceable(const std::string& program) {
  const auto status = statPath(program);
  const auto start = orNothing(readStart(program, 4096));
  if (!status || !start)
    return bypassError(BypassReason::UnknownCompiler, program + " cannot be read");
  if ((status->mode & (S_ISUID | S_ISGID)) != 0)
    return bypassError(BypassReason::UnknownCompiler, program + " runs as another user or group");
  // A name beyond the first page, where patchelf may put it, reads as empty. Running it will tell.
  const auto loader = loaderOf(*start);
  if (!loader || loader->contains("ld-musl"))
    return bypassError(BypassReason::UnknownCompiler,
                       program + " is not a 64-bit program that loads glibc");
  return Error::success();
}

bool allAnnounced(ArrayRef<Event> events) {
  int silent = 1; // The driver.
  for (const Event& event : events) {
    if (event.call == Call::Start || (event.startsProgram() && event.failed()))
      --silent;
    else if (event.startsProgram())
      ++silent;
  }
  return silent == 0;
}

std::vector<ProgramFile> recordPrograms(ArrayRef<Event> events, FactRecorder& recorder) {
  std::vector<ProgramFile> files;
  llvm::StringMap<FileStat> seen;
  llvm::StringMap<llvm::SmallVector<FileIdentity, 1>> startedByName;
  llvm::StringSet<> searched;
  std::map<uint32_t, Tool> tools = toolsOf(events);
  for (const Event& event : events) {
    if (event.call == Call::ExecOnPath)
      searched.insert(event.path);
    else if (event.call == Call::Exec && event.failed())
      recorder.missing(event.path, event.error);
    if (event.call != Call::Start && event.call != Call::Library)
      continue;

    if (event.call == Call::Start) {
      if (tools[event.process] == Tool::Unknown)
        recorder.spoil(BypassReason::UnknownCompiler, "the compiler ran " + event.path);
      // Drivers find their parts relative to where they really are.
      recorder.add({FactKind::RealPath, event.other.str(), Digest::of(event.path)});
      startedByName[filename(event.other)].push_back(event.status.identity);
    }
    const auto [known, isNew] = seen.try_emplace(event.path, event.status);
    if (!event.status.isRegular() || known->second != event.status)
      recorder.spoil(BypassReason::InputChanged, event.path);
    if (isNew)
      files.push_back({event.path.str(), event.status});
  }
  for (const auto& name : searched)
    recordProgram(name.getKey(), startedByName[name.getKey()], recorder);
  return files;
}

void foldPathSearches(std::vector<Event>& events, FactRecorder& recorder) {
  llvm::SmallVector<StringRef, 32> folders;
  environmentValue("PATH").value_or("").split(folders, ':');
  unifyTests(events, folders);
  llvm::StringSet<> recorded;
  size_t kept = 0;
  for (size_t index = 0; index < events.size(); ++index) {
    const ArrayRef<Event> rest = ArrayRef(events).drop_front(index);
    if (const size_t length = testsProgram(rest.front()) ? lengthOfWalk(rest, folders) : 0) {
      const Event& last = rest[length - 1];
      if (const StringRef name = filename(last.path); recorded.insert(name).second)
        recordProgram(name, last.failed() ? ArrayRef<FileIdentity>() : last.status.identity,
                      recorder);
      index += length - 1;
      // A walk of one step may as well be a look-up in a folder of the driver's own.
      if (last.failed() && length > 1)
        continue;
    }
    events[kept++] = events[index];
  }
  events.resize(kept);
}

} // namespace cairn
