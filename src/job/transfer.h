// Takes a result from one checkout to another, where it must be exactly what the compiler would
// give. docs/checkouts.md lists the ways in which a path can show, and what is done about each.
#pragma once

#include "job/checkout.h"
#include "job/execution.h"
#include "job/portable_command.h"

namespace cairn {

/// What a job had to go on. With its `JobProduct` it is all that another checkout or machine needs.
struct Provenance {
  std::string root;
  PathReach reach = PathReach::Unknown;
  std::string facts; ///< A FactList's bytes.
  uint64_t microseconds = 0;

  static auto fields(auto& self) {
    return std::tie(self.root, self.reach, self.facts, self.microseconds);
  }
};

struct JobProduct {
  std::string out;
  std::string err;
  std::vector<OutputFile> outputs;

  static auto fields(auto& self) { return std::tie(self.out, self.err, self.outputs); }
};

/// What ties a result to the checkout that made it: the kind, and the flag or file behind it.
struct Knot {
  Tie tie;
  std::string detail;
};

/// One result on its way into the checkout of the job at hand.
class Transfer {
public:
  /// `facts` are as the other checkout had them.
  Transfer(const PortableCommand& command, const CompilePlan& plan, rebase::Move move,
           PathReach reach, std::vector<Fact> facts)
      : command_(command), plan_(plan), move_(std::move(move)), reach_(reach),
        facts_(std::move(facts)) {}

  /// What must hold here.
  std::vector<Fact> facts() const;
  /// Once those hold: what ties the result to the other checkout, whatever it is.
  std::optional<Knot> findKnot() const;
  /// Makes the product this checkout's.
  std::optional<Knot> rewrite(JobProduct& product) const;

private:
  bool isLink() const { return plan_.source.empty(); }
  bool mapsWholeRoot(bool PrefixMap::* kind) const;
  std::vector<std::string> inputs() const;
  /// Whether any input in the checkout is named by a path that holds the root.
  bool hasAbsoluteInputs() const;
  std::optional<Knot> findKnotInFlags() const;
  std::optional<Knot> findKnotInInputs() const;
  bool mayExpandToRoot() const;
  std::optional<Knot> rewriteObject(std::string& bytes) const;

  const PortableCommand& command_;
  const CompilePlan& plan_;
  rebase::Move move_;
  PathReach reach_;
  std::vector<Fact> facts_;
};

} // namespace cairn
