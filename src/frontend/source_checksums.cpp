#include "frontend/source_checksums.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/MD5.h>

#include <map>

namespace cairn {
namespace {

constexpr size_t hexLength = 32;

std::optional<StringRef> findLineTable(StringRef object) {
  const auto file = orNothing(llvm::object::ObjectFile::createELFObjectFile({object, "object"}));
  if (!file)
    return std::nullopt;
  std::optional<StringRef> table;
  for (const llvm::object::SectionRef section : (*file)->sections()) {
    if (orNothing(section.getName()) != ".debug_line")
      continue;
    if (table || section.isCompressed())
      return std::nullopt;
    table = orNothing(section.getContents());
  }
  return table;
}

} // namespace

std::vector<std::string> maskChecksums(llvm::MutableArrayRef<char> bitcode,
                                       ArrayRef<StringRef> texts) {
  if (texts.empty())
    return {};
  llvm::StringMap<std::vector<size_t>> places;
  for (const StringRef text : texts)
    places[llvm::MD5::hash(llvm::arrayRefFromStringRef(text)).digest()];

  size_t digits = 0;
  for (size_t end = 1; end <= bitcode.size(); ++end) {
    digits = llvm::isHexDigit(bitcode[end - 1]) ? digits + 1 : 0;
    if (digits >= hexLength)
      if (const auto sum = places.find({&bitcode[end - hexLength], hexLength}); sum != places.end())
        sum->second.push_back(end - hexLength);
  }

  std::map<size_t, std::string> masked;
  for (const auto& [sum, offsets] : places)
    if (offsets.size() == 1)
      masked[offsets.front()] = sum;
  std::vector<std::string> sums;
  for (auto& [offset, sum] : masked) {
    std::fill_n(&bitcode[offset], hexLength, '?');
    sums.push_back(std::move(sum));
  }
  return sums;
}

bool replaceChecksums(std::string& object, ArrayRef<std::string> before,
                      ArrayRef<std::string> after) {
  if (before == after)
    return true;
  const std::optional<StringRef> table = findLineTable(object);
  if (!table || before.size() != after.size())
    return false;
  const size_t start = table->data() - object.data();
  const std::string original = table->str();
  for (const auto [old, wanted] : llvm::zip_equal(before, after)) {
    const std::string needle = llvm::fromHex(old);
    for (size_t at = original.find(needle); at != std::string::npos;
         at = original.find(needle, at + 1))
      object.replace(start + at, needle.size(), llvm::fromHex(wanted));
  }
  return true;
}

} // namespace cairn
