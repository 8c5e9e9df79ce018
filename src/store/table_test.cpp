#include "store/damage.h"
#include "store/table.h"
#include "store/table_audit.h"
#include "store/table_reader.h"
#include "store/testing.h"

#include <map>
#include <thread>

namespace cairn::store {
namespace {

class TableTest : public StoreFixture {
protected:
  void SetUp() override { must(createTable(path)); }

  /// Values are of every size from none to several pages.
  void putRandomRows(size_t count) {
    std::vector<Row> rows;
    for (size_t i = 0; i < count; ++i) {
      rows.push_back({noise(random() % 3000, 33),
                      noise(random(), random() % (random() % 20 == 0 ? 20'000 : 100))});
      model[rows.back().key] = rows.back().value;
    }
    must(putRows(path, rows));
  }

  std::string path = scratch.path("table");
  std::mt19937_64 random = seeded(1);
  std::map<std::string, std::string> model;
};

TEST_F(TableTest, AgreesWithAMapAndPassesItsAudit) {
  for (int round = 0; round < 300; ++round) {
    putRandomRows(round % 50 == 49 ? 2500 : random() % 20);
    must(auditWholeTable(path));
  }
  TableReader reader(path);
  std::map<std::string, std::string> found;
  RowRun run;
  for (must(reader.readRowsAfter("", run)); !run.rows.empty();
       must(reader.readRowsAfter(run.rows.back().first.str(), run)))
    for (const auto& [key, value] : run.rows) {
      EXPECT_EQ(must(reader.get(key)), value.str());
      EXPECT_TRUE(found.emplace(key, value).second);
    }
  EXPECT_TRUE(found == model);
}

TEST_F(TableTest, ReadersWithoutALockSeeOnlyWholeValues) {
  constexpr size_t size = 200'000;
  must(putRows(path, Row{"key", std::string(size, 0)}));
  std::atomic<bool> done = false;
  const std::jthread reading([&] {
    TableReader reader(path);
    while (!done) {
      const std::string value = must(reader.get("key")).value_or("absent");
      EXPECT_TRUE(value == std::string(size, value[0]));
    }
  });
  for (int round = 1; round < 2000; ++round)
    EXPECT_EQ(toString(putRows(path, Row{"key", std::string(size, static_cast<char>(round))})), "");
  done = true;
}

TEST_F(TableTest, AuditFindsTheWritesThatAPowerCutLost) {
  putRandomRows(1000);
  const std::string before = must(readFile(path));
  for (int round = 0; round < 10; ++round)
    putRandomRows(20);
  const std::string after = must(readFile(path));
  patch(path, 8192, StringRef(before).drop_front(8192));
  EXPECT_TRUE(must(foundDamage(auditWholeTable(path))));
  patch(path, 0, after);
  must(auditWholeTable(path));
  patch(path, 0, StringRef(before).take_front(8192));
  EXPECT_TRUE(must(foundDamage(auditWholeTable(path))));
}

TEST_F(TableTest, SurvivesDamageToEveryPageHead) {
  for (int round = 0; round < 4; ++round)
    putRandomRows(30);
  const std::string original = must(readFile(path));
  std::vector<Row> rows;
  rows.reserve(model.size());
  for (const auto& [key, value] : model)
    rows.push_back({key, "new"});
  int refused = 0;
  for (size_t page = 0; page < original.size(); page += 4096)
    for (size_t at = page; at < page + (page < 8192 ? 152 : 24); ++at) {
      std::string damaged = original;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << random() % 8);
      std::filesystem::remove(path);
      patch(path, 0, damaged);
      RowRun run;
      must(foundDamage(TableReader(path).readRowsAfter("", run)));
      if (must(foundDamage(putRows(path, rows))))
        ++refused;
      else
        EXPECT_EQ(must(TableReader(path).get(rows[at % rows.size()].key)), "new") << at;
    }
  EXPECT_GT(refused, 100);
}

} // namespace
} // namespace cairn::store
