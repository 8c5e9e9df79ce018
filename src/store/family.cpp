#include "store/family.h"

#include "support/bytes.h"

#include <llvm/ADT/STLExtras.h>

namespace cairn::store {
namespace {

/// So many fit in half a page of the index, above which a hint takes whole pages.
constexpr size_t maxMembers = 24;
constexpr double leastShare = 0.15;
/// A hit decodes the base too.
constexpr double largestBase = 2;

} // namespace

Family::Member Family::Member::of(const Name& name, StringRef image) {
  return {name, llvm::support::ulittle32_t(image.size()), objcodec::Sketch::of(image)};
}

Family::Family(StringRef hint) {
  for (size_t at = 0; at + sizeof(Member) <= hint.size(); at += sizeof(Member))
    members_.push_back(readStruct<Member>(hint, at));
}

std::string Family::hint() const { return bytesOfAll(members_).str(); }

std::optional<Name> Family::closestTo(const Member& other) const {
  std::optional<Name> closest;
  double best = leastShare;
  for (const Member& member : members_) {
    const double size = static_cast<double>(member.imageSize) / other.imageSize;
    const double likeness = member.sketch.likeness(other.sketch);
    // Of what both have together, to the share of `other` that the member has.
    const double share = likeness / (1 + likeness) * (1 + size);
    if (share > best && size <= largestBase) {
      best = share;
      closest = member.name;
    }
  }
  return closest;
}

void Family::add(const Member& member) {
  llvm::erase_if(members_, [&](const Member& other) { return other.name == member.name; });
  members_.insert(members_.begin(), member);
  members_.resize(std::min(members_.size(), maxMembers));
}

} // namespace cairn::store
