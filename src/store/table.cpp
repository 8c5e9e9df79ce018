#include "store/table.h"

#include "store/damage.h"
#include "store/fault_guard.h"
#include "store/files.h"
#include "store/table_audit.h"

#include <llvm/Support/MathExtras.h>

#include <lmdb.h>

namespace cairn::store {
namespace {

MDB_val toValue(StringRef bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

int putAll(MDB_txn* transaction, ArrayRef<Row> rows, RowOrder order) {
  MDB_dbi database = 0;
  int code = mdb_dbi_open(transaction, nullptr, 0, &database);
  for (size_t i = 0; code == 0 && i < rows.size(); ++i) {
    MDB_val key = toValue(rows[i].key), value = toValue(rows[i].value);
    code = mdb_put(transaction, database, &key, &value, order == RowOrder::Any ? 0 : MDB_APPEND);
  }
  return code;
}

int openAndPut(MDB_env* env, const std::string& path, ArrayRef<Row> rows, RowOrder order) {
  // Without MDB_WRITEMAP pages go out through write(), so a full disk is an error, not a SIGBUS.
  if (const int code =
          mdb_env_open(env, path.c_str(), MDB_NOSUBDIR | MDB_NOLOCK | MDB_NOSYNC, 0600))
    return code;
  if (int fd = -1; mdb_env_get_fd(env, &fd) == 0)
    ::fcntl(fd, F_SETFD, FD_CLOEXEC);
  MDB_txn* transaction = nullptr;
  if (const int code = mdb_txn_begin(env, nullptr, 0, &transaction))
    return code;
  if (const int code = putAll(transaction, rows, order)) {
    mdb_txn_abort(transaction);
    return code;
  }
  return mdb_txn_commit(transaction);
}

/// Gives LMDB's result code. The file may grow by `room`.
int transact(const std::string& path, ArrayRef<Row> rows, RowOrder order, uint64_t room) {
  MDB_env* env = nullptr;
  int code = mdb_env_create(&env);
  if (code != 0)
    return code;
  mdb_env_set_assert(env, [](MDB_env*, const char*) { abandonGuardedBody(); });
  mdb_env_set_mapsize(env, llvm::alignTo(fileSize(path) + room, 1 << 20));
  if (!runGuarded([&] { code = openAndPut(env, path, rows, order); }))
    code = MDB_CORRUPTED;
  std::ignore = runGuarded([&] { mdb_env_close(env); });
  return code;
}

Error write(const std::string& path, ArrayRef<Row> rows, RowOrder order) {
  uint64_t room = 4 << 20;
  for (const Row& row : rows)
    room += 2 * (row.key.size() + row.value.size());
  int code = MDB_MAP_FULL;
  for (; code == MDB_MAP_FULL; room *= 4)
    code = transact(path, rows, order, room);
  if (code == 0)
    return Error::success();
  if (code < 0 || code == ENOENT || code == EINVAL)
    return damageIn(path);
  // LMDB reports a short write as EIO.
  return systemError("cannot write " + path,
                     code == EIO && freeBytesAt(path) < (1 << 20) ? ENOSPC : code);
}

} // namespace

Error createTable(const std::string& path) {
  CAIRN_TRY(removeFile(path));
  CAIRN_TRY(createFile(path, O_EXCL).takeError());
  return write(path, {}, RowOrder::Any);
}

Error putRows(const std::string& path, ArrayRef<Row> rows, RowOrder order) {
  std::vector<StringRef> keys;
  for (const Row& row : order == RowOrder::Any ? rows : rows.take_front(1))
    keys.emplace_back(row.key);
  CAIRN_TRY(auditTablePaths(path, keys));
  return write(path, rows, order);
}

} // namespace cairn::store
