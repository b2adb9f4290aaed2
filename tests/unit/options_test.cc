// What a host chooses in Options: a read-only world, and whose threads it uses.
#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <functional>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

std::string RowsOrCode(World& world, const std::string& sql) {
  const Result<QueryResult> result = world.query(sql);
  return result ? Join(FormatRows(*result), "; ") : std::string(to_string(result.error().code));
}

std::string SavedCounts(const std::string& values) {
  World world;
  world.query("CREATE COMPONENT Count (n INT); INSERT INTO Count VALUES " + values).value();
  return world.save()->bytes;
}

TEST(ReadOnlyOption, RefusesEveryChangeButTheHostsLoad) {
  World world({.allow_files = true, .read_only = true});
  EXPECT_EQ(RowsOrCode(world, "CREATE COMPONENT Count (n INT)"), "not_allowed");
  world.load(SavedCounts("(1), (2)")).value();
  for (const char* sql :
       {"INSERT INTO Count VALUES (3)", "UPDATE Count SET n = 0", "DELETE FROM Count",
        "DROP COMPONENT Count", "TICK", "SNAPSHOT s", "SET seed = 1", "LOAD 'absent.entable'"}) {
    EXPECT_EQ(RowsOrCode(world, sql), "not_allowed") << sql;
  }
  EXPECT_FALSE(world.destroy(world.query("SELECT entity FROM Count")->at(0, 0).as<Entity>()));
  EXPECT_FALSE(world.load("not a world"));
  EXPECT_EQ(RowsOrCode(world, "DELETE FROM Count"), "not_allowed");
  EXPECT_EQ(RowsOrCode(world, "SELECT sum(n) FROM Count"), "3");
  EXPECT_TRUE(world.check());
}

TEST(ReadOnlyOption, LeavesForksWritableAndSnapshotsNot) {
  World world({.read_only = true});
  world.load(SavedCounts("(1)")).value();
  World fork = world.fork();
  EXPECT_EQ(RowsOrCode(fork, "UPDATE Count SET n = 5; SELECT n FROM Count"), "5");
  EXPECT_FALSE(world.snapshot().load(SavedCounts("(7)")));
  EXPECT_EQ(RowsOrCode(world, "SELECT n FROM Count"), "1");
}

TEST(ReadOnlyOption, TellsSubscribersOfALoadButDoesNotLetThemLoad) {
  World world({.read_only = true});
  world.load(SavedCounts("(1)")).value();
  int calls = 0;
  const auto on_change = [&](const auto&...) {
    ++calls;
    EXPECT_FALSE(world.load(SavedCounts("(9)")));
  };
  const Subscription subscription = world.subscribe("SELECT n FROM Count", on_change).value();
  world.load(SavedCounts("(2)")).value();
  EXPECT_EQ(calls, 2);
  EXPECT_EQ(RowsOrCode(world, "SELECT n FROM Count"), "2");
}

TEST(Check, NeedsAWorld) {
  World world;
  const World taker = std::move(world);
  EXPECT_TRUE(taker.check());
  // NOLINTNEXTLINE(bugprone-use-after-move,clang-analyzer-cplusplus.Move): that is the test
  EXPECT_EQ(world.check().error().code, ErrorCode::misuse);
}

