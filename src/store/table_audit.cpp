#include "store/table_audit.h"

#include "store/files.h"
#include "store/table_pages.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

/// The part of a tree to check. Nothing for `keys` means all of it.
struct Span {
  std::optional<ArrayRef<StringRef>> keys;
  StringRef low, high; ///< Its keys lie in [low, high). An empty bound is no bound.
};

bool ascendWithin(ArrayRef<Node> nodes, const Span& span) {
  for (size_t i = 1; i < nodes.size(); ++i)
    if (nodes[i - 1].key >= nodes[i].key)
      return false;
  return !nodes.empty() && nodes.front().key >= span.low &&
         (span.high.empty() || nodes.back().key < span.high);
}

/// The free list's keys are the numbers of past transactions.
bool ascendAsNumbers(ArrayRef<Node> nodes, uint64_t highest) {
  uint64_t last = 0;
  for (const Node& node : nodes) {
    if (node.key.size() != sizeof last || readStruct<uint64_t>(node.key) <= last)
      return false;
    last = readStruct<uint64_t>(node.key);
  }
  return last <= highest;
}

class Auditor {
public:
  Auditor(const PageFile& file, const Snapshot& snapshot) : file_(file), snapshot_(snapshot) {}

  Error run(std::optional<ArrayRef<StringRef>> keys) {
    // Pages that were freed in the transaction that made them may lie beyond the file's end.
    const uint64_t filePages = statFd(file_.fd()).value_or(FileStat{}).size / PageFile::pageSize();
    CAIRN_TRY(file_.expect(snapshot_.lastPage < 2 * filePages + 4096));
    seen_.resize(snapshot_.lastPage + 1);
    if (!keys)
      ::posix_fadvise(file_.fd(), 0, 0, POSIX_FADV_WILLNEED);
    CAIRN_TRY(claim(0, headerPages));
    CAIRN_TRY(checkTree(snapshot_.freeList, {}));
    CAIRN_TRY(checkTree(snapshot_.table, {keys}));
    return file_.expect(keys || seen_.all());
  }

private:
  /// No page may be reached twice.
  Error claim(uint64_t first, uint64_t count) {
    CAIRN_TRY(file_.expect(first < seen_.size() && count <= seen_.size() - first &&
                           seen_.find_first_in(first, first + count) == -1));
    seen_.set(first, first + count);
    return Error::success();
  }

  Error checkTree(const Tree& tree, const Span& span) {
    rows_ = 0;
    if (tree.depth > 0)
      CAIRN_TRY(checkPage(tree, tree.root, tree.depth, span));
    return file_.expect(span.keys || rows_ == tree.rows);
  }

  Error checkPage(const Tree& tree, uint64_t number, unsigned height, const Span& span) {
    Page page;
    CAIRN_TRY(claim(number, 1));
    CAIRN_TRY(file_.readPage(number, height, page));
    const ArrayRef<Node> nodes = page.nodes, keyed = nodes.drop_front(height == 1 ? 0 : 1);
    const bool isFreeList = &tree == &snapshot_.freeList;
    CAIRN_TRY(file_.expect(isFreeList ? ascendAsNumbers(keyed, snapshot_.transaction)
                                      : ascendWithin(keyed, span)));
    if (height > 1)
      return checkChildren(tree, nodes, height, span);
    rows_ += nodes.size();
    for (const Node& node : nodes) {
      if (node.page != 0 && (!span.keys || llvm::binary_search(*span.keys, node.key))) {
        CAIRN_ASSIGN(const uint64_t count, file_.countOverflowPages(node));
        CAIRN_TRY(claim(node.page, count));
      }
      if (isFreeList)
        CAIRN_TRY(checkFreePages(node));
    }
    return Error::success();
  }

  Error checkChildren(const Tree& tree, ArrayRef<Node> nodes, unsigned height, const Span& span) {
    std::optional<ArrayRef<StringRef>> rest = span.keys;
    for (size_t i = 0; i < nodes.size(); ++i) {
      const bool isLast = i + 1 == nodes.size();
      Span part{{}, i == 0 ? span.low : nodes[i].key, isLast ? span.high : nodes[i + 1].key};
      if (rest) {
        part.keys = rest->take_while([&](StringRef key) { return isLast || key < part.high; });
        rest = rest->drop_front(part.keys->size());
      }
      if (!rest || !part.keys->empty())
        CAIRN_TRY(checkPage(tree, nodes[i].page, height - 1, part));
    }
    return Error::success();
  }

  /// The value is a count, and that many page numbers in descending order.
  Error checkFreePages(const Node& node) {
    constexpr size_t word = sizeof(uint64_t);
    CAIRN_ASSIGN(const std::string list, file_.readValue(node));
    CAIRN_TRY(file_.expect(list.size() >= word && readStruct<uint64_t>(list) < list.size() / word));
    uint64_t previous = UINT64_MAX;
    for (uint64_t i = 1, count = readStruct<uint64_t>(list); i <= count; ++i) {
      const auto page = readStruct<uint64_t>(list, i * word);
      CAIRN_TRY(file_.expect(page < std::exchange(previous, page)));
      CAIRN_TRY(claim(page, 1));
    }
    return Error::success();
  }

  const PageFile& file_;
  const Snapshot& snapshot_;
  llvm::BitVector seen_;
  uint64_t rows_ = 0;
};

Error audit(const std::string& path, std::optional<ArrayRef<StringRef>> keys) {
  CAIRN_ASSIGN(const PageFile file, PageFile::open(path));
  CAIRN_ASSIGN(const Snapshots snapshots, file.readSnapshots());
  return Auditor(file, snapshots.newest).run(keys);
}

} // namespace

Error auditTablePaths(const std::string& path, std::vector<StringRef> keys) {
  llvm::sort(keys);
  return audit(path, keys);
}

Error auditWholeTable(const std::string& path) { return audit(path, std::nullopt); }

} // namespace cairn::store
