#include "cli/materialize.h"

#include "job/outputs.h"
#include "link/redeem.h"

namespace cairn {

Error materialize(const Settings& settings, const std::string& input, const std::string& output) {
  if (const auto status = statPath(input); status && !status->isRegular())
    return makeError(input + " is not a regular file");
  CAIRN_ASSIGN(const std::string file, readFile(input));
  if (!holdsTickets(file))
    return makeError(input + " is neither a ticket nor an archive that holds one; use it as it is");
  CAIRN_ASSIGN(const auto store, Store::open(settings.folder, settings.maxSize));
  std::string bytes;
  const auto append = [&](StringRef piece) {
    bytes += piece;
    return Error::success();
  };
  if (Error error = writeRedeemed(
                        file, [&](StringRef ticket) { return redeem(*store, ticket); }, append)
                        .takeError())
    return makeError(input + ": " + llvm::toString(std::move(error)));
  const std::string& path = output.empty() ? input : output;
  return writeOutput(realPath(path).value_or(path), WriteMode::Replace, bytes);
}

} // namespace cairn
