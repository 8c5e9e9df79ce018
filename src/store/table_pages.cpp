#include "store/table_pages.h"

#include "store/damage.h"
#include "store/files.h"

#include <llvm/Support/MathExtras.h>

#include <lmdb.h>
#include <unistd.h>

namespace cairn::store {
namespace {

static_assert(MDB_VERSION_MAJOR == 0 && MDB_VERSION_MINOR == 9, "the layout may have changed");

constexpr uint16_t branchPage = 1, leafPage = 2, overflowPage = 4, bigValueNode = 1;
constexpr uint32_t magic = 0xBEEFC0DE, dataVersion = 1;
constexpr uint64_t noPage = UINT64_MAX;
/// Far above any real page or transaction, and low enough that no offset overflows.
constexpr uint64_t numberLimit = uint64_t{1} << 44;

struct PageHead {
  uint64_t number;
  uint16_t pad, flags, lower, upper;
};

struct NodeHead {
  uint32_t size;
  uint16_t flags, keySize;
};

struct Header {
  PageHead page;
  uint32_t magic, version;
  uint64_t address, mapSize;
  Snapshot snapshot;
};

bool isPlausible(const Tree& tree) {
  return tree.root == noPage ? tree.depth == 0 && tree.rows == 0
                             : tree.root >= headerPages && tree.depth > 0 && tree.depth < 32;
}

bool isPlausible(const Header& header) {
  const Snapshot& snapshot = header.snapshot;
  return header.magic == magic && header.version == dataVersion &&
         snapshot.freeList.pageSize == PageFile::pageSize() &&
         snapshot.freeList.flags == (MDB_INTEGERKEY | MDB_NOSUBDIR) && snapshot.table.flags == 0 &&
         snapshot.transaction < numberLimit && isPlausible(snapshot.freeList) &&
         isPlausible(snapshot.table);
}

/// The nodes must fill the page's upper part exactly.
bool parseNodes(StringRef page, uint64_t number, bool isLeaf, llvm::SmallVectorImpl<Node>& nodes) {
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
    const auto fixed = readStruct<NodeHead>(page, offset);
    const bool overflows = isLeaf && fixed.flags == bigValueNode;
    const size_t valueAt = keyAt + fixed.keySize;
    const size_t end = valueAt + (overflows ? sizeof(uint64_t) : isLeaf ? fixed.size : 0);
    if ((isLeaf && fixed.flags > bigValueNode) || end > page.size())
      return false;
    Node node{.key = page.slice(keyAt, valueAt), .valueSize = isLeaf ? fixed.size : 0};
    if (!isLeaf)
      node.page = fixed.size | uint64_t{fixed.flags} << 32;
    else if (overflows)
      node.page = readStruct<uint64_t>(page, valueAt);
    else
      node.inlineValue = page.slice(valueAt, end);
    if ((overflows || !isLeaf) && node.page < headerPages)
      return false;
    nodes.push_back(node);
    filled += llvm::alignTo(end - offset, 2);
  }
  return filled == page.size() - head.upper;
}

} // namespace

Expected<PageFile> PageFile::open(const std::string& path) {
  CAIRN_ASSIGN(Fd fd, openExisting(path));
  return PageFile(path, std::move(fd));
}

size_t PageFile::pageSize() { return std::min(::getpagesize(), 0x8000); }

Error PageFile::expect(bool sound) const { return sound ? Error::success() : damageIn(path_); }

Error PageFile::read(uint64_t page, size_t offset, llvm::MutableArrayRef<char> buffer) const {
  CAIRN_TRY(expect(page < numberLimit));
  CAIRN_ASSIGN(const size_t count, readAt(fd_.get(), path_, page * pageSize() + offset, buffer));
  return expect(count == buffer.size());
}

template <class T> Expected<T> PageFile::readFront(uint64_t page) const {
  T value{};
  CAIRN_TRY(read(page, 0, {reinterpret_cast<char*>(&value), sizeof value}));
  return value;
}

Expected<Snapshots> PageFile::readSnapshots() const {
  CAIRN_ASSIGN(const Header even, readFront<Header>(0));
  CAIRN_ASSIGN(const Header odd, readFront<Header>(1));
  const bool oddIsNewest = even.snapshot.transaction < odd.snapshot.transaction;
  const Snapshots found =
      oddIsNewest ? Snapshots{odd.snapshot, even.snapshot} : Snapshots{even.snapshot, odd.snapshot};
  CAIRN_TRY(expect(isPlausible(even) && isPlausible(odd) &&
                   (found.newest.transaction % 2 == 1) == oddIsNewest));
  return found;
}

Error PageFile::readPage(uint64_t number, unsigned height, Page& page) const {
  if (!page.bytes)
    page.bytes = std::make_unique_for_overwrite<char[]>(pageSize());
  page.number = 0;
  page.nodes.clear();
  CAIRN_TRY(read(number, 0, {page.bytes.get(), pageSize()}));
  CAIRN_TRY(expect(parseNodes({page.bytes.get(), pageSize()}, number, height == 1, page.nodes)));
  page.number = number;
  return Error::success();
}

Expected<std::string> PageFile::readValue(const Node& node) const {
  if (node.page == 0)
    return node.inlineValue.str();
  CAIRN_TRY(expect(node.valueSize <= maxValueSize));
  std::string value(node.valueSize, '\0');
  CAIRN_TRY(read(node.page, sizeof(PageHead), {value.data(), value.size()}));
  return value;
}

Expected<uint64_t> PageFile::countOverflowPages(const Node& node) const {
  CAIRN_ASSIGN(const PageHead head, readFront<PageHead>(node.page));
  const uint64_t count = head.lower | uint64_t{head.upper} << 16;
  CAIRN_TRY(expect(head.number == node.page && head.flags == overflowPage &&
                   sizeof head + node.valueSize <= count * pageSize()));
  return count;
}

} // namespace cairn::store
