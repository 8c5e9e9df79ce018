#include "server/checkpoint_table.h"

#include <gmock/gmock.h>

namespace cairn {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;

Lineage lineage(pid_t number) { return {Digest::of(std::to_string(number))}; }

/// One checkpoint of 100 bytes, in a lineage of its own.
void add(CheckpointTable& table, pid_t pid, Interest interest, std::chrono::minutes time) {
  table.add({.lineage = lineage(pid), .pid = pid, .bytes = 100});
  table.markUsed(lineage(pid), interest, CheckpointTable::Clock::time_point(time));
}

std::vector<pid_t> pidsIn(CheckpointTable& table) {
  std::vector<pid_t> pids;
  for (const Checkpoint& checkpoint : table.all())
    pids.push_back(checkpoint.pid);
  return pids;
}

TEST(CheckpointTable, EditedFilesOutlastABuildButNotADay) {
  CheckpointTable table;
  add(table, 1, Interest::SourceEdited, 0min);
  add(table, 2, Interest::HeaderEdited, 1min);
  add(table, 3, Interest::Built, 2min);
  add(table, 4, Interest::Built, 3min);
  table.trim(300);
  EXPECT_THAT(pidsIn(table), ElementsAre(1, 2, 4));
  EXPECT_TRUE(table.wasEvicted(lineage(3)));

  add(table, 3, Interest::Built, 24h);
  table.trim(100);
  EXPECT_THAT(pidsIn(table), ElementsAre(3));
  EXPECT_FALSE(table.wasEvicted(lineage(3)));
}

TEST(CheckpointTable, IncludersThatDoNotAllFitKeepTheirPlaces) {
  CheckpointTable table;
  CheckpointTable::Clock::time_point now;
  for (int build = 0; build < 2; ++build) {
    for (const pid_t pid : {1, 2, 3, 4}) {
      if (table.of(lineage(pid)).empty())
        table.add({.lineage = lineage(pid), .place = {.file = "hot.h"}, .pid = pid, .bytes = 100},
                  200);
      table.markUsed(lineage(pid), Interest::HeaderEdited, now += 1s);
      table.trim(200);
    }
    EXPECT_THAT(pidsIn(table), ElementsAre(2, 1));
  }
}

TEST(CheckpointTable, AnEditedFileKeepsItsRankWhenItStartsAnew) {
  CheckpointTable table;
  add(table, 1, Interest::SourceEdited, 0min);
  table.remove(1);
  add(table, 1, Interest::Built, 1min);
  add(table, 2, Interest::Built, 2min);
  table.trim(100);
  EXPECT_THAT(pidsIn(table), ElementsAre(1));
}

TEST(CheckpointTable, SparesGoBeforeCheckpoints) {
  CheckpointTable table;
  for (const pid_t pid : {1, 2}) {
    add(table, pid, Interest::SourceEdited, std::chrono::minutes(pid));
    table.of(lineage(pid)).front()->spare = {.bytes = 100};
  }
  table.trim(400);
  EXPECT_TRUE(table.of(lineage(2)).front()->spare);
  EXPECT_FALSE(table.of(lineage(1)).front()->spare);
  EXPECT_EQ(table.totalBytes(), 300U);
}

TEST(CheckpointTable, OffersTheDeepestFirstAndOnePerPlace) {
  CheckpointTable table;
  table.add({.place = {.file = "a.h", .line = 3, .textBytes = 10}, .pid = 1});
  table.add({.place = {.file = "a.c", .line = 5, .textBytes = 30}, .pid = 2});
  table.add({.place = {.file = "a.h", .line = 3, .textBytes = 20}, .pid = 3});
  const auto offered = table.of({});
  ASSERT_EQ(offered.size(), 2U);
  EXPECT_EQ(offered[0]->pid, 2);
  EXPECT_EQ(offered[1]->pid, 3);
}

} // namespace
} // namespace cairn
