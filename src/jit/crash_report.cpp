#include "jit/crash_report.h"

#include "jit/naming.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/Format.h>

#include <cstring>

namespace cairn::jit {
namespace {

class Symbolizer {
public:
  explicit Symbolizer(StringRef bytes) {
    if (auto file = orNothing(llvm::object::ELF64LEObjectFile::create({bytes, "cairn"}))) {
      file_.emplace(std::move(*file));
      dwarf_ =
          llvm::DWARFContext::create(*file_, llvm::DWARFContext::ProcessDebugRelocations::Process,
                                     nullptr, "", llvm::consumeError, llvm::consumeError);
    }
  }

  /// The innermost inlined call comes first. Nothing if the address is in no function.
  std::vector<std::string> describe(uint64_t address) const {
    if (!file_)
      return {};
    for (const llvm::object::ELFSymbolRef symbol : file_->symbols()) {
      const uint64_t start = orNothing(symbol.getAddress()).value_or(0);
      const auto section = orNothing(symbol.getSection());
      if (symbol.getELFType() == llvm::ELF::STT_FUNC && address - start < symbol.getSize() &&
          section)
        return describe(orNothing(symbol.getName()).value_or(""),
                        {address, (*section)->getIndex()});
    }
    return {};
  }

private:
  std::vector<std::string> describe(StringRef symbol,
                                    llvm::object::SectionedAddress address) const {
    using Wish = llvm::DILineInfoSpecifier;
    const llvm::DIInliningInfo calls = dwarf_->getInliningInfoForAddress(
        address, {Wish::FileLineInfoKind::RelativeFilePath, Wish::FunctionNameKind::LinkageName});
    std::vector<std::string> lines;
    for (uint32_t depth = 0; depth < calls.getNumberOfFrames(); ++depth) {
      const llvm::DILineInfo& call = calls.getFrame(depth);
      const bool isOutermost = depth + 1 == calls.getNumberOfFrames();
      lines.push_back(displayName(isOutermost ? symbol : StringRef(call.FunctionName)));
      if (call.Line != 0)
        lines.back() += " at " + call.FileName + ":" + std::to_string(call.Line);
    }
    return lines.empty() ? std::vector{displayName(symbol)} : lines;
  }

  std::optional<llvm::object::ELF64LEObjectFile> file_;
  std::unique_ptr<llvm::DWARFContext> dwarf_;
};

/// The note is a symbol, which may be empty, a space and a library.
std::string describeNote(StringRef note) {
  const auto [symbol, library] = note.split(' ');
  return (symbol.empty() ? "??" : displayName(symbol)) + (library.empty() ? "" : " in ") +
         library.str();
}

} // namespace

std::string reportCrash(int signal, StringRef trail, StringRef image,
                        function_ref<std::optional<std::string>(uint64_t)> objectAt) {
  std::string report;
  llvm::raw_string_ostream out(report);
  out << "cairn: the program has crashed: " << ::strsignal(signal) << "\n";
  const Symbolizer linked(image);
  const llvm::DataExtractor reader(trail, /*IsLittleEndian=*/true, sizeof(uint64_t));
  uint64_t offset = 0;
  unsigned depth = 0;
  while (const uint64_t address = reader.getU64(&offset)) {
    const StringRef note = reader.getCStrRef(&offset);
    const std::optional<std::string> body = objectAt(address);
    std::vector<std::string> lines =
        body ? Symbolizer(*body).describe(address) : linked.describe(address);
    if (lines.empty())
      lines.push_back(describeNote(note));
    for (const std::string& line : lines) {
      out << llvm::format("  #%-2u ", depth++) << line << "\n";
      if (line == "main" || StringRef(line).starts_with("main at "))
        return report;
    }
  }
  return report;
}

} // namespace cairn::jit
