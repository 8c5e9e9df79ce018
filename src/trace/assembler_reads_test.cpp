#include "trace/assembler_reads.h"

#include <gtest/gtest.h>

#include <random>

namespace cairn {
namespace {

TEST(AssemblerReads, SeesADirectiveHoweverItIsSpelled) {
  for (const char* text : {
           R"(asm(".incbin \"f\"");)",
           R"(__asm__ volatile (".inc" "bin" " \"f\"");)",
           R"(__asm(".InClUdE \"f\"");)",
           R"(asm("\56\x69" "ncb\151n \"f\"");)",
           R"raw(asm(R"x(.in)x" "cbin \"f\"");)raw",
           R"(asm(".irp x,bin; .inc\\x \"f\"; .endr");)",
           R"(asm(".inc%c0 \"f\"" :: "i"(&bin));)",
           R"(asm(".in{c|c}bin \"f\"" ::);)",
           R"(asm((spell()));)",
           R"(int x = 1'000, y = '"'; asm(".inc" "bin \"f\"");)",
           R"(int x __attribute__((section(".a\n.inc" "bin \"f\" #")));)",
       })
    EXPECT_TRUE(mayMakeAssemblerRead(text)) << text;
}

TEST(AssemblerReads, PassesOrdinaryCode) {
  for (const char* text : {
           R"(int scanf(const char*, ...) __asm__("" "__isoc99_scanf");)",
           R"(void f() { asm volatile goto("jmp .L%=; .L%=: .byte 1" :::: out); out:; })",
           R"(const char* s = "asm(x) .%d .includes #include \"a\""; int incbin, asm;)",
       })
    EXPECT_FALSE(mayMakeAssemblerRead(text)) << text;
}

TEST(AssemblerReads, FindsADirectiveAfterAnyWholeTokens) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  constexpr std::array tokens{R"("a\"")", R"('\'')", R"('"')", "1'0", R"raw(R"(")")raw",
                              "u8\"\"",   "L'x'",    "R",      ";",   R"("\\")"};
  for (int round = 0; round < 5000; ++round) {
    std::string text;
    for (size_t length = random() % 8; length > 0; --length)
      (text += tokens[random() % tokens.size()]) += ' ';
    ASSERT_FALSE(mayMakeAssemblerRead(StringRef(text).take_front(random() % 40))) << text;
    ASSERT_TRUE(mayMakeAssemblerRead(text + R"(;asm(".mac" "ro m");)")) << text;
  }
}

} // namespace
} // namespace cairn
