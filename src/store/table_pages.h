// Reads the pages of an LMDB file with pread, and trusts nothing in them. This is the only place
// that knows LMDB's layout (data version 1, 64 bits, the machine's byte order; see MDB_meta,
// MDB_page and MDB_node in mdb.c).
//
//   file   = header header page*     transaction T writes header T mod 2, each in a page of its own
//   page   = number:8 pad:2 flags:2 lower:2 upper:2 nodeOffset:2* gap node*
//          | number:8 pad:2 flags:2 pageCount:4 value               overflow pages
//   node   = childPage:6 keySize:2 key                              in a branch page
//          | valueSize:4 flags:2 keySize:2 key (value | page:8)     in a leaf page
#pragma once

#include "support/file.h"

#include <llvm/ADT/SmallVector.h>

#include <array>
#include <memory>

namespace cairn::store {

constexpr uint64_t headerPages = 2;
constexpr size_t maxValueSize = 8 << 20;

struct Tree {
  uint32_t pageSize;
  uint16_t flags, depth;
  uint64_t branchPages, leafPages, overflowPages, rows, root;

  bool operator==(const Tree&) const = default;
};

/// What one transaction left.
struct Snapshot {
  Tree freeList, table;
  uint64_t lastPage, transaction;

  bool operator==(const Snapshot&) const = default;
};

struct Snapshots {
  Snapshot newest, previous;
};

/// It points into its page.
struct Node {
  StringRef key;
  StringRef inlineValue;
  uint64_t page = 0; ///< A branch's child, or a value's first overflow page; otherwise 0.
  uint32_t valueSize = 0;
};

struct Page {
  uint64_t number = 0; ///< 0 until it has been read.
  std::unique_ptr<char[]> bytes;
  llvm::SmallVector<Node, 96> nodes; ///< Never empty. A branch's first key means nothing.
};

/// Whatever does not fit the layout is Damage, and so is a missing file.
class PageFile {
public:
  static Expected<PageFile> open(const std::string& path);

  int fd() const { return fd_.get(); }
  static size_t pageSize();
  /// Success if `sound`, and otherwise Damage.
  Error expect(bool sound) const;

  Expected<Snapshots> readSnapshots() const;
  /// `height` is 1 for a leaf.
  Error readPage(uint64_t number, unsigned height, Page& page) const;
  Expected<std::string> readValue(const Node& node) const;
  Expected<uint64_t> countOverflowPages(const Node& node) const;

private:
  PageFile(std::string path, Fd fd) : path_(std::move(path)), fd_(std::move(fd)) {}
  Error read(uint64_t page, size_t offset, llvm::MutableArrayRef<char> buffer) const;
  template <class T> Expected<T> readFront(uint64_t page) const;

  std::string path_;
  Fd fd_;
};

} // namespace cairn::store
