#include "objcodec/columns.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::objcodec {

std::string closeColumns(const Writers& columns) {
  size_t total = columnCount * maxNumberSize;
  for (const Writer& column : columns)
    total += column.data.size();
  Writer all;
  all.data.reserve(total);
  for (const Writer& column : columns)
    all.number(column.data.size());
  for (const Writer& column : columns)
    all.bytes(column.data);
  return std::move(all.data);
}

std::optional<Readers> openColumns(StringRef bytes) {
  Reader in(bytes);
  std::array<uint64_t, columnCount> lengths;
  for (uint64_t& length : lengths)
    length = in.number();
  Readers columns;
  for (auto [column, length] : llvm::zip_equal(columns, lengths))
    column = Reader(in.bytes(length));
  return in.atEnd() && !in.failed() ? std::optional(columns) : std::nullopt;
}

} // namespace cairn::objcodec
