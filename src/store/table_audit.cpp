#include "store/table_audit.h"

#include "store/damage.h"
#include "store/files.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

#include <cstring>

#include <lmdb.h>
#include <unistd.h>

namespace cairn::store {
namespace {

static_assert(MDB_VERSION_MAJOR == 0 && MDB_VERSION_MINOR == 9, "the layout may have changed");

constexpr uint16_t branchPage = 1, leafPage = 2, overflowPage = 4, bigValueNode = 1;
constexpr uint32_t magic = 0xBEEFC0DE, dataVersion = 1;
constexpr uint64_t headerPages = 2, noPage = UINT64_MAX;

struct PageHead {
  uint64_t number;
  uint16_t pad, flags, lower, upper; ///< In an overflow page the last two hold its page count.
};

struct NodeHead {
  uint32_t size;
  uint16_t flags, keySize;
};

struct Tree {
  uint32_t pageSize;
  uint16_t flags, depth;
  uint64_t branchPages, leafPages, overflowPages, rows, root;
};

struct Header {
  PageHead page;
  uint32_t magic, version;
  uint64_t address, mapSize;
  Tree freeList, table;
  uint64_t lastPage, transaction;
};

struct Node {
  NodeHead head;
  StringRef key;
  StringRef value; ///< In a leaf: the value, or the number of its first overflow page.

  uint64_t child() const { return head.size | uint64_t{head.flags} << 32; }
};

/// The part of a tree to check. Nothing for `keys` means all of it.
struct Span {
  std::optional<ArrayRef<StringRef>> keys;
  StringRef low, high; ///< Its keys lie in [low, high). An empty bound is no bound.
};

class Auditor {
public:
  Auditor(const std::string& path, Fd fd) : path_(path), fd_(std::move(fd)) {}

  bool readHeader() {
    std::array<Header, headerPages> headers{};
    for (size_t i = 0; i < headers.size(); ++i) {
      if (!read(i * pageSize_, {reinterpret_cast<char*>(&headers[i]), sizeof(Header)}) ||
          headers[i].magic != magic || headers[i].version != dataVersion)
        return false;
      if (headers[i].freeList.pageSize != pageSize_)
        return false;
    }
    const size_t newest = headers[0].transaction < headers[1].transaction ? 1 : 0;
    header_ = headers[newest];
    // Pages that were freed in the transaction that made them may lie beyond the file's end.
    const uint64_t filePages = statFd(fd_.get()).value_or(FileStat{}).size / pageSize_;
    return header_.lastPage >= headerPages - 1 && header_.lastPage < 2 * filePages + 4096 &&
           header_.transaction % 2 == newest && header_.transaction < uint64_t{1} << 48 &&
           header_.table.flags == 0 && header_.freeList.flags == (MDB_INTEGERKEY | MDB_NOSUBDIR);
  }

  bool checkTrees(std::optional<ArrayRef<StringRef>> keys) {
    seen_.resize(header_.lastPage + 1);
    if (!keys)
      ::posix_fadvise(fd_.get(), 0, 0, POSIX_FADV_WILLNEED);
    return claim(0, headerPages) && checkTree(header_.freeList, {}) &&
           checkTree(header_.table, {keys}) && (keys || seen_.all());
  }

  Error verdict(bool sound) {
    if (readErrno_ != 0)
      return systemError("cannot read " + path_, readErrno_);
    return sound ? Error::success() : damageIn(path_);
  }

private:
  bool read(uint64_t offset, llvm::MutableArrayRef<char> buffer) {
    Expected<size_t> count = readAt(fd_.get(), offset, buffer);
    if (count)
      return *count == buffer.size();
    readErrno_ = llvm::errorToErrorCode(count.takeError()).value();
    return false;
  }

  /// No page may be reached twice.
  bool claim(uint64_t first, uint64_t count) {
    if (first >= seen_.size() || count > seen_.size() - first ||
        seen_.find_first_in(first, first + count) != -1)
      return false;
    seen_.set(first, first + count);
    return true;
  }

  bool checkTree(const Tree& tree, const Span& span) {
    rows_ = 0;
    if (tree.root == noPage)
      return tree.depth == 0 && tree.rows == 0;
    return tree.depth > 0 && tree.depth < 32 && checkPage(tree, tree.root, tree.depth, span) &&
           (span.keys || rows_ == tree.rows);
  }

  bool checkPage(const Tree& tree, uint64_t number, unsigned height, const Span& span) {
    const auto buffer = std::make_unique_for_overwrite<char[]>(pageSize_);
    const bool isLeaf = height == 1, isFreeList = &tree == &header_.freeList;
    llvm::SmallVector<Node, 96> nodes;
    if (!claim(number, 1) || !read(number * pageSize_, {buffer.get(), pageSize_}) ||
        !parsePage({buffer.get(), pageSize_}, number, isLeaf, nodes))
      return false;
    // A branch's first key is never looked at.
    const ArrayRef<Node> keyed = ArrayRef(nodes).drop_front(isLeaf ? 0 : 1);
    if (!(isFreeList ? ascendAsNumbers(keyed) : ascendWithin(keyed, span)))
      return false;
    if (isLeaf) {
      rows_ += nodes.size();
      return llvm::all_of(nodes, [&](const Node& node) {
        if (isFreeList)
          return checkFreePages(node);
        return (span.keys && !llvm::binary_search(*span.keys, node.key)) || checkValue(node);
      });
    }
    std::optional<ArrayRef<StringRef>> rest = span.keys;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const bool isLast = i + 1 == nodes.size();
      Span part{{}, i == 0 ? span.low : nodes[i].key, isLast ? span.high : nodes[i + 1].key};
      if (rest) {
        part.keys = rest->take_while([&](StringRef key) { return isLast || key < part.high; });
        rest = rest->drop_front(part.keys->size());
      }
      if ((!rest || !part.keys->empty()) && !checkPage(tree, nodes[i].child(), height - 1, part))
        return false;
    }
    return true;
  }

