// Failing and cancelled ticks, forks, snapshots on other threads, and subscriptions.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "engine/api/world_access.h"
#include "engine/session/session.h"
#include "engine/session/systems/host_system.h"
#include "entable/entable.h"
#include "tests/support/lines.h"

#ifdef __GLIBC__
#include <malloc.h>
#endif

namespace entable::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

std::string Ask(World& world, std::string_view sql) {
  return Join(FormatRows(world.query(sql).value()), "; ");
}

Error Refusal(World& world, std::string_view sql) { return world.query(sql).error(); }

constexpr std::string_view kFailsAtTickTwo = R"(
    CREATE COMPONENT N (n INT);
    CREATE SINGLETON Steps (a INT DEFAULT 0, b INT DEFAULT 0, c INT DEFAULT 0);
    INSERT INTO N VALUES (0), (1000);
    CREATE SYSTEM first AS UPDATE Steps SET a = a + 1;
    CREATE SYSTEM grow AS BEGIN ATOMIC UPDATE Steps SET b = b + 1; UPDATE N SET n = n * 1000; END;
    CREATE SYSTEM last AS UPDATE Steps SET c = c + 1;)";
constexpr std::string_view kSteps =
    "SELECT a, b, c, current_tick(), (SELECT max(n) FROM N) FROM Steps";

TEST(Ticks, AFailureNamesItsPlaceAndStopsTheTickThere) {
  World world;
  Ask(world, kFailsAtTickTwo);
  const Error error = Refusal(world, "TICK 5");
  EXPECT_EQ(error.code, ErrorCode::out_of_range);
  EXPECT_THAT(error.message, AllOf(HasSubstr("system grow"), HasSubstr("tick 2"), HasSubstr("#2"),
                                   HasSubstr("1000000000000")));
  EXPECT_EQ(Ask(world, kSteps), "3 | 3 | 2 | 2 | 1000000000");
  EXPECT_EQ(Refusal(world, "RUN grow").code, ErrorCode::out_of_range);
  EXPECT_EQ(Ask(world, kSteps), "3 | 3 | 2 | 2 | 1000000000");
}

TEST(Ticks, AFailingTickIsUndoneInATransactionOrWithHistory) {
  for (const char* first : {"BEGIN", "SET history = 1"}) {
    World world;
    Ask(world, Cat({kFailsAtTickTwo, first}));
    EXPECT_EQ(Refusal(world, "TICK 5").code, ErrorCode::out_of_range);
    EXPECT_EQ(Ask(world, kSteps), "2 | 2 | 2 | 2 | 1000000000");
  }
}

TEST(Ticks, AFailureNamesAnEntityThatTheStatementDoesNotRead) {
  for (const char* body : {"SELECT sum(t::INT) FROM T", "SELECT 1 FROM T WHERE t::INT > 0",
                           "INSERT INTO N SELECT t::INT FROM T WHERE t <> ''",
                           "INSERT INTO N SELECT t::INT + i FROM T, range(2)",
                           "UPDATE N SET n = (SELECT max(t::INT) FROM T)"}) {
    World world;
    Ask(world, Cat({"CREATE COMPONENT T (t TEXT); CREATE COMPONENT N (n INT); INSERT INTO T VALUES "
                    "('1'), ('one'); INSERT INTO N VALUES (1); CREATE SYSTEM s AS ",
                    body}));
    EXPECT_THAT(Refusal(world, "TICK").message, AllOf(HasSubstr("entity #2"), HasSubstr("one")))
        << body;
  }
}

TEST(Ticks, ABrokenCheckNamesTheEntityAndTheValue) {
  World world;
  Ask(world,
      "CREATE COMPONENT H (hp INT CHECK (hp >= 0)); INSERT INTO H VALUES (50), (5); CREATE SYSTEM "
      "s AS UPDATE H SET hp = hp - 12");
  EXPECT_THAT(Refusal(world, "TICK").message, AllOf(HasSubstr("#2"), HasSubstr("-7")));
}

TEST(Ticks, ProgressCanCancel) {
  std::optional<World> world;
  world.emplace(Options{.on_progress = [&](const Progress& progress) {
    EXPECT_EQ(progress.total, 100U);
    if (progress.done == 7) world->cancel();
  }});
  EXPECT_EQ(Refusal(*world, "TICK 100").code, ErrorCode::cancelled);
  EXPECT_EQ(Ask(*world, "SELECT current_tick()"), "7");
}

