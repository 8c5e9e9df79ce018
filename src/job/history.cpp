#include "job/history.h"

#include "support/serial.h"

#include <llvm/Support/Endian.h>
#include <llvm/Support/MemoryBuffer.h>

#include <cstdio>
#include <cstring>

namespace cairn {
namespace {

constexpr StringRef magic = "\xC4job";
constexpr uint64_t maxFileBytes = 16'000'000;

struct Header {
  llvm::support::ulittle32_t length;
  llvm::support::ulittle64_t checksum;
};

std::string currentPath(const std::string& storeFolder) { return storeFolder + "/cairn.history"; }
std::string oldPath(const std::string& storeFolder) { return storeFolder + "/cairn.history.old"; }

/// Takes the next sound record's payload off the front of `rest`.
std::optional<StringRef> takeRecord(StringRef& rest) {
  while (true) {
    if (!rest.consume_front(magic))
      rest = rest.split(magic).second;
    Header header;
    if (rest.size() < sizeof header)
      return std::nullopt;
    std::memcpy(&header, rest.data(), sizeof header);
    const StringRef payload = rest.substr(sizeof header, header.length);
    if (payload.size() == header.length && checksum(payload) == header.checksum) {
      rest = rest.drop_front(sizeof header + payload.size());
      return payload;
    }
  }
}

} // namespace

Error appendToHistory(const std::string& storeFolder, uint64_t storeLimit,
                      const JobReport& report) {
  const std::string payload = encode(report);
  Header header;
  header.length = static_cast<uint32_t>(payload.size());
  header.checksum = checksum(payload);
  const std::string record =
      (magic + StringRef(reinterpret_cast<const char*>(&header), sizeof header) + payload).str();
  CAIRN_ASSIGN(const uint64_t size, appendToFile(currentPath(storeFolder), record));

  // Of jobs that append together, only the one that crosses a multiple of the limit rotates.
  const uint64_t limit =
      storeLimit == 0 ? maxFileBytes : std::clamp<uint64_t>(storeLimit / 64, 4096, maxFileBytes);
  if (size / limit != (size - record.size()) / limit)
    std::rename(currentPath(storeFolder).c_str(), oldPath(storeFolder).c_str());
  return Error::success();
}

bool ReportHeading::isMiss() const {
  static const size_t miss = JobReport{.outcome = MissReport()}.outcome.index();
  return outcome == miss;
}

std::vector<JobReport> readHistory(const std::string& storeFolder,
                                   function_ref<bool(const ReportHeading&)> wanted) {
  std::vector<JobReport> reports;
  for (const std::string& path : {oldPath(storeFolder), currentPath(storeFolder)}) {
    // It is never shortened, so it can be mapped.
    const auto file = llvm::MemoryBuffer::getFile(path, false, /*RequiresNullTerminator=*/false);
    StringRef rest = file ? (*file)->getBuffer() : "";
    while (const auto payload = takeRecord(rest)) {
      ReportHeading heading;
      Decoder(*payload).get(heading);
      if (auto report = wanted(heading) ? orNothing(decode<JobReport>(*payload)) : std::nullopt)
        reports.push_back(std::move(*report));
    }
  }
  return reports;
}

} // namespace cairn
