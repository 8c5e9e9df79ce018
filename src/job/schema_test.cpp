#include "job/keys.h"
#include "job/schema.h"

#include <gtest/gtest.h>
#include <llvm/ADT/StringExtras.h>

namespace cairn {
namespace {

TEST(SchemaTest, CandidatesComeBackWhetherOrNotTheirKeysFollow) {
  const ActionKey quick{Digest::of("quick")}, other{Digest::of("other")};
  const Candidates before{{{jobKey(quick, objectId("a")), objectId("a")}, {other, objectId("b")}},
                          quick};
  const Candidates after = fromObject<Candidates>(toObject(before)).value();
  ASSERT_EQ(after.all.size(), 2U);
  EXPECT_EQ(after.quick, quick);
  EXPECT_EQ(after.all[0].job, before.all[0].job);
  EXPECT_EQ(after.all[1].job, other);
  EXPECT_EQ(after.all[1].facts, objectId("b"));
}

TEST(SchemaTest, AnIncludeTreeComesBackWithEachContentStoredOnce) {
  using enum IncludeTree::Use;
  const IncludeTree tree{{"-cc1"},
                         {{"/a", true, {}, 1},
                          {"/a/x.h", false, objectId("a"), 2},
                          {"/b/x.h", false, objectId("b"), 3},
                          {"/link.h", false, objectId("a"), 2}},
                         {{0, Entered, "", 3},
                          {1, Entered, "x.h", 2, true},
                          {1, Skipped, "a/x.h", 1},
                          {2, Probed, "x.h", std::nullopt},
                          {2, Embedded, "x.h", 0}}};
  const Object object = toObject(tree);
  EXPECT_EQ(object.refs, referencesOf(tree));
  EXPECT_FALSE(StringRef(object.bytes).contains(objectId("b").digest.raw()));
  EXPECT_EQ(encode(fromObject<IncludeTree>(object).value()), encode(tree));
  EXPECT_FALSE(fromObject<IncludeTree>(Object{{}, object.bytes}));
}

TEST(SchemaTest, ChecksumsComeBackWhetherOrNotTheOutputHasThem) {
  std::vector<std::string> sums;
  sums.reserve(4);
  for (const StringRef text : {"a", "b", "c", "d"})
    sums.push_back(Digest::of(text).hex().substr(0, 32));
  const std::string output = "code" + llvm::fromHex(sums[3] + "00" + sums[1] + "00" + sums[2]);
  const StoredChecksums stored = locateChecksums(sums, output);
  EXPECT_EQ(restoreChecksums(stored, output), sums);
  EXPECT_LT(encode(stored).size(), 32U);
  EXPECT_EQ(restoreChecksums(locateChecksums(sums, ""), ""), sums);
}

} // namespace
} // namespace cairn