class CancellingSystem final : public internal::HostSystem {
 public:
  void Run(internal::Session& session) const override { session.interrupt().Cancel(); }
};

TEST(Ticks, ACancellationInsideATickLeavesWholeTicks) {
  for (const auto& [history, left] : {std::pair{"0", "2 | 1"}, {"5", "0 | 0"}}) {
    World world;
    Ask(world, Cat({"SET history = ", history, R"(; CREATE COMPONENT N (n INT);
        CREATE SYSTEM a AS INSERT INTO N VALUES (1); CREATE SYSTEM b AS INSERT INTO N VALUES (2))"}));
    internal::WorldAccess::SessionOf(world).store().PutSystem(
        {.name = "stop", .host = std::make_shared<CancellingSystem>()}, 1);
    EXPECT_EQ(Refusal(world, "TICK 9").code, ErrorCode::cancelled);
    EXPECT_EQ(Ask(world, "SELECT count(*), current_tick() FROM N"), left);
  }
}

TEST(Ticks, ASystemThatNeverEndsCanBeStopped) {
  World world;
  Ask(world,
      "CREATE SYSTEM s AS SELECT sum(i % 7) FROM range(1000000000000000); SET timeout_ms = 20");
  EXPECT_EQ(Refusal(world, "TICK").code, ErrorCode::timeout);
}

std::size_t HeapBytes() {
#ifdef __GLIBC__
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
#else
  return 0;
#endif
}

TEST(Ticks, SteadyChurnKeepsMemoryFlat) {
  World world;
  Ask(world, R"(
      CREATE COMPONENT Life (ends BIGINT) TRACKED;
      CREATE SINGLETON Deaths (n BIGINT DEFAULT 0);
      CREATE SYSTEM spawn AS INSERT INTO Life SELECT current_tick() + i FROM range(1, 5);
      CREATE SYSTEM reap AS DELETE FROM Life WHERE ends = current_tick();
      CREATE SYSTEM tally EVERY 50 TICKS AS UPDATE Deaths SET n = n + (SELECT count(*) FROM removed(Life));
      CREATE SYSTEM idle AS SELECT * FROM removed(Life);
      ALTER SYSTEM idle DISABLE;
      TICK 1001)");
  const std::size_t settled = HeapBytes();
  Ask(world, "TICK 99000");
  EXPECT_LT(HeapBytes(), settled + 100'000);
  const internal::State& state = internal::WorldAccess::SessionOf(world).state();
  EXPECT_LT(state.removal_log(state.tracked_components()[0]).entries().size(), 500U);
  EXPECT_LT(state.directory().slot_limit(), 20U);
  EXPECT_EQ(Ask(world, "SELECT Deaths.n + count(*) FROM Life"), "400004");
}

TEST(Ticks, PlansOutlastSnapshots) {
  World world;
  Ask(world,
      "CREATE COMPONENT N (n INT); INSERT INTO N VALUES (0); CREATE SYSTEM s AS UPDATE N SET n = n "
      "+ 1");
  const internal::Session& session = internal::WorldAccess::SessionOf(world);
  Ask(world, "TICK; SELECT n FROM N");
  const std::uint64_t archetypes_tested = session.match_counts().misses;
  Ask(world, "SNAPSHOT a; TICK; RESTORE a; TICK; SELECT n FROM N");
  EXPECT_EQ(session.match_counts().misses, archetypes_tested);
}

TEST(Forks, AreIndependentAndCarryThePast) {
  World world;
  Ask(world,
      "CREATE COMPONENT N (n INT); INSERT INTO N VALUES (0); SNAPSHOT zero; SET history = 5; "
      "CREATE SYSTEM s AS UPDATE N SET n = n + 1; TICK 2");
  World fork = world.fork();
  Ask(fork, "TICK 2; DROP SNAPSHOT zero");
  Ask(world, "RESTORE zero");
  EXPECT_EQ(Ask(world, "SELECT n FROM N"), "0");
  EXPECT_EQ(Ask(fork, "SELECT a.n, b.n FROM N a, N AS OF TICK 1 b"), "4 | 1");
}

TEST(Forks, ASnapshotRefusesEveryChange) {
  World world;
  Ask(world,
      "CREATE COMPONENT N (n INT); INSERT INTO N VALUES (1); SNAPSHOT s; CREATE SYSTEM a AS SELECT "
      "1");
  World snapshot = world.snapshot();
  world = World();
  for (const char* sql :
       {"UPDATE N SET n = 2", "WITH i AS (INSERT INTO N VALUES (1) RETURNING n) SELECT * FROM i",
        "EXPLAIN ANALYZE DELETE FROM N", "DROP COMPONENT N", "CREATE VIEW v AS SELECT 1", "TICK",
        "RUN a", "SNAPSHOT t", "RESTORE s", "SET seed = 1", "SET history = 1"}) {
    EXPECT_EQ(Refusal(snapshot, sql).code, ErrorCode::not_allowed) << sql;
  }
  EXPECT_EQ(Ask(snapshot, "SELECT n FROM N AS OF SNAPSHOT s"), "1");
  World writable = snapshot.fork();
  EXPECT_EQ(Ask(writable, "UPDATE N SET n = 2 RETURNING n"), "2");
}

TEST(Forks, OtherThreadsReadSnapshotsWhileTheWorldGoesOn) {
  World world;
  Ask(world, R"(
      CREATE COMPONENT N (n BIGINT, t TEXT) TRACKED; CREATE COMPONENT M (m BIGINT);
      INSERT INTO {N, M} SELECT 0, 'a text that is too long for its cell', 0 FROM range(5000);
      CREATE SYSTEM count AS BEGIN ATOMIC UPDATE N SET n = n + 1; UPDATE M SET m = m + 1; END;
      CREATE SYSTEM reap AS DELETE FROM {N} WHERE entity = (SELECT min(entity) FROM N);
      SET history = 2; TICK 2)");
  std::vector<std::thread> readers;
  for (int tick = 2; tick < 10; ++tick) {
    readers.emplace_back([tick, snapshot = world.snapshot()]() mutable {
      for (int i = 0; i < 3; ++i) {
        EXPECT_EQ(
            Ask(snapshot, R"(SELECT count(*), min(a.n), max(m), max(b.n) + 1 FROM {CHANGED N, M} a
                                   JOIN N AS OF TICK current_tick() - 1 b ON a.entity = b.entity AND a.t = b.t)"),
            Join({std::to_string(5000 - tick), std::to_string(tick), std::to_string(tick),
                  std::to_string(tick)},
                 " | "));
      }
    });
    Ask(world, "TICK");
  }
  for (std::thread& reader : readers) reader.join();
}

class Subscriptions : public testing::Test {
 protected:
  Subscriptions() {
    Ask(world,
        "CREATE COMPONENT N (n INT); CREATE COMPONENT Other (o INT); INSERT INTO N VALUES (1), "
        "(1)");
  }

  Subscription Watch(std::string_view sql, std::span<const Value> values = {}) {
    const auto note = [this](const QueryResult& entered, const QueryResult& left) {
      calls.push_back(
          Cat({"+", Join(FormatRows(entered), ","), " -", Join(FormatRows(left), ",")}));
    };
    return world.subscribe(sql, note, values).value();
  }

  World world;
  Lines calls;
};

TEST_F(Subscriptions, GiveTheRowsThatEnteredAndLeftAfterEachCommitOrTick) {
  const std::array values{Value(4)};
  Subscription small = Watch("SELECT n FROM N WHERE n < ?", values);
  Ask(world, "UPDATE N SET n = 2 WHERE entity = #1; UPDATE N SET n = n; INSERT INTO N VALUES (9)");
  Ask(world,
      "BEGIN; DELETE FROM N; ROLLBACK; BEGIN; INSERT INTO N VALUES (3); INSERT INTO N VALUES (3); "
      "COMMIT");
  Ask(world, "SNAPSHOT s; CREATE SYSTEM s AS UPDATE N SET n = n + 1; TICK 2; RESTORE s");
  small = Subscription();
  Ask(world, "DELETE FROM N");
  EXPECT_THAT(calls, ElementsAre("+1,1 -", "+2 -1", "+3,3 -", "+ -1,3", "+ -2", "+2,1,3 -"));
}

TEST_F(Subscriptions, DoNotRunWhileWhatTheyReadIsUnchanged) {
  const Subscription watch = Watch("SELECT n FROM N ORDER BY n");
  const internal::Session& session = internal::WorldAccess::SessionOf(world);
  const auto refreshes_for = [&](std::string_view sql) {
    const std::uint64_t before = session.match_counts().hits;
    Ask(world, sql);
    return session.match_counts().hits - before;
  };
  Ask(world, "INSERT INTO Other VALUES (1); INSERT INTO N VALUES (1)");
  // Listing versions looks at the matches once, and a run once more.
  EXPECT_EQ(refreshes_for("INSERT INTO Other VALUES (1)"), 0U);
  EXPECT_EQ(refreshes_for("INSERT INTO N VALUES (1)"), 2U);
}

TEST(HostSubscriptions, FollowTheHostsFunctionsAndTables) {
  World world;
  const std::vector<int> numbers = {5};
  world.query("CREATE COMPONENT N (n INT); INSERT INTO N VALUES (1)").value();
  world.attach("t", {{"a", &numbers}}).value();
  world.create_function("f", [](int n) { return n + 1; }).value();
  int last = 0;
  const Subscription watch = world
                                 .subscribe("SELECT f(n) * a FROM N, t",
                                            [&](const QueryResult& entered, const auto&) {
                                              last = entered.at(0, 0).as<int>();
                                            })
                                 .value();
  world.create_function("e", [](int n) { return n + 1000; }).value();
  world.query("UPDATE N SET n = e(-998)").value();
  EXPECT_EQ(last, 15);
  world.create_function("f", [](int n) { return n + 2; }).value();
  world.query("SELECT 1").value();
  EXPECT_EQ(last, 20);
  world.detach("t").value();
  world.query("SELECT 1").value();
  EXPECT_EQ(watch.status().error().code, ErrorCode::unknown_name);
}

TEST(HostSubscriptions, HearOfWhatACancelledStatementKept) {
  World world;
  world.query("CREATE SINGLETON S (n INT DEFAULT 0); CREATE SYSTEM up AS UPDATE S SET n = n + 1")
      .value();
  world.add_system("stop", [](World& ticking) { ticking.cancel(); }).value();
  int last = -1;
  const Subscription watch =
      world
          .subscribe("SELECT n FROM S", [&](const QueryResult& entered,
                                            const auto&) { last = entered.at(0, 0).as<int>(); })
          .value();
  EXPECT_EQ(Refusal(world, "TICK 5").code, ErrorCode::cancelled);
  EXPECT_EQ(last, 1);
  EXPECT_TRUE(watch.status());
}

TEST_F(Subscriptions, SurviveAQueryThatFails) {
  const Subscription watch = Watch("SELECT * FROM N");
  Ask(world, "DROP COMPONENT N");
  EXPECT_EQ(watch.status().error().code, ErrorCode::unknown_name);
  Ask(world, "BEGIN; CREATE COMPONENT N (t TEXT); INSERT INTO N VALUES ('a'); COMMIT");
  EXPECT_TRUE(watch.status());
  EXPECT_THAT(calls, ElementsAre("+1,1 -", "+a -1,1"));
  for (const char* sql : {"", "TICK", "SELECT 1; SELECT 2", "SELECT ?", "SELECT * FROM Missing",
                          "WITH i AS (INSERT INTO Other VALUES (1) RETURNING o) SELECT * FROM i"}) {
    EXPECT_FALSE(world.subscribe(sql, [](const auto&, const auto&) {})) << sql;
  }
}

TEST_F(Subscriptions, ACallbackMayReadThrowAndEndItselfButNotWrite) {
  Subscription once;
  once = world
             .subscribe("SELECT o FROM Other",
                        [&](const auto&, const auto&) {
                          calls.push_back(Ask(world, "SELECT count(*) FROM Other"));
                          for (const char* sql : {"DELETE FROM Other", "TICK", "BEGIN"})
                            EXPECT_EQ(Refusal(world, sql).code, ErrorCode::not_allowed);
                          once = Subscription();
                        })
             .value();
  const Subscription thrower =
      world
          .subscribe("SELECT o FROM Other",
                     [](const auto&, const auto&) { throw std::runtime_error("oh no"); })
          .value();
  Ask(world, "CREATE SYSTEM s AS INSERT INTO Other VALUES (1); TICK 3");
  EXPECT_THAT(calls, ElementsAre("1"));
  EXPECT_EQ(thrower.status().error().message, "the callback failed: oh no");
  EXPECT_EQ(thrower.status().error().code, ErrorCode::host);
  EXPECT_EQ(Ask(world, "SELECT count(*) FROM Other"), "3");
}

TEST_F(Subscriptions, ACallbackMayDestroyTheWorld) {
  const Subscription watch =
      world.subscribe("SELECT o FROM Other", [&](const auto&, const auto&) { world = World(); })
          .value();
  EXPECT_EQ(Ask(world, "INSERT INTO Other VALUES (1); SELECT o FROM Other"), "1");
  EXPECT_EQ(Refusal(world, "SELECT o FROM Other").code, ErrorCode::unknown_name);
}

}  // namespace
}  // namespace entable::test