  /// The nodes must fill the page's upper part exactly.
  static bool parsePage(StringRef page, uint64_t number, bool isLeaf,
                        llvm::SmallVectorImpl<Node>& nodes) {
    const auto head = readStruct<PageHead>(page);
    if (head.number != number || head.flags != (isLeaf ? leafPage : branchPage) ||
        head.lower <= sizeof head || head.lower % 2 != 0 || head.lower > head.upper ||
        head.upper > page.size())
      return false;
    uint64_t filled = 0;
    for (size_t at = sizeof head; at < head.lower; at += 2) {
      const size_t offset = readStruct<uint16_t>(page, at), keyAt = offset + sizeof(NodeHead);
      if (offset < head.upper || offset % 2 != 0 || keyAt > page.size())
        return false;
      const auto node = readStruct<NodeHead>(page, offset);
      size_t valueSize = 0;
      if (isLeaf)
        valueSize = node.flags == bigValueNode ? sizeof(uint64_t) : node.size;
      if ((isLeaf && node.flags > bigValueNode) || keyAt + node.keySize + valueSize > page.size())
        return false;
      nodes.push_back(
          {node, page.substr(keyAt, node.keySize), page.substr(keyAt + node.keySize, valueSize)});
      filled += llvm::alignTo(sizeof node + node.keySize + valueSize, 2);
    }
    return filled == page.size() - head.upper;
  }

  static bool ascendWithin(ArrayRef<Node> nodes, const Span& span) {
    for (size_t i = 1; i < nodes.size(); ++i)
      if (nodes[i - 1].key >= nodes[i].key)
        return false;
    return !nodes.empty() && nodes.front().key >= span.low &&
           (span.high.empty() || nodes.back().key < span.high);
  }

  /// The free list's keys are the numbers of past transactions.
  bool ascendAsNumbers(ArrayRef<Node> nodes) const {
    uint64_t last = 0;
    for (const Node& node : nodes) {
      if (node.key.size() != sizeof last || readStruct<uint64_t>(node.key) <= last)
        return false;
      last = readStruct<uint64_t>(node.key);
    }
    return last <= header_.transaction;
  }

  bool checkValue(const Node& node) {
    if (node.head.flags != bigValueNode)
      return true;
    const auto first = readStruct<uint64_t>(node.value);
    PageHead head{};
    if (first >= seen_.size() ||
        !read(first * pageSize_, {reinterpret_cast<char*>(&head), sizeof head}))
      return false;
    const uint64_t count = head.lower | uint64_t{head.upper} << 16;
    return head.number == first && head.flags == overflowPage && claim(first, count) &&
           sizeof head + node.head.size <= count * pageSize_;
  }

  /// The value is a count, and that many page numbers in descending order.
  bool checkFreePages(const Node& node) {
    if (!checkValue(node))
      return false;
    std::string spilled;
    StringRef list = node.value;
    if (node.head.flags == bigValueNode) {
      spilled.resize(node.head.size);
      const uint64_t start = readStruct<uint64_t>(node.value) * pageSize_ + sizeof(PageHead);
      if (!read(start, {spilled.data(), spilled.size()}))
        return false;
      list = spilled;
    }
    constexpr size_t word = sizeof(uint64_t);
    if (list.size() < word || readStruct<uint64_t>(list) >= list.size() / word)
      return false;
    uint64_t previous = noPage;
    for (uint64_t i = 1, count = readStruct<uint64_t>(list); i <= count; ++i) {
      const auto page = readStruct<uint64_t>(list, i * word);
      if (page >= std::exchange(previous, page) || !claim(page, 1))
        return false;
    }
    return true;
  }

  const std::string& path_;
  Fd fd_;
  const size_t pageSize_ = std::min(::getpagesize(), 0x8000);
  Header header_{};
  llvm::BitVector seen_;
  uint64_t rows_ = 0;
  int readErrno_ = 0;
};

Error audit(const std::string& path, function_ref<bool(Auditor&)> more) {
  Fd fd(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!fd)
    return errno == ENOENT ? damageIn(path) : systemError("cannot open " + path);
  Auditor auditor(path, std::move(fd));
  return auditor.verdict(auditor.readHeader() && more(auditor));
}

} // namespace

Error auditTableHeader(const std::string& path) {
  return audit(path, [](Auditor&) { return true; });
}

Error auditTablePaths(const std::string& path, std::vector<StringRef> keys) {
  llvm::sort(keys);
  return audit(path, [&](Auditor& auditor) { return auditor.checkTrees(ArrayRef(keys)); });
}

Error auditWholeTable(const std::string& path) {
  return audit(path, [](Auditor& auditor) { return auditor.checkTrees(std::nullopt); });
}

} // namespace cairn::store
