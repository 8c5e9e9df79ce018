#include "jit/image_folder.h"

#include "runtime/local_host.h"

namespace cairn::jit {

Error placeFiles(const std::string& folder, ArrayRef<runtime::Launch::File> files) {
  for (const runtime::Launch::File& file : files)
    if (!runtime::placeFile(folder, file))
      return systemError("cannot write " + folder + "/" + file.name);
  return Error::success();
}

Expected<Fd> listenForPrograms(const std::string& folder) {
  Fd listener(runtime::listenIn(folder));
  if (!listener)
    return systemError("cannot make a socket in " + folder);
  return listener;
}

} // namespace cairn::jit
