#include "job/history.h"
#include "support/testing.h"

#include <random>

namespace cairn {
namespace {

std::vector<JobReport> readAll(const ScratchFolder& scratch) {
  return readHistory(scratch.path("."), [](const ReportHeading&) { return true; });
}

TEST(History, KeepsTheNewestWithinItsShareOfTheStore) {
  const ScratchFolder scratch;
  for (int number = 0; number < 5000; ++number)
    must(appendToHistory(scratch.path("."), 640'000, {.time = number, .output = "a.o"}));
  const std::vector<JobReport> reports = readAll(scratch);
  ASSERT_GT(reports.size(), 100U);
  for (size_t age = 0; age < reports.size(); ++age)
    EXPECT_EQ(reports[reports.size() - 1 - age].time, 4999 - static_cast<FileTime>(age));
  EXPECT_LE(statPath(scratch.path("cairn.history"))->size +
                statPath(scratch.path("cairn.history.old"))->size,
            20'100U);
}

TEST(History, HeadingsAgreeWithTheirReports) {
  const ScratchFolder scratch;
  for (const JobReport& report : {JobReport{1, "hit.o", HitReport()},
                                  JobReport{2, "miss.o", MissReport()}, JobReport{3, "", Bypass()}})
    must(appendToHistory(scratch.path("."), 0, report));
  std::string seen;
  const auto misses = readHistory(scratch.path("."), [&](const ReportHeading& heading) {
    seen += std::to_string(heading.time) + heading.output.str();
    return heading.isMiss();
  });
  EXPECT_EQ(seen, "1hit.o2miss.o3");
  ASSERT_EQ(misses.size(), 1U);
  EXPECT_EQ(misses.front().output, "miss.o");
}

class DamagedHistory : public testing::TestWithParam<int> {};
INSTANTIATE_TEST_SUITE_P(Seeds, DamagedHistory, testing::Range(0, 3));

TEST_P(DamagedHistory, LosesOnlyTheDamagedRecord) {
  const ScratchFolder scratch;
  for (int number = 0; number < 10; ++number)
    must(appendToHistory(scratch.path("."), 0, {.time = number, .output = std::to_string(number)}));
  const std::string sound = must(readFile(scratch.path("cairn.history")));
  std::mt19937 random(GetParam());
  for (int round = 0; round < 100; ++round) {
    std::string bytes = sound;
    char& byte = bytes[random() % bytes.size()];
    byte = static_cast<char>(byte ^ static_cast<char>(1 + random() % 255));
    scratch.put("cairn.history", bytes);
    const std::vector<JobReport> reports = readAll(scratch);
    EXPECT_EQ(reports.size(), 9U);
    for (const JobReport& report : reports)
      EXPECT_EQ(report.output, std::to_string(report.time));
  }
}

} // namespace
} // namespace cairn
