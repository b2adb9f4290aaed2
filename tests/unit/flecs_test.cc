// IMPORT FLECS of a file that Flecs wrote, whole and damaged.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "entable/world.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

class FlecsFleet : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(path_)) GTEST_SKIP() << path_ << " is absent";
  }
  std::string Ask(std::string_view sql) { return Join(FormatRows(world_.query(sql).value()), ";"); }

  const std::string path_ = ENTABLE_SHARED_DATA "/flecs/fleet.json";
  World world_{Options{.allow_files = true}};
};

TEST_F(FlecsFleet, GivesTheFiguresThatFlecsGives) {
  EXPECT_THAT(world_.query("IMPORT FLECS ?", path_)->warnings(), testing::IsEmpty());
  EXPECT_EQ(Ask("SELECT count(*) FROM Position"), "25");
  EXPECT_EQ(Ask("SELECT count(*) FROM {Position, Velocity}"), "17");
  EXPECT_EQ(Ask("SELECT count(*) FROM Enemy"), "9");
  EXPECT_EQ(Ask("SELECT count(*) FROM Likes"), "15");
  EXPECT_EQ(Ask("SELECT sum(hp) FROM {Health, NOT Prefab}"), "2072");
  EXPECT_EQ(Ask("SELECT sum(who->Position.x) FROM Target"), "59737.75");
  EXPECT_EQ(Ask("SELECT max(seed) FROM Brain"), "9007199254741859");
  EXPECT_EQ(Ask("SELECT path, hi_x, hi_y FROM {Name, Bounds}"), "fleet | 60000 | 250.5");
}

TEST_F(FlecsFleet, DamageIsImportedOrRefusedWhole) {
  const std::string whole = Join(ReadLines(path_), "\n");
  const std::string damaged_path =
      Cat({testing::TempDir(), "entable_flecs_", std::to_string(getpid()), ".json"});
  constexpr std::string_view kMarks = "#.(),<\\\"0e-x";
  std::mt19937 random(1);
  int refused = 0;
  for (int trial = 0; trial < 150; ++trial) {
    std::string damaged = whole;
    damaged[random() % damaged.size()] = kMarks[random() % kMarks.size()];
    std::ofstream(damaged_path) << damaged;
    world_ = World(Options{.allow_files = true});
    const Result<QueryResult> result = world_.query("IMPORT FLECS ?", damaged_path);
    if (result) continue;
    ++refused;
    EXPECT_EQ(result.error().code, ErrorCode::bad_file) << result.error().message;
    EXPECT_EQ(Ask("SELECT count(*), (SELECT count(*) FROM sys.schema) FROM {}"), "0 | 0");
  }
  EXPECT_GT(refused, 0);
  std::filesystem::remove(damaged_path);
}

TEST_F(FlecsFleet, ScenesOfEachReleaseKeepTheirData) {
  struct Scene {
    std::string_view file, sql, rows;
    std::size_t warnings;  // only ever that types were guessed
  };
  constexpr std::string_view kComponents = "SELECT name FROM sys.components ORDER BY 1";
  for (const Scene& scene : std::vector<Scene>{
           {"4.0.5/plain", "UPDATE Position SET x = x + 0.4 RETURNING x", "1.4", 0},
           {"4.0.5/array", "SELECT v_0 / 2, v_2 FROM Arr", "0.5 | 3", 0},
           {"4.1.6/plain", "SELECT x, y FROM {Position, Enemy}", "1 | 2", 1},
           {"4.1.6/array", "SELECT v FROM Arr", "[1,2,3]", 1},
           {"4.1.6/neg", "SELECT min(x) FROM Position", "-60000", 1},
           {"4.1.6/enum", "SELECT source->Name.name, target->Name.path FROM State ORDER BY 1",
            "a | State.Run;b | State.Idle", 1},
           {"4.1.6/typepair", "SELECT target->Name.name, n FROM Eats NATURAL JOIN Amount",
            "Apples | 3", 1},
           {"4.1.6/comma", "SELECT target->Name.name, n FROM Amount", "Smith, J | 3", 1},
           {"4.1.6/override", kComponents, "Health;IsA;Name;Parent;Position;Prefab", 1},
           {"4.1.6/parent", kComponents, "Likes;Name;Parent;Position", 1}}) {
    world_ = World(Options{.allow_files = true});
    const std::string path = Cat({ENTABLE_SHARED_DATA "/flecs/", scene.file, ".json"});
    const QueryResult imported = world_.query("IMPORT FLECS ?", path).value();
    EXPECT_EQ(imported.warnings().size(), scene.warnings) << scene.file;
    EXPECT_THAT(imported.warnings(), testing::Each(testing::HasSubstr("guessed")));
    EXPECT_EQ(Ask(scene.sql), scene.rows) << scene.file;
  }
}

TEST(FlecsImport, NeedsTheHostsPermission) {
  EXPECT_EQ(World().query("IMPORT FLECS 'world.json'").error().code, ErrorCode::not_allowed);
}

}  // namespace
}  // namespace entable::test