TEST(ThreadsOption, IsWhereTheSettingStartsAndItsLimit) {
  const std::string shown = "SELECT value FROM sys.settings WHERE name = 'threads'";
  World world({.threads = 3});
  EXPECT_EQ(RowsOrCode(world, shown), "3");
  EXPECT_EQ(RowsOrCode(world, "SET threads = 4"), "not_allowed");
  EXPECT_EQ(RowsOrCode(world, "SET threads = 2; " + shown), "2");
  EXPECT_EQ(RowsOrCode(world, "SET threads = DEFAULT; " + shown), "3");
  World unlimited;
  EXPECT_EQ(RowsOrCode(unlimited, shown), "1");
  World greedy({.threads = 100'000});
  EXPECT_EQ(RowsOrCode(greedy, shown), "256");
}

using HostTask = std::function<void()>;

// Large enough for threads to pay.
World WorldWithLentThreads(std::function<void(HostTask)> submit) {
  World world({.threads = 3, .submit_task = std::move(submit)});
  world
      .query(R"(SET result_cache = off; CREATE COMPONENT Count (n INT);
                INSERT INTO Count SELECT i FROM range(300000))")
      .value();
  return world;
}

constexpr const char* kSumOfCounts = "SELECT sum(n) FROM Count";
constexpr const char* kTheirSum = "44999850000";

TEST(LentThreads, DoTheWorkInTheCallersRoundingMode) {
  std::vector<std::jthread> pool;
  World world = WorldWithLentThreads([&](HostTask task) {
    pool.emplace_back([task = std::move(task)] {
      std::fesetround(FE_UPWARD);
      task();
      EXPECT_EQ(std::fegetround(), FE_UPWARD);
    });
  });
  std::atomic<bool> helped = false;
  const auto rounds_as_usual = [&, caller = std::this_thread::get_id()](int) {
    if (std::this_thread::get_id() != caller) helped = true;
    return std::fegetround() == FE_TONEAREST;
  };
  world.create_function("rounds_as_usual", rounds_as_usual, {.pure = true}).value();
  for (int attempt = 0; attempt < 1000 && !helped; ++attempt)
    ASSERT_EQ(RowsOrCode(world, "SELECT sum(n) FROM Count WHERE rounds_as_usual(n)"), kTheirSum);
  EXPECT_TRUE(helped);
}

TEST(LentThreads, AreNotWaitedForAndMayComeAfterTheWorldHasGone) {
  std::vector<HostTask> waiting;
  {
    World world = WorldWithLentThreads([&](HostTask task) { waiting.push_back(std::move(task)); });
    for (int run = 0; run < 3; ++run) EXPECT_EQ(RowsOrCode(world, kSumOfCounts), kTheirSum);
  }
  EXPECT_EQ(waiting.size(), 2U);
  for (const HostTask& task : waiting) task();
}

TEST(LentThreads, AreAskedForAgainIfTheHostDropsRefusesOrRunsThemAtOnce) {
  const std::vector<std::function<void(const HostTask&)>> hosts = {
      [](const HostTask&) {},
      [](const HostTask&) { throw std::runtime_error("the queue is full"); },
      [](const HostTask& task) { task(), task(); }};
  for (const auto& host : hosts) {
    int asked = 0;
    World world = WorldWithLentThreads([&](const HostTask& task) { ++asked, host(task); });
    for (int run = 0; run < 2; ++run) {
      asked = 0;
      EXPECT_EQ(RowsOrCode(world, kSumOfCounts), kTheirSum);
      EXPECT_GT(asked, 0);
    }
  }
}

TEST(LentThreads, AreNotAskedForSmallInputs) {
  int asked = 0;
  World world({.threads = 2, .submit_task = [&](const HostTask&) { ++asked; }});
  world
      .query(R"(
      CREATE COMPONENT A (a FLOAT); CREATE COMPONENT B (b FLOAT);
      INSERT INTO {A, B} SELECT i, i % 7 FROM range(1000);
      CREATE SYSTEM one AS UPDATE A SET a = a + 1; CREATE SYSTEM two AS UPDATE B SET b = b + 1;
      TICK 5;
      SELECT a FROM A ORDER BY -a; SELECT b, sum(a) FROM {A, B} GROUP BY b;
      SELECT count(*) FROM A x JOIN A y ON x.a = y.a + 1)")
      .value();
  EXPECT_EQ(asked, 0);
}

TEST(LentThreads, CannotUseTheWorldThatAsks) {
  World* asker = nullptr;
  std::string outcome;
  World world = WorldWithLentThreads([&](const HostTask&) {
    if (asker != nullptr) outcome = RowsOrCode(*asker, "DELETE FROM Count");
  });
  asker = &world;
  EXPECT_EQ(RowsOrCode(world, kSumOfCounts), kTheirSum);
  EXPECT_EQ(outcome, "misuse");
}

}  // namespace
}  // namespace entable::test
