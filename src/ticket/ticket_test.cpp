#include "support/process.h"
#include "support/testing.h"
#include "ticket/archive.h"
#include "ticket/shared_groups.h"
#include "ticket/ticket.h"

#include <random>

namespace cairn {
namespace {

class Tickets : public testing::TestWithParam<unsigned> {
protected:
  static std::string run(const std::vector<std::string>& words) {
    CapturedRun done = must(runCaptured({findProgram(words.front()).value(), words}));
    EXPECT_TRUE(done.status.succeeded()) << done.err;
    return std::move(done.out);
  }

  std::string compile(const char* flag = "-g") {
    const std::string source = scratch.put("a.cc", R"(
      template <class T> T add(T x) { return x + x; }
      thread_local int t;
      static int own() { return add(1); }
      int f() { return own(); })");
    run({"clang++-22", flag, "-c", source, "-o", scratch.path("a.o")});
    return must(readFile(scratch.path("a.o")));
  }

  std::string archive(const std::string& tool, StringRef first, StringRef second) {
    const std::string path = scratch.put("lib.a", "!<arch>\n");
    run({tool, "rcD", path, scratch.put("a.o", first), scratch.put("odd", "odd"),
         scratch.put("a_name_of_more_than_16_letters.o", second)});
    return must(readFile(path));
  }

  /// Changes a few bytes, and may cut off the end.
  std::string damaged(std::string bytes) {
    for (size_t count = 1 + random_() % 4; count > 0; --count)
      bytes[random_() % bytes.size()] = static_cast<char>(random_());
    return random_() % 8 == 0 ? bytes.substr(0, random_() % bytes.size()) : bytes;
  }

  ScratchFolder scratch;

private:
  std::mt19937 random_{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Seeds, Tickets, testing::Values(1));

TEST_P(Tickets, CarryTheirPayloadAndNoOther) {
  const std::string object = compile(), ticket = makeTicket(object, "a.o", "payload").value();
  EXPECT_TRUE(isTicket(ticket));
  EXPECT_FALSE(isTicket(object));
  EXPECT_EQ(must(payloadOf(ticket)), "payload");
  for (int round = 0; round < 2000; ++round)
    ASSERT_EQ(orNothing(payloadOf(damaged(ticket))).value_or("payload"), "payload");
}

TEST_P(Tickets, StandOnlyForNativeObjects) {
  for (const char* flag : {"-flto", "-m32", "--target=aarch64-linux-gnu"})
    EXPECT_FALSE(makeTicket(compile(flag), "a.o", "")) << flag;
  EXPECT_FALSE(makeTicket(must(readFile("/proc/self/exe")), "a.o", ""));
}

TEST_P(Tickets, InAnArchiveGiveWayToTheArchiveOfObjects) {
  const std::string object = compile(), ticket = makeTicket(object, "a.o", "").value();
  for (const char* tool : {"ar", "llvm-ar-22"}) {
    const std::string ofTickets = archive(tool, ticket, ticket);
    std::vector<ArchiveMember> members = must(readArchive(ofTickets));
    EXPECT_EQ(members.back().name, "a_name_of_more_than_16_letters.o");
    for (ArchiveMember& member : members)
      if (isTicket(member.bytes))
        member.bytes = object;
    std::string written;
    must(writeArchive(members, [&](StringRef piece) {
      written += piece;
      return Error::success();
    }));
    EXPECT_EQ(written, archive(tool, object, object)) << tool;
  }
}

TEST_P(Tickets, AMemberThatIsNotLoadedMakesNoLaterObjectHollow) {
  const std::string object = compile();
  SharedGroups groups;
  std::array members{object, object};
  must(groups.passArchive(members, Extraction::InPasses));
  EXPECT_EQ(members[0], object);
  EXPECT_LT(members[1].size(), object.size());

  std::string first = object, second = object;
  must(groups.passObject(first));
  must(groups.passObject(second));
  EXPECT_EQ(first, object);
  EXPECT_EQ(second, members[1]);
  EXPECT_TRUE(isFreeOfHollowGroups(first));
  EXPECT_FALSE(isFreeOfHollowGroups(second));
}

TEST_P(Tickets, DamagedFilesGiveErrorsOrBoundedResults) {
  const std::string object = compile(), library = archive("ar", object, object);
  SharedGroups groups;
  std::string first = object;
  must(groups.passObject(first));
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = damaged(object);
    if (const auto ticket = makeTicket(bytes, "a.o", "payload"))
      ASSERT_EQ(must(payloadOf(*ticket)), "payload");
    llvm::consumeError(groups.passArchive(bytes, Extraction::DepthFirst));
    ASSERT_LT(bytes.size(), object.size() * 100);

    const std::string broken = damaged(library);
    size_t size = 0;
    if (const auto members = orNothing(readArchive(broken)))
      llvm::consumeError(writeArchive(*members, [&](StringRef piece) {
        size += piece.size();
        return Error::success();
      }));
    ASSERT_LE(size, library.size());
  }
}

} // namespace
} // namespace cairn
