#include "rebase/debug_info.h"
#include "rebase/depfile.h"
#include "rebase/messages.h"

#include <gtest/gtest.h>

#include <random>

namespace cairn::rebase {
namespace {

TEST(Move, TakesWholeNamesOnly) {
  const Move move{"/src", "/home/me/tree"};
  EXPECT_EQ(move("/src"), "/home/me/tree");
  EXPECT_EQ(move("/src/src/a.c"), "/home/me/tree/src/a.c");
  EXPECT_EQ(move("/src2/a.c"), "/src2/a.c");
  EXPECT_EQ(move("/usr/src/a.c"), "/usr/src/a.c");
  EXPECT_TRUE(mentions("\"/src/a.c\"", "/src"));
  EXPECT_FALSE(mentions("./src/a.c /usr/src /src2", "/src"));
  EXPECT_EQ(commonFolder("/home/me/tree", "/home/me/tree2/a.h"), "/home/me");
  EXPECT_EQ(commonFolder("/home/me", "/usr/include/a.h"), "");
}

TEST(Messages, RewriteOnlyTheNamesOfInputs) {
  const Move move{"/src", "/b"};
  const std::vector<std::string> inputs{"/src/src/a.c", "/usr/src/b.h"};
  EXPECT_EQ(rebaseMessages("from /src/src/a.c:1:\n/usr/src/b.h:2:3: warning", move, inputs),
            "from /b/src/a.c:1:\n/usr/src/b.h:2:3: warning");
  EXPECT_EQ(rebaseMessages("warning: no folder '/src/include'", move, inputs), std::nullopt);
}

TEST(Depfile, IsLeftAloneIfItsLayoutIsUnknown) {
  const Move move{"/a", "/b c"};
  EXPECT_EQ(rebaseDepfile("a.o: /a/a.c\n", move, DepfileStyle::Gcc), "a.o: /b\\ c/a.c\n");
  for (const StringRef text : {"a.o:  /a/a.c\n", "a.o: /a/a.c", "", "/a/a.o: /a/a.c\n", "a\\"})
    EXPECT_EQ(rebaseDepfile(text, move, DepfileStyle::Clang), std::nullopt) << text.str();
}

TEST(Depfile, ComesBackFromAnotherCheckoutAsItWas) {
  const auto name = [](std::mt19937& random) {
    std::string text = "/";
    for (size_t length = 1 + (random() % 70); length > 0; --length)
      text += "abc #$"[random() % 6];
    return text;
  };
  for (int round = 0; round < 500; ++round) {
    std::mt19937 random(round);
    const auto style = round % 2 == 0 ? DepfileStyle::Clang : DepfileStyle::Gcc;
    const std::string text = "a.o: /r/a.c /usr/b.h /r/c.h /r/d/e.h /r2/f.h\n/r/c.h:\n";
    const std::string root = "/x" + name(random);
    const auto there = rebaseDepfile(text, {"/r", root}, style);
    ASSERT_TRUE(there) << root;
    ASSERT_EQ(rebaseDepfile(*there, {root, "/r"}, style), text) << root;
  }
}

TEST(DebugInfo, RefusesWhatIsNoObject) {
  for (int round = 0; round < 2000; ++round) {
    std::mt19937 random(round);
    std::string bytes = "\177ELF\2\1";
    for (size_t length = random() % 400; length > 0; --length)
      bytes += static_cast<char>(random() % 3 == 0 ? random() % 70 : 0);
    ASSERT_EQ(rebaseObject(bytes, {"/a", "/b"}), std::nullopt);
  }
}

} // namespace
} // namespace cairn::rebase
