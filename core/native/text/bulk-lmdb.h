// Fills a new LMDB without a call from JavaScript for each entry.
#pragma once
#include <fcntl.h>
#include <lmdb.h>

#include <cerrno>

#include "job.h"

namespace boxwood {

// Throws a system's or LMDB's error, with the number as its code.
inline void CheckLmdb(int status) {
  if (status != 0) throw Failure(std::to_string(status), mdb_strerror(status));
}

class BulkLmdb {
 public:
  BulkLmdb() { CheckLmdb(mdb_env_create(&env_)); }
  BulkLmdb(const BulkLmdb&) = delete;

  ~BulkLmdb() {
    if (transaction_) mdb_txn_abort(transaction_);
    mdb_env_close(env_);
  }

  void Open(const std::string& folder, size_t content_bytes) {
    // Address space only. A value just over half a page takes a whole one, and long keys recur in the branches.
    CheckLmdb(mdb_env_set_mapsize(env_, (4 * content_bytes + (64 << 20)) & ~size_t{0xffff}));
    CheckLmdb(mdb_env_open(env_, folder.c_str(), MDB_NOSYNC | MDB_NOLOCK, 0666));
  }

  // Returns the buffer for the value. Keys must ascend.
  char* Put(std::string_view key, size_t value_bytes) {
    if (pending_bytes_ > kTransactionBytes) Commit();
    if (!transaction_) Begin();
    MDB_val lmdb_key{key.size(), const_cast<char*>(key.data())}, value{value_bytes, nullptr};
    CheckLmdb(mdb_cursor_put(cursor_, &lmdb_key, &value, MDB_RESERVE | MDB_APPEND));
    pending_bytes_ += key.size() + value_bytes;
    return static_cast<char*>(value.mv_data);
  }

  void Commit() {
    if (transaction_) CheckLmdb(mdb_txn_commit(std::exchange(transaction_, nullptr)));
    pending_bytes_ = 0;
#ifdef __linux__
    // The disk catches up while we work, so that the final sync has little left to do.
    if (int descriptor; mdb_env_get_fd(env_, &descriptor) == 0)
      sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE);
#endif
  }

 private:
  // LMDB holds a transaction's pages in memory, and uses them again in the next.
  static constexpr size_t kTransactionBytes = 4 << 20;

  void Begin() {
    MDB_dbi database;
    CheckLmdb(mdb_txn_begin(env_, nullptr, 0, &transaction_));
    CheckLmdb(mdb_dbi_open(transaction_, nullptr, 0, &database));
    CheckLmdb(mdb_cursor_open(transaction_, database, &cursor_));
  }

  MDB_env* env_ = nullptr;
  MDB_txn* transaction_ = nullptr;
  MDB_cursor* cursor_ = nullptr;
  size_t pending_bytes_ = 0;
};

}  // namespace boxwood
