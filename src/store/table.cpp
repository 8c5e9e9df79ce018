#include "store/table.h"

#include "store/damage.h"
#include "store/fault_guard.h"
#include "store/files.h"
#include "store/table_audit.h"

#include <llvm/Support/MathExtras.h>

#include <atomic>
#include <cstring>

#include <lmdb.h>

namespace cairn::store {
namespace {

/// The handle of LMDB's unnamed database.
constexpr MDB_dbi mainDatabase = 1;
/// A result code of our own: writers overtook the snapshot while it was being read.
constexpr int overtaken = MDB_LAST_ERRCODE + 100;
/// Address space for a file to grow into before it must be mapped again.
constexpr uint64_t mapSlack = 4 << 20;

int guarded(function_ref<int()> body) {
  int code = 0;
  return runGuarded([&] { code = body(); }) ? code : MDB_CORRUPTED;
}

MDB_val toValue(StringRef bytes) { return {bytes.size(), const_cast<char*>(bytes.data())}; }

/// Allocates first, so that a fault while copying leaves `to` a valid string.
int copyOut(const MDB_val& from, std::string& to) {
  if (from.mv_size > maxValueSize)
    return MDB_CORRUPTED;
  to.resize(from.mv_size);
  std::memcpy(to.data(), from.mv_data, from.mv_size);
  return 0;
}

int openEnvironment(MDB_env*& env, const std::string& path, unsigned flags, uint64_t mapSize) {
  if (const int code = mdb_env_create(&env))
    return code;
  mdb_env_set_assert(env, [](MDB_env*, const char*) { abandonGuardedBody(); });
  mdb_env_set_mapsize(env, llvm::alignTo(mapSize, 1 << 20));
  const int code = guarded(
      [&] { return mdb_env_open(env, path.c_str(), flags | MDB_NOSUBDIR | MDB_NOLOCK, 0600); });
  if (int fd = -1; code == 0 && mdb_env_get_fd(env, &fd) == 0)
    ::fcntl(fd, F_SETFD, FD_CLOEXEC);
  return code;
}

void closeEnvironment(MDB_env*& env) {
  std::ignore = runGuarded([&] { mdb_env_close(env); });
  env = nullptr;
}

Error failure(const std::string& path, const char* action, int code) {
  // EBADF comes of an empty file, which LMDB tries to set up even when it may only read.
  if (code < 0 || code == ENOENT || code == EINVAL || code == EBADF)
    return damageIn(path);
  if (code == EIO && freeBytesAt(path) < (1 << 20)) // LMDB's word for a short write.
    code = ENOSPC;
  return systemError(Twine("cannot ") + action + " " + path, code);
}

int begin(MDB_env* env, unsigned flags, MDB_txn*& transaction) {
  if (const int code = mdb_txn_begin(env, nullptr, flags, &transaction))
    return code;
  MDB_dbi database = mainDatabase;
  return mdb_dbi_open(transaction, nullptr, 0, &database);
}

int putAll(MDB_env* env, ArrayRef<Row> rows, unsigned flags) {
  MDB_txn* transaction = nullptr;
  if (const int code = begin(env, 0, transaction))
    return code;
  for (const Row& row : rows) {
    MDB_val key = toValue(row.key), value = toValue(row.value);
    if (const int code = mdb_put(transaction, mainDatabase, &key, &value, flags)) {
      mdb_txn_abort(transaction);
      return code;
    }
  }
  return mdb_txn_commit(transaction);
}

Error write(const std::string& path, ArrayRef<Row> rows, RowOrder order) {
  uint64_t room = mapSlack;
  for (const Row& row : rows)
    room += 2 * (row.key.size() + row.value.size());
  for (;; room *= 4) {
    // Without MDB_WRITEMAP pages go out through write(), so a full disk is an error, not a SIGBUS.
    MDB_env* env = nullptr;
    int code = openEnvironment(env, path, MDB_NOSYNC, fileSize(path) + room);
    if (code == 0)
      code = guarded([&] { return putAll(env, rows, order == RowOrder::Any ? 0 : MDB_APPEND); });
    closeEnvironment(env);
    if (code != MDB_MAP_FULL)
      return code == 0 ? Error::success() : failure(path, "write", code);
  }
}

int copyRowsAfter(MDB_cursor* cursor, StringRef after, std::vector<Row>& rows) {
  constexpr size_t sliceBytes = 64 << 10;
  MDB_val key = toValue(after), value{};
  int code = mdb_cursor_get(cursor, &key, &value, after.empty() ? MDB_FIRST : MDB_SET_RANGE);
  if (code == 0 && StringRef(static_cast<const char*>(key.mv_data), key.mv_size) == after)
    code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
  for (size_t bytes = 0; code == 0 && bytes < sliceBytes;) {
    Row& row = rows.emplace_back();
    // Keys that must ascend keep a damaged tree from leading in circles.
    if (copyOut(key, row.key) != 0 || copyOut(value, row.value) != 0 ||
        row.key <= (rows.size() == 1 ? after : StringRef(rows[rows.size() - 2].key)))
      return MDB_CORRUPTED;
    bytes += row.key.size() + row.value.size();
    code = mdb_cursor_get(cursor, &key, &value, MDB_NEXT);
  }
  return code == MDB_NOTFOUND ? 0 : code;
}

} // namespace

TableReader::~TableReader() { close(); }

void TableReader::close() {
  if (env_ != nullptr)
    closeEnvironment(env_);
}

Expected<std::optional<std::string>> TableReader::get(StringRef key) {
  std::optional<std::string> result;
  CAIRN_TRY(read([&](MDB_txn* transaction) {
    result.reset();
    MDB_val wanted = toValue(key), value{};
    const int code = mdb_get(transaction, mainDatabase, &wanted, &value);
    if (code == 0)
      return copyOut(value, result.emplace());
    return code == MDB_NOTFOUND ? 0 : code;
  }));
  return result;
}

Expected<std::vector<Row>> TableReader::rowsAfter(StringRef key) {
  std::vector<Row> rows;
  CAIRN_TRY(read([&](MDB_txn* transaction) {
    rows.clear();
    MDB_cursor* cursor = nullptr;
    if (const int code = mdb_cursor_open(transaction, mainDatabase, &cursor))
      return code;
    const int code = guarded([&] { return copyRowsAfter(cursor, key, rows); });
    mdb_cursor_close(cursor);
    return code;
  }));
  return rows;
}

Error TableReader::read(function_ref<int(MDB_txn*)> body) {
  const std::lock_guard lock(mutex_);
  // One failure proves nothing: the file may have grown or been replaced just then.
  constexpr int maxFailures = 3, maxAttempts = 1000;
  int code = 0;
  for (int attempts = 0, failures = 0; failures < maxFailures; ++attempts) {
    if (attempts == maxAttempts)
      return systemError("cannot read " + path_, EBUSY);
    const auto file = statPath(path_);
    code = file ? attempt(*file, body) : errno;
    if (code == 0)
      return Error::success();
    if (code != overtaken) {
      close();
      ++failures;
    }
  }
  if (code == ENOMEM) // A damaged header can ask for any amount of address space.
    CAIRN_TRY(auditTableHeader(path_));
  return failure(path_, "read", code);
}

int TableReader::attempt(const FileStat& file, function_ref<int(MDB_txn*)> body) {
  if (env_ == nullptr || file.identity != identity_) {
    close();
    if (const int code = openEnvironment(env_, path_, MDB_RDONLY, file.size + mapSlack))
      return code;
    identity_ = file.identity;
  }
  MDB_txn* transaction = nullptr;
  if (const int code = guarded([&] { return begin(env_, MDB_RDONLY, transaction); }))
    return code;
  const size_t snapshot = mdb_txn_id(transaction);
  const int code = guarded([&] { return body(transaction); });
  mdb_txn_abort(transaction);
  std::atomic_thread_fence(std::memory_order_acquire);
  MDB_envinfo now{};
  if (const int failed = guarded([&] { return mdb_env_info(env_, &now); }))
    return failed;
  return now.me_last_txnid - snapshot < 2 ? code : overtaken;
}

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
