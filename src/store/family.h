// The latest objects of one family that are fit to be bases, each with its sketch. A build stores
// its objects close together, and they share the same headers, so a short list finds good ones.
//
//   hint   = member*                           newest first
//   member = name:21 imageSize:4 sketch:56
#pragma once

#include "objcodec/sketch.h"
#include "store/name.h"

#include <llvm/Support/Endian.h>

namespace cairn::store {

class Family {
public:
  struct Member {
    Name name;
    llvm::support::ulittle32_t imageSize;
    objcodec::Sketch sketch;

    static Member of(const Name& name, StringRef image);
  };

  static HintKey keyOf(StringRef family) { return {Hasher("family").add(family).finish()}; }
  explicit Family(StringRef hint);
  std::string hint() const;

  /// The member that has most in common with `other`, if that is enough to be worth a try.
  std::optional<Name> closestTo(const Member& other) const;
  void add(const Member& member);

private:
  std::vector<Member> members_;
};

} // namespace cairn::store
