#include "store/index.h"

#include "store/damage.h"
#include "support/serial.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

uint64_t rowSum(StringRef key, StringRef contents) { return checksum(key) + checksum(contents); }

Row sealedRow(const Name& name, StringRef contents) {
  const uint64_t sum = rowSum(bytesOf(name), contents);
  return {bytesOf(name).str(), (bytesOf(sum) + contents).str()};
}

} // namespace

Row recordRow(const Name& name, const Location& location) {
  return sealedRow(name, encode(location));
}

Row forgottenRow(const Name& name) { return sealedRow(name, ""); }

Row hintRow(const Name& name, const Hint& hint) {
  return sealedRow(name, (bytesOf(hint.time) + hint.bytes).str());
}

Expected<StringRef> Index::unseal(StringRef key, StringRef value) const {
  const StringRef contents = value.substr(sizeof(uint64_t));
  if (key.size() != sizeof(Name) || value.size() < sizeof(uint64_t) ||
      readStruct<uint64_t>(value) != rowSum(key, contents))
    return damageIn(table_.path());
  return contents;
}

Expected<Location> Index::toLocation(StringRef contents) const {
  if (const auto location = orNothing(decode<Location>(contents)))
    return *location;
  return damageIn(table_.path());
}

Expected<Hint> Index::toHint(StringRef contents) const {
  if (contents.size() < sizeof(FileTime))
    return damageIn(table_.path());
  return Hint{readStruct<FileTime>(contents), contents.drop_front(sizeof(FileTime))};
}

Expected<std::optional<Location>> Index::toLocation(const Name& name,
                                                    const std::optional<std::string>& value) const {
  if (!value)
    return std::nullopt;
  CAIRN_ASSIGN(const StringRef contents, unseal(bytesOf(name), *value));
  if (contents.empty())
    return std::nullopt;
  return toLocation(contents);
}

Expected<std::optional<Location>> Index::locate(const Name& name) {
  CAIRN_ASSIGN(const std::optional<std::string> value, table_.get(bytesOf(name)));
  return toLocation(name, value);
}

Expected<std::vector<std::optional<Location>>> Index::locateAll(ArrayRef<Name> names) {
  // A look-up starts again when writers overtake it, so it must be short.
  constexpr size_t namesAtOnce = 128;
  std::vector<StringRef> keys;
  for (const Name& name : names)
    keys.push_back(bytesOf(name));
  llvm::sort(keys);
  std::vector<std::optional<Location>> locations(names.size());
  for (size_t done = 0; done < keys.size(); done += namesAtOnce) {
    const ArrayRef<StringRef> some = ArrayRef(keys).drop_front(done).take_front(namesAtOnce);
    CAIRN_ASSIGN(const auto values, table_.getAll(some));
    for (const auto [key, value] : llvm::zip_equal(some, values)) {
      const auto* const name = reinterpret_cast<const Name*>(key.data());
      CAIRN_ASSIGN(locations[name - names.data()], toLocation(*name, value));
    }
  }
  return locations;
}

Expected<std::optional<std::string>> Index::hint(const HintKey& key) {
  const Name name = Name::of(key);
  CAIRN_ASSIGN(std::optional<std::string> value, table_.get(bytesOf(name)));
  if (!value)
    return std::nullopt;
  CAIRN_ASSIGN(const StringRef contents, unseal(bytesOf(name), *value));
  if (contents.empty())
    return std::nullopt;
  CAIRN_ASSIGN(const Hint hint, toHint(contents));
  value->erase(0, value->size() - hint.bytes.size());
  return value;
}

Error Index::forEachRow(Space first, Space last,
                        function_ref<Error(const Name&, StringRef)> visit) {
  RowRun run;
  for (std::string after = bytesOf(first).str();;) {
    CAIRN_TRY(table_.readRowsAfter(after, run));
    if (run.rows.empty())
      return Error::success();
    for (const auto& [key, value] : run.rows) {
      CAIRN_ASSIGN(const StringRef contents, unseal(key, value));
      const auto name = readStruct<Name>(key);
      if (name.space > last)
        return Error::success();
      if (!contents.empty())
        CAIRN_TRY(visit(name, contents));
    }
    after = run.rows.back().first;
  }
}

Error Index::forEachRecord(function_ref<void(const Name&, const Location&)> visit) {
  return forEachRow(Space::Object, Space::Entry,
                    [&](const Name& name, StringRef contents) -> Error {
                      CAIRN_ASSIGN(const Location location, toLocation(contents));
                      visit(name, location);
                      return Error::success();
                    });
}

Error Index::forEachHint(function_ref<Error(const Name&, const Hint&)> visit) {
  return forEachRow(Space::Hint, Space::Hint, [&](const Name& name, StringRef contents) -> Error {
    CAIRN_ASSIGN(const Hint hint, toHint(contents));
    return visit(name, hint);
  });
}

} // namespace cairn::store
