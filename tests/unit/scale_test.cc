// Statements and worlds at the sizes that docs/limits.md promises, and just past them.
#include <gtest/gtest.h>
#include <pthread.h>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

#include "entable/entable.h"
#include "tests/support/modes.h"
#include "tests/support/scratch_folder.h"
#include "tests/unit/answers.h"

namespace entable::test {
namespace {

// With each @ as `n`, and each ~ as the number before it.
std::string Numbered(std::string_view text, int n) {
  std::string out;
  for (const char c : text)
    out += c == '@' ? std::to_string(n) : c == '~' ? std::to_string(n - 1) : std::string(1, c);
  return out;
}

// Numbered from 1.
std::string Repeated(std::string_view text, int times) {
  std::string out;
  for (int i = 1; i <= times; ++i) out += Numbered(text, i);
  return out;
}

TEST(Scale, ALongInsertNamesTheRowOfAConflictHoweverFarItIsFromTheOther) {
  const ScratchFolder folder;
  World world = MakeWorld(ModeNamed("default"));
  world.query("CREATE COMPONENT K (k INT UNIQUE); INSERT INTO K VALUES (-1)").value();
  const std::pair<int, int> repeats[] = {{7, 5}, {5000, -1}, {39'000, 38'999}, {59'999, 0}};
  for (const auto& [row, key] : repeats) {
    world
        .query("COPY (SELECT CASE i WHEN ? THEN ? ELSE i END AS k FROM range(60000)) TO 'k.csv'",
               row, key)
        .value();
    const std::string answer = AnswerOf(world.query("COPY K FROM 'k.csv'"));
    EXPECT_TRUE(answer.find(Numbered("row @ of 'k.csv': K.k is UNIQUE", row + 1)) !=
                std::string::npos)
        << answer;
    EXPECT_TRUE(answer.find(Numbered("would both hold @", key)) != std::string::npos) << answer;
  }
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM K WHERE k >= -1")), "1");
  EXPECT_TRUE(world.check());
}

TEST(Scale, CascadeOfAMillion) {
  World world;
  world
      .query(R"(
    CREATE COMPONENT Link (previous ENTITY ON DELETE CASCADE);
    INSERT INTO Link SELECT NULL FROM range(1000000);
    UPDATE Link SET previous = CAST('#' || CAST(CAST(substr(CAST(entity AS TEXT), 2) AS INT) - 1
                                                AS TEXT) AS ENTITY)
    WHERE entity > #1)")
      .value();
  EXPECT_EQ(AnswerOf(world.query("DELETE FROM Link WHERE entity = #2; SELECT entity FROM {}")),
            "#1");
}

TEST(Scale, ValuesOfAHundredThousandRows) {
  World world = WorldWithHealth();
  Lines rows;
  for (int i = 0; i < 100'000; ++i) rows.push_back(Cat({"(", std::to_string(i), ")"}));
  EXPECT_EQ(world.query("INSERT INTO Health VALUES " + Join(rows, ",")).value().changed(),
            100'000U);
  EXPECT_EQ(AnswerOf(world.query("SELECT sum(hp) FROM Health")), "4999950060");
}

TEST(Scale, InListOfFiftyThousand) {
  World world;
  Lines evens;
  for (int i = 0; i < 50'000; ++i) evens.push_back(std::to_string(2 * i));
  EXPECT_EQ(AnswerOf(world.query(
                Cat({"SELECT count(*) FROM range(200000) WHERE i IN (", Join(evens, ","), ")"}))),
            "50000");
}

TEST(Scale, FiveThousandComponents) {
  World world;
  for (int i = 0; i < 5000; ++i) {
    const std::string n = std::to_string(i);
    world.query(Cat({"CREATE COMPONENT C", n, " (v INT); INSERT INTO C", n, " VALUES (", n, ")"}))
        .value();
  }
  EXPECT_EQ(AnswerOf(world.query("SELECT count(*) FROM {NOT C7}")), "4999");
  EXPECT_EQ(AnswerOf(world.query("UPDATE {} ADD C0(v = 1); SELECT sum(v) FROM C0")), "5000");
  EXPECT_EQ(AnswerOf(world.query("SELECT * FROM {C0, C4999}")), "1 | 4999");
}

TEST(Scale, DestroyingAmongManySmallSparseSets) {
  World world;
  world
      .query(Cat({"CREATE COMPONENT P (n INT); INSERT INTO P SELECT i FROM range(5000);",
                  Repeated("CREATE COMPONENT S@ (v INT UNIQUE) STORAGE SPARSE;"
                           "UPDATE P ADD S@(v = n) WHERE n BETWEEN ~ AND @ + 1;",
                           50),
                  "DELETE FROM {P} WHERE n % 2 = 0"}))
      .value();
  EXPECT_EQ(AnswerOf(world.query("SELECT v FROM S7")), "7");
  EXPECT_EQ(AnswerOf(world.query("SELECT sum(v) FROM S8")), "16");
  EXPECT_TRUE(world.check());
}

TEST(Scale, ThousandsOfInsertsInOneWith) {
  World world;
  EXPECT_EQ(AnswerOf(world.query(
                Cat({"CREATE COMPONENT A (v INT); WITH w0 AS (SELECT 0 AS v)",
                     Repeated(", w@ AS (INSERT INTO A SELECT v + 1 FROM w~ RETURNING v)", 3000),
                     " SELECT v FROM w3000"}))),
            "3000");
}

TEST(Scale, TrimWithALongList) {
  World world;
  EXPECT_EQ(AnswerOf(world.query("SELECT trim(repeat('aé', 100000) || 'èxè' || repeat('b', 100), "
                                 "repeat('b', 100000) || 'éa')")),
            "èxè");
}

TEST(Scale, SubqueriesCorrelatedByEquality) {
  World world;
  world.query("CREATE COMPONENT N AS SELECT i FROM range(100000)").value();
  EXPECT_EQ(AnswerOf(world.query(R"(
    SELECT count(*), sum((SELECT count(*) FROM N c WHERE c.i = a.i + 10)) FROM N a
    WHERE NOT EXISTS (SELECT 1 FROM N b WHERE b.i = a.i * 2))")),
            "50000 | 49990");
}

TEST(Scale, JoinOfSixtyFourTables) {
  World world = WorldWithHealth();
  Lines tables;
  Lines links;
  for (int i = 0; i < 64; ++i) {
    tables.push_back("Health h" + std::to_string(i * 27 % 64));
    if (i > 0)
      links.push_back(Cat({"h", std::to_string(i - 1), ".hp = h", std::to_string(i), ".hp"}));
  }
  EXPECT_EQ(AnswerOf(world.query(Cat({"SELECT sum(h63.hp) FROM ", Join(tables, ", "), " WHERE ",
                                      Join(links, " AND ")}))),
            "60");
}

TEST(Scale, NestingPastTheLimitIsAnError) {
  World world;
  EXPECT_EQ(ErrorNameOf(world.query(
                Cat({"SELECT ", std::string(100'000, '('), "1", std::string(100'000, ')')}))),
            "limit");
  EXPECT_EQ(ErrorNameOf(world.query("SELECT " + Join(Lines(100'000, "1"), " + "))), "limit");
}

TEST(Scale, ArchetypesOfDeadTargetsAreReclaimed) {
  World world;
  world
      .query(
          "CREATE COMPONENT Unit; CREATE COMPONENT Zone; CREATE RELATION Within STORAGE ARCHETYPE")
      .value();
  world.query("INSERT INTO Unit DEFAULT VALUES").value();
  for (int round = 0; round < 600; ++round) {
    const QueryResult archetypes = world
                                       .query(R"(
        INSERT INTO Zone DEFAULT VALUES;
        INSERT INTO Within SELECT u.entity, z.entity FROM Unit u CROSS JOIN Zone z;
        DELETE FROM Zone;
        SELECT count(*) FROM sys.archetypes)")
                                       .value();
    ASSERT_LT(archetypes.at(0, 0).as<int>(), 50) << "in round " << round;
  }
}

TEST(Scale, NamesResolveAmongThousandsOfFields) {
  World world;
  world
      .query(Cat({"CREATE COMPONENT Wide (f0 INT DEFAULT 0", Repeated(", f@ INT DEFAULT @", 2000),
                  ");", "CREATE COMPONENT Twin (F7 INT DEFAULT -7);",
                  "INSERT INTO {Wide, Twin} DEFAULT VALUES"}))
      .value();
  EXPECT_EQ(AnswerOf(world.query(
                "SELECT F2000 FROM Wide a NATURAL FULL JOIN Wide b NATURAL JOIN Wide c")),
            "2000");
  const std::string many = Repeated("Wide.f@ > 0 AND ", 100);
  EXPECT_EQ(
      AnswerOf(world.query(Cat({"SELECT Twin.f7, F99 FROM {Wide, Twin} WHERE ", many, "true"}))),
      "-7 | 99");
  EXPECT_EQ(ErrorNameOf(world.query(Cat({"SELECT f7 FROM {Wide, Twin} WHERE ", many, "true"}))),
            "ambiguous_name");
  EXPECT_EQ(
      AnswerOf(world.query(Cat({"UPDATE Wide ADD Twin WHERE ", many, "true RETURNING Twin.f7"}))),
      "-7");
}

TEST(Scale, EachCountIsAllowedUpToItsLimit) {
  struct Count {
    std::string_view head;
    std::string_view more;
    std::string_view tail;
    int most;
  };
  for (const auto& [head, more, tail, most] : {
           Count{"SELECT 0", ", 1", "", 4096},
           Count{"CREATE COMPONENT Wide (f0 INT", ", f@ INT", ")", 4096},
           Count{"SELECT 1 FROM range(1) t0", " CROSS JOIN range(1) t@", "", 128},
           Count{"SELECT 0 IN (?", ", ?", ")", 100'000},
       }) {
    World world;
    EXPECT_EQ(ErrorNameOf(world.prepare(Cat({head, Repeated(more, most - 1), tail}))), "no error");
    EXPECT_EQ(ErrorNameOf(world.query(Cat({head, Repeated(more, most), tail}))), "limit") << head;
  }
  EXPECT_EQ(ErrorNameOf(World().query("SELECT repeat('ab', 600000000)")), "limit");
}

// The statement is `head`, `opening` n times, `core`, `closing` n times and `tail`.
struct Shape {
  std::string_view head;
  std::string_view opening;
  std::string_view core;
  std::string_view closing;
  std::string_view tail;
};

constexpr std::string_view kChain = "WITH c0 AS (SELECT a FROM T)";
constexpr std::string_view kFilter = "SELECT 1 FROM T t0 WHERE ";
constexpr std::string_view kJoin = "SELECT 1 FROM T t0";

// In a core, `...` is a chain of additions.
constexpr Shape kShapes[] = {
    {"SELECT ", "(", "a", ")", " FROM T"},
    {"SELECT ", "", "x", " * a", " FROM T"},
    {"SELECT ", "abs(", "a...", ")", " FROM T"},
    {"SELECT ", "", "e", "->T.e", " FROM T"},
    {"SELECT ", "", "a", " IS NOT NULL", " FROM T"},
    {"SELECT ", "CASE WHEN random() < 1 THEN ", "a...", " END", " FROM T"},
    {"SELECT ", "(a = 1) IN (false, ", "a... = 1", ")", " FROM T"},
    {"UPDATE T SET x = ", "", "x", " + x", ""},
    {"SELECT ", "(SELECT max(a) + ", "1...", " FROM T)", ""},
    {"SELECT ", "(SELECT v FROM (SELECT ", "1", " AS v) q ORDER BY v LIMIT 1)", ""},
    {kFilter, "EXISTS (SELECT 1 FROM T t@ WHERE t@.a = t~.a AND ", "a... > 0", ")", ""},
    {kFilter, "EXISTS (SELECT 1 FROM T t@ WHERE t@.a < t~.a OR ", "a... > 0", ")", ""},
    {kFilter, "a >= ALL (SELECT a FROM T WHERE ", "a... > 0", ")", ""},
    {"SELECT a FROM ", "(SELECT DISTINCT max(a) AS a FROM ", "T", " GROUP BY a ORDER BY 1 LIMIT 5)",
     ""},
    {"SELECT a FROM ", "(SELECT q.a FROM T t@, LATERAL ", "(SELECT t1.a... AS a)", " q LIMIT 1)",
     ""},
    {kJoin, " FULL JOIN T t@ USING (a)", "", "", ""},
    {kJoin, " JOIN T t@ ON distance((t@.x, 0), (t~.x, 0)) < 1", "", "", ""},
    {"SELECT 1", " UNION ALL SELECT 2 UNION SELECT 3", "", "", ""},
    {"", "WITH RECURSIVE c(a) AS (SELECT a FROM (", "SELECT a... AS a FROM T",
     ") UNION SELECT a FROM c) SELECT a FROM c", ""},
    {kChain, ", c@ AS (SELECT max(a) AS a FROM c~)", "", "", " SELECT a FROM c@"},
    {kChain, ", c@ AS (SELECT (SELECT a FROM c~) + 1 AS a FROM T)", "", "", " SELECT a FROM c@"},
    // An item that is read twice is held, and computed inside its first reader.
    {kChain, ", c@ AS (SELECT a FROM c~ JOIN c~ q USING (a))", "", "", " SELECT a FROM c@"},
    {kChain, ", c@ AS (SELECT a FROM c~ UNION SELECT a FROM c~)", "", "",
     " INSERT INTO T (a) SELECT a FROM c@"},
    {kChain,
     ", c@ AS (SELECT (SELECT a FROM c~) + 1 + 1 AS a FROM T WHERE EXISTS (SELECT 1 FROM c~))", "",
     "", " SELECT a FROM c@"},
};

void RunDeepest(const Shape& shape) {
  SCOPED_TRACE(Cat({shape.head, shape.opening, shape.core, shape.closing}));
  std::string core(shape.core);
  if (const std::size_t at = core.find("..."); at != std::string::npos)
    core.replace(at, 3, Repeated(" + 0", 200));
  const auto sql = [&](int depth) {
    return Cat({shape.head, Repeated(shape.opening, depth), core, Repeated(shape.closing, depth),
                Numbered(shape.tail, depth)});
  };
  World world;
  world.query("CREATE COMPONENT T (a INT, x FLOAT, e ENTITY); INSERT INTO T VALUES (1, 1, #1)")
      .value();
  world.query("SET optimizer = off").value();
  int legal = 1;
  for (int step = 512; step > 0; step /= 2) {
    if (world.prepare(sql(legal + step))) legal += step;
  }
  EXPECT_GT(legal, 30);
  EXPECT_EQ(ErrorNameOf(world.query(sql(legal + 1))), "limit");
  for (const char* prefix : {"", "SET optimizer = on; ", "EXPLAIN ANALYZE "})
    EXPECT_EQ(ErrorNameOf(world.query(prefix + sql(legal))), "no error") << prefix;
}

// The promise of 512 KB is for optimised builds. Others have far larger frames.
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__)
constexpr std::size_t kSmallStackBytes = std::size_t{512} << 10;
#else
constexpr std::size_t kSmallStackBytes = std::size_t{16} << 20;
#endif

TEST(Scale, ManyLongUniqueKeysAreFoundWhileOthersGo) {
  constexpr int kKeys = 5000;
  World world;
  world.query("CREATE COMPONENT Named (name TEXT UNIQUE, n INT)").value();
  world.query("INSERT INTO Named SELECT 'a long shared prefix ' || i, i FROM range(?)", kKeys)
      .value();
  const Statement read = world.prepare("SELECT n FROM Named WHERE name = ?").value();
  const auto find = [&](int n) {
    return AnswerOf(read.run(Numbered("a long shared prefix @", n)));
  };
  for (int n = 0; n < kKeys; ++n) {
    ASSERT_EQ(find(n), std::to_string(n));
    if (n % 3 == 0) world.query("DELETE FROM Named WHERE n = ?", n).value();
  }
  for (int n = 0; n < kKeys; ++n) ASSERT_EQ(find(n), n % 3 == 0 ? "" : std::to_string(n));
}

TEST(Scale, DeepestStatementsRunOnASmallStack) {
  const auto body = [](void* /*unused*/) -> void* {
    for (const Shape& shape : kShapes) RunDeepest(shape);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  ASSERT_EQ(pthread_attr_setstacksize(&attributes, kSmallStackBytes), 0);
  pthread_t thread{};
  ASSERT_EQ(pthread_create(&thread, &attributes, body, nullptr), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
}

}  // namespace
}  // namespace entable::test
