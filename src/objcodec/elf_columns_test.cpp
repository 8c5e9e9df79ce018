#include "objcodec/delta.h"
#include "objcodec/elf_columns.h"
#include "objcodec/sections.h"
#include "support/process.h"
#include "support/testing.h"

#include <llvm/Support/FormatVariadic.h>

namespace cairn::objcodec {
namespace {

/// Types, templates, inlined calls and loops, with `edit` among them.
std::string sourceWith(const std::string& edit) {
  std::string text = "int use(const char*, long);\n"
                     "template <class T> struct Box { T held; Box* next; long sum(int count) {\n"
                     "  long total = 0;\n"
                     "  for (Box* box = this; count--; box = box->next)\n"
                     "    total += use(\"box\", box->held.field * total);\n"
                     "  return total; } };\n";
  for (int number = 0; number < 24; ++number) {
    text += number == 3 ? edit : "";
    text += llvm::formatv("struct Type{0} {{ short field; char more[{1}]; };\n"
                          "long addType{0}(Box<Type{0}>& box, int n) {{ return box.sum(n) * n; }\n",
                          number * 7919, number + 1);
  }
  return text;
}

class ElfColumnsTest : public testing::Test {
protected:
  /// Gives the file `output`.
  std::string compile(StringRef command, const std::string& edit = "", StringRef output = "a.o") {
    llvm::SmallVector<StringRef> words;
    command.split(words, ' ');
    std::vector<std::string> arguments(words.begin(), words.end());
    arguments.insert(arguments.end(),
                     {"-c", scratch.put("a.cc", sourceWith(edit)), "-o", scratch.path("a.o")});
    const CapturedRun run = must(runCaptured({findProgram(words[0]).value(), arguments}));
    EXPECT_TRUE(run.status.succeeded()) << run.err;
    return must(readFile(scratch.path(output)));
  }

  static std::optional<std::string> join(StringRef columns) {
    std::string object;
    const bool sound = must(joinColumns(columns, [&](StringRef piece) {
      object += piece;
      return Error::success();
    }));
    return sound ? std::optional(object) : std::nullopt;
  }

  static size_t compressedSize(StringRef bytes, StringRef prefix = "") {
    return Compressor().compress(bytes, prefix, Effort::Normal, bytes.size()).value().size();
  }

  ScratchFolder scratch;
};

TEST_F(ElfColumnsTest, UnderstandsWhatCompilersWrite) {
  for (const StringRef compiler : {"clang++-22", "g++"}) {
    for (const StringRef flags :
         {"-O0 -gdwarf-5", "-O2 -gdwarf-5", "-O2 -gdwarf-4 -ffunction-sections",
          "-O1 -gdwarf-5 -gsplit-dwarf", "-O1 -gdwarf-4 -gsplit-dwarf"}) {
      SCOPED_TRACE((compiler + " " + flags).str());
      const std::string object =
          compile((compiler + " " + flags).str(), "", flags.contains("split") ? "a.dwo" : "a.o");
      const std::optional<ElfColumns> columns = splitIntoColumns(object);
      ASSERT_TRUE(columns);
      EXPECT_TRUE(join(columns->bytes) == object);
      Readers readers = openColumns(columns->bytes).value();
      EXPECT_NE(Sections::read(readers).value().find(Role::Dies), 0U);
      EXPECT_LT(compressedSize(columns->bytes), compressedSize(object));
    }
  }
}

TEST_F(ElfColumnsTest, GivesBackWhatItOnlyPartlyUnderstands) {
  for (const StringRef command :
       {"clang++-22 -g -gz", "clang++-22 -g -gdwarf64", "clang++-22 -g -fdebug-types-section",
        "clang++-22 -O1 -g --target=riscv64", "g++ -g3 -gdwarf-4 -fdebug-types-section"}) {
    const std::string object = compile(command);
    EXPECT_TRUE(join(splitIntoColumns(object).value().bytes) == object) << command.str();
  }
  EXPECT_FALSE(splitIntoColumns(compile("clang++-22 -m32")));
  EXPECT_FALSE(splitIntoColumns(compile("clang++-22 -flto")));
  EXPECT_FALSE(splitIntoColumns(""));
}

TEST_F(ElfColumnsTest, AnEditChangesFarLessOfTheColumnsThanOfTheBytes) {
  for (const StringRef command : {"clang++-22 -O0 -g", "clang++-22 -O2 -gdwarf-4", "g++ -O2 -g"}) {
    const std::string before = compile(command);
    const std::string after =
        compile(command, "long added(int n) { return use(\"new\", n) + 1; }\n");
    EXPECT_LT(2 * compressedSize(splitIntoColumns(after).value().bytes,
                                 splitIntoColumns(before).value().bytes),
              compressedSize(after, before))
        << command.str();
  }
}

TEST_F(ElfColumnsTest, SurvivesDamageOnEitherSide) {
  std::mt19937_64 random = seeded(1);
  const auto harm = [&](std::string bytes) {
    bytes[random() % bytes.size()] = static_cast<char>(random());
    return bytes;
  };
  const std::string object = compile("clang++-22 -O2 -g");
  const std::string columns = splitIntoColumns(object).value().bytes;
  int understood = 0, refused = 0;
  for (int round = 0; round < 500; ++round) {
    const std::string harmed = harm(object);
    if (const std::optional<ElfColumns> split = splitIntoColumns(harmed)) {
      ASSERT_TRUE(join(split->bytes) == harmed);
      ++understood;
    }
    refused += join(harm(columns)) ? 0 : 1;
    EXPECT_FALSE(join(StringRef(columns).take_front(random() % columns.size())));
  }
  EXPECT_GT(understood, 400);
  EXPECT_GT(refused, 50);
}

TEST_F(ElfColumnsTest, PassesOnTheSinksError) {
  const std::string columns = splitIntoColumns(compile("clang++-22")).value().bytes;
  EXPECT_EQ(failureOf(joinColumns(columns, [](StringRef) { return makeError("full"); })), "full");
}

} // namespace
} // namespace cairn::objcodec
