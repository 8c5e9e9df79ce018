#include "job/fact.h"

#include "job/display.h"
#include "job/wording.h"
#include "support/cpu.h"
#include "support/process.h"
#include "support/serial.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

#include <ctime>

namespace cairn {
namespace {

constexpr auto wordings = makeWordings<FactKind>({
    {"absent", "was absent and now exists"},
    {"folder", "is gone, or is no longer the same folder"},
    {"file", "is gone, or is no longer the same file"},
    {"content", "changed"},
    {"listing", "holds other entries"},
    {"real-path", "resolves to another path"},
    {"timestamp", "has another modification time"},
    {"program", "is another program on PATH"},
    {"cpu", "the processor is another one"},
    {"date", "the date changed"},
    {"display", "go to another kind of terminal, or a variable that shapes them changed"},
    {"variable", "has another value"},
    {"size", "has another size"},
    {"stamp", "has another size or modification time, which a precompiled header or module notes"},
    {"origin", "was made from other inputs, or is out of date"},
    {"streams", "stdout and stderr are joined or parted in another way"},
});

Digest localTime(FileTime time, const char* format) {
  const time_t seconds = time / 1'000'000'000;
  tm parts{};
  std::array<char, 64> text{};
  ::tzset();
  ::localtime_r(&seconds, &parts);
  return Digest::of({text.data(), std::strftime(text.data(), text.size(), format, &parts)});
}

Digest digestOf(const std::optional<std::string>& text) {
  return text ? Digest::of(*text) : Digest{};
}

bool isFile(FactKind kind) { return kind == FactKind::File || kind == FactKind::Content; }

} // namespace

StringRef nameOf(FactKind kind) { return wordings[kind].name; }
StringRef describeChange(FactKind kind) { return wordings[kind].description; }

Digest observe(FactKind kind, StringRef subject) {
  switch (kind) {
  case FactKind::Listing: {
    const auto names = orNothing(listFolder(subject));
    return names ? Digest::of(encode(*names)) : Digest{};
  }
  case FactKind::RealPath:
    return digestOf(realPath(subject));
  case FactKind::Timestamp: {
    const auto status = statPath(subject);
    return status ? localTime(status->modified, "%F %T") : Digest{};
  }
  case FactKind::Program:
    return digestOf(findProgram(subject));
  case FactKind::Cpu:
    return Digest::of(describeCpu());
  case FactKind::Date:
    return localTime(currentFileTime(), "%F");
  case FactKind::Display:
    return Digest::of(encode(currentDisplay(familyOfDisplay(subject))));
  case FactKind::Streams:
    return digestOf(currentStreams());
  case FactKind::Variable: {
    const auto value = environmentValue(subject.str().c_str());
    return value ? Digest::of(*value) : Digest{};
  }
  case FactKind::Size:
  case FactKind::Stamp: {
    const auto status = statPath(subject);
    return status ? measure(kind, *status) : Digest{};
  }
  case FactKind::Origin:
  case FactKind::Absent:
  case FactKind::Folder:
  case FactKind::File:
  case FactKind::Content:
    break;
  }
  return {};
}

Digest measure(FactKind kind, const FileStat& status) {
  // The numbers themselves, since hashing them would take as long as the `stat` did.
  Digest value;
  llvm::support::endian::write64le(value.bytes.data(), status.size + 1);
  if (kind == FactKind::Stamp)
    llvm::support::endian::write64le(value.bytes.data() + sizeof(uint64_t),
                                     status.modified / 1'000'000'000);
  return value;
}

bool isTrustworthy(const FileStat& status, FileTime seenAt, FileSystemKind system) {
  return system == FileSystemKind::Local && status.isSettled(seenAt);
}

bool differsInCase(StringRef path, StringRef realPath) {
  if (realPath == path)
    return false;
  for (const StringRef part : llvm::split(path, '/'))
    for (const StringRef realPart : llvm::split(realPath, '/'))
      if (part.equals_insensitive(realPart) && part != realPart)
        return true;
  return false;
}

bool isLinkInOtherCase(const Twine& path) {
  const auto link = statLink(path);
  return link && S_ISLNK(link->mode) && differsInCase(path.str(), realPath(path).value_or(""));
}

void FactRecorder::missing(StringRef path, int number) {
  if (meansAbsent(number))
    add({FactKind::Absent, path.str()});
  else
    spoil(BypassReason::UntrackedInput, llvm::toString(systemError(path, number)));
}

void FactRecorder::present(StringRef path, const FileStat& status) {
  if (status.isFolder() || status.isRegular())
    add({status.isFolder() ? FactKind::Folder : FactKind::File, path.str(), {}, status.identity});
  else
    spoil(BypassReason::UntrackedInput, path + " is neither a file nor a folder");
}

void FactRecorder::read(StringRef path, const FileStat& status, const ObjectId& content) {
  add({FactKind::Content, path.str(), content.digest, status.identity});
  if (isLinkInOtherCase(path))
    observed(FactKind::RealPath, path);
}

bool FactRecorder::lookUp(StringRef path) {
  const auto status = statPath(path);
  if (status)
    present(path, *status);
  else
    missing(path, errno);
  return status.has_value();
}

void FactRecorder::observed(FactKind kind, StringRef subject) {
  add({kind, subject.str(), observe(kind, subject)});
}

void FactRecorder::add(Fact fact) {
  const FactKind slot = isPathState(fact.kind) ? FactKind::Absent : fact.kind;
  auto [place, isNew] = facts_.try_emplace({fact.subject, slot}, fact);
  Fact& known = place->second;
  if (isNew || known == fact)
    return;
  const bool oneWasRead = known.kind != fact.kind && isFile(known.kind) && isFile(fact.kind);
  if (!oneWasRead || known.identity != fact.identity)
    spoil(BypassReason::InputChanged, fact.subject);
  else if (fact.kind == FactKind::Content)
    known = std::move(fact);
}

void FactRecorder::forget(StringRef path) { facts_.erase({path.str(), FactKind::Absent}); }

void FactRecorder::spoil(BypassReason reason, const Twine& detail) {
  if (!spoiled_)
    spoiled_ = {reason, detail.str()};
}

std::vector<Fact> FactRecorder::facts() const {
  std::vector<Fact> all;
  all.reserve(facts_.size());
  for (const auto& [key, fact] : facts_)
    all.push_back(fact);
  return all;
}

} // namespace cairn
