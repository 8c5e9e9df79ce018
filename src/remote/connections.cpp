#include "remote/connections.h"

#include "remote/parcel.h"

namespace cairn {

Expected<std::optional<std::string>> Connections::fetch(const Fetch& request, Watcher watch) {
  const auto inspect = [&](StringRef start) {
    return mayBeginParcel(request.key, start) ? watch(start.size())
                                              : remoteError(RemoteFault::Garbage);
  };
  std::optional<std::string> parcel;
  CAIRN_TRY(withTransport(request.remote, [&](Transport& transport) {
    return transport.get(request.key, inspect).moveInto(parcel);
  }));
  if (!parcel)
    return std::nullopt;
  return unwrapParcel(request.key, std::move(*parcel));
}

Error Connections::upload(const Upload& request, Watcher watch) {
  return withTransport(request.remote, [&](Transport& transport) {
    return transport.put(request.key, wrapParcel(request.key, request.value), watch);
  });
}

Error Connections::withTransport(const RemoteSpec& remote, function_ref<Error(Transport&)> use) {
  std::unique_lock lock(mutex_);
  auto& idle = idle_[encode(remote)];
  if (idle.empty())
    idle.push_back(makeTransport(remote));
  std::unique_ptr<Transport> transport = std::move(idle.back());
  idle.pop_back();
  lock.unlock();

  Error error = use(*transport);
  lock.lock();
  idle.push_back(std::move(transport));
  return error;
}

} // namespace cairn
