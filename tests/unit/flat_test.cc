// A world that keeps changing keeps its size, and one that is full can be emptied.
#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <string>

#include "engine/api/world_access.h"
#include "engine/session/session.h"
#include "entable/entable.h"
#include "tests/unit/answers.h"

namespace entable::test {
namespace {

std::size_t BytesInUse(World& world) {
  return internal::WorldAccess::SessionOf(world).memory().used();
}

int ArchetypesIn(World& world) {
  return world.query("SELECT count(*) FROM sys.archetypes")->at(0, 0).as<int>();
}

TEST(FlatOverTime, TagsThatComeAndGoLeaveNoArchetypesBehind) {
  World world;
  world.query("CREATE COMPONENT N (n INT); INSERT INTO N SELECT i FROM range(200)").value();
  for (int i = 0; i < 24; ++i) {
    const std::string tag = "T" + std::to_string(i);
    world
        .query(Cat({"CREATE COMPONENT ", tag, "; CREATE SYSTEM toggle_", tag,
                    " AS BEGIN ATOMIC UPDATE N ADD ", tag, " WHERE random() < 0.02; UPDATE ", tag,
                    " REMOVE ", tag, " WHERE random() < 0.02; END"}))
        .value();
  }
  // Each tick makes some ninety archetypes that were never seen before.
  for (int round = 0; round < 8; ++round) {
    world.query("TICK 6").value();
    ASSERT_LT(ArchetypesIn(world), 2000) << round;
  }
  EXPECT_EQ(ErrorNameOf(world.check()), "no error");
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*), sum(n) FROM N")), "200 | 19900");
}

TEST(FlatOverTime, ASmallWorldKeepsItsEmptyArchetypes) {
  World world = WorldWithHealth();
  world.query("CREATE COMPONENT Hurt; UPDATE Health ADD Hurt").value();
  const int archetypes = ArchetypesIn(world);
  for (int i = 0; i < 500; ++i)
    world.query("UPDATE Health REMOVE Hurt; UPDATE Health ADD Hurt").value();
  EXPECT_EQ(ArchetypesIn(world), archetypes);
}

TEST(FlatOverTime, RefusedInsertsLeaveNoIndexNodesBehind) {
  World world;
  world
      .query(R"(CREATE COMPONENT N (n INT, ok BOOL CHECK (ok)); CREATE INDEX by_n ON N (n);
                INSERT INTO N SELECT i * 1000, TRUE FROM range(6400))")
      .value();
  const auto bytes_after = [&](int first, int rounds) {
    for (int i = first; i < first + rounds; ++i) {
      EXPECT_EQ(ErrorNameOf(world.query("INSERT INTO N SELECT ? + i, i < 99 FROM range(100)",
                                        7'000'000 + 100 * i)),
                "constraint");
    }
    return BytesInUse(world);
  };
  const std::size_t early = bytes_after(0, 20);
  EXPECT_LE(bytes_after(20, 400), early + 4096);
  EXPECT_EQ(ErrorNameOf(world.check()), "no error");
}

TEST(FlatOverTime, TablesThatComeAndGoLeaveNothingBehind) {
  World world;
  const auto bytes_after = [&](int rounds) {
    for (int i = 0; i < rounds; ++i)
      world.query("CREATE TABLE t AS SELECT i FROM range(3); DROP TABLE t").value();
    return BytesInUse(world);
  };
  const std::size_t early = bytes_after(100);
  // Only the number of each dropped component is remembered.
  EXPECT_LT(bytes_after(1000), early + 32'000);
  EXPECT_EQ(ArchetypesIn(world), 1);
}

TEST(FullWorld, CanAlwaysBeEmptied) {
  for (const char* emptying :
       {"DELETE FROM {A}", "DROP COMPONENT A", "DELETE FROM {A} WHERE n % 2 = 0; DELETE FROM A"}) {
    World world;
    world.query("CREATE COMPONENT A (n BIGINT); INSERT INTO A SELECT i FROM range(100000)").value();
    world.query("SET memory_limit = '" + std::to_string(BytesInUse(world) / 1024 + 64) + "KB'")
        .value();
    EXPECT_EQ(ErrorNameOf(world.query("INSERT INTO A SELECT i FROM range(50000)")),
              "out_of_memory");
    EXPECT_EQ(ErrorNameOf(world.query(emptying)), "no error") << emptying;
    EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM {}")), "0") << emptying;
  }
}

TEST(FullWorld, CountsItsArchetypes) {
  World world({.memory_limit = 2 << 20});
  world.query("CREATE COMPONENT N (n INT); INSERT INTO N SELECT i FROM range(16384)").value();
  std::string error = "no error";
  for (int bit = 0; bit < 14 && error == "no error"; ++bit) {
    const std::string tag = "T" + std::to_string(bit);
    error = ErrorNameOf(world.query(Cat({"CREATE COMPONENT ", tag, "; UPDATE N ADD ", tag,
                                         " WHERE n / ", std::to_string(1 << bit), " % 2 = 1"})));
  }
  EXPECT_EQ(error, "out_of_memory");
  EXPECT_LE(ArchetypesIn(world), 4096);
  EXPECT_EQ(ErrorNameOf(world.check()), "no error");
}

struct Depth {
  int levels = 0;
  std::optional<Entity> parent;
};
ENTABLE_COMPONENT(Depth, levels, parent);

TEST(LoopAndGet, GiveOneAnswerWhateverTheComponentHas) {
  for (const char* feature :
       {"SELECT 1", "ALTER COMPONENT Depth SET TRACKED", "CREATE INDEX by_levels ON Depth (levels)",
        "ALTER COMPONENT Depth ADD CHECK (levels >= 0)",
        "ALTER COMPONENT Depth SET STORAGE SPARSE"}) {
    World world;
    std::optional<Entity> last;
    for (int i = 0; i < 10; ++i) last = world.spawn(Depth{.parent = last});
    world.query(feature).value();
    world.each<Depth>([&](Depth& depth) {
      if (depth.parent) depth.levels = world.get<Depth>(*depth.parent)->levels + 1;
    });
    EXPECT_EQ(AnswerOf(world.query("SELECT sum(levels) FROM Depth")), "45") << feature;
  }
}

}  // namespace
}  // namespace entable::test
