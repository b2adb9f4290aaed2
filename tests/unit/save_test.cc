// Saving to memory, and bytes that are not what was saved.
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <xxhash.h>
#include <zstd.h>

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "engine/api/world_access.h"
#include "engine/session/save/blocks.h"
#include "entable/entable.h"
#include "storage/write/integrity.h"
#include "storage/write/state_builder.h"
#include "tests/support/lines.h"
#include "tests/support/saved_blocks.h"

namespace entable::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

World SampleWorld() {
  World world;
  world
      .query(R"(
        CREATE COMPONENT A (n INT NOT NULL DEFAULT 1 CHECK (n > 0), t TEXT UNIQUE) TRACKED;
        CREATE COMPONENT B (flag BOOL, who ENTITY ON DELETE CASCADE) STORAGE SPARSE;
        CREATE RELATION R STORAGE ARCHETYPE;
        CREATE SINGLETON S (d DOUBLE DEFAULT 2);
        CREATE BUNDLE P AS {A, B};
        CREATE VIEW V (m) AS SELECT n FROM A;
        CREATE SYSTEM Grow WHEN S.d > 1 AS UPDATE A SET n = n + 1;
        INSERT INTO P (t, flag, who) VALUES
          ('first', true, #2), ('a text longer than a cell', NULL, NULL), (NULL, false, #1);
        INSERT INTO A (t) VALUES ('doomed'), ('fated');
        INSERT INTO R VALUES (#1, #2), (#2, #3), (#4, #1);
        TICK;
        DELETE FROM {A} WHERE entity > #3)")
      .value();
  return world;
}

std::string RowsIn(World& world, std::string_view sql) {
  const Result<QueryResult> result = world.query(sql);
  return result ? Join(FormatRows(*result), "; ") : result.error().message;
}

std::string SampleBytes() { return SampleWorld().save()->bytes; }

std::string SampleWith(std::string_view old_part, std::string_view new_part) {
  std::string content = ContentOfSaved(SampleBytes());
  return PackContent(content.replace(content.find(old_part), old_part.size(), new_part));
}

std::string LittleEndianBytes(std::uint64_t number, std::size_t size) {
  std::string bytes;
  for (std::size_t i = 0; i < size; ++i) bytes += static_cast<char>(number >> (8 * i));
  return bytes;
}

// A file of one block, made as the manual says.
std::string HandMadeFile(std::uint32_t version, std::size_t content_size, std::string_view stored) {
  std::string file = "\211ENTABLE\r\n\032\n" + LittleEndianBytes(version, 4);
  std::uint64_t chain = XXH3_64bits(file.data(), file.size());
  file += LittleEndianBytes(chain, 8);
  const auto add_block = [&](std::size_t size, std::string_view bytes) {
    const std::string head = LittleEndianBytes(size, 4) + LittleEndianBytes(bytes.size(), 4) +
                             LittleEndianBytes(XXH3_64bits(bytes.data(), bytes.size()), 8);
    chain = XXH3_64bits_withSeed(head.data(), head.size(), chain);
    file += Cat({head, LittleEndianBytes(chain, 8), bytes});
  };
  add_block(content_size, stored);
  add_block(0, "");
  return file;
}

std::string RefusalOf(World& world, std::string_view bytes) {
  const auto result = world.load(bytes);
  if (result) return "it loaded";
  EXPECT_EQ(result.error().code, ErrorCode::bad_file);
  return result.error().message;
}

std::string RefusalOf(std::string_view bytes) {
  World world = SampleWorld();
  std::string refusal = RefusalOf(world, bytes);
  EXPECT_EQ(world.save()->bytes, SampleBytes());
  return refusal;
}

TEST(Save, NeedsNoAccessToFiles) {
  World world;
  EXPECT_EQ(world.query("SAVE 'w.entable'").error().code, ErrorCode::not_allowed);
  EXPECT_EQ(world.query("LOAD 'w.entable'").error().code, ErrorCode::not_allowed);
  EXPECT_THAT(world.load(SampleBytes()).value(), ElementsAre());
  EXPECT_EQ(RowsIn(world, "SELECT entity, n, t, flag, who FROM P ORDER BY 1"),
            "#1 | 2 | first | true | #2; #2 | 2 | a text longer than a cell | NULL | NULL; "
            "#3 | 2 | NULL | false | #1");
}

TEST(Save, AnEmptyWorldEmptiesAnother) {
  World world = SampleWorld();
  world.load(World().save()->bytes).value();
  EXPECT_EQ(RowsIn(world, "SELECT count(*) FROM sys.schema"), "0");
  EXPECT_EQ(RowsIn(world, "INSERT INTO {} DEFAULT VALUES RETURNING entity"), "#1");
}

TEST(Save, ColumnsAndTextsSpanRunsAndBlocks) {
  World world;
  world
      .query(
          "CREATE COMPONENT C AS SELECT i, nullif(i % 70000, 69999) AS m, 'text number ' || i AS "
          "t, "
          "random() AS f FROM range(140000); INSERT INTO C (t) VALUES (?)",
          std::string(200'000, 'x') + "é")
      .value();
  World loaded = internal::WorldAccess::Make({}, {.page_shift = 5});
  loaded.load(world.save()->bytes).value();
  EXPECT_EQ(RowsIn(loaded, "SELECT count(*), count(m), max(length(t)) FROM C"),
            "140001 | 139998 | 200001");
  EXPECT_EQ(RowsIn(loaded, "SELECT count(*) FROM C WHERE t = 'text number ' || i"), "140000");
  EXPECT_TRUE(loaded.save()->bytes == world.save()->bytes);
}

TEST(Save, ObjectsBecomeNullWithAWarning) {
  World world;
  world
      .query(
          "CREATE COMPONENT Sprite (art OBJECT NOT NULL, spare OBJECT, n BIGINT);"
          "INSERT INTO Sprite SELECT ?, NULL, i FROM range(5000)",
          std::make_shared<int>(7))
      .value();
  const SavedWorld saved = world.save().value();
  EXPECT_THAT(saved.warnings,
              ElementsAre(HasSubstr("5000 in Sprite.art"), HasSubstr("without its NOT NULL")));
  world.load(saved.bytes).value();
  EXPECT_EQ(RowsIn(world, "SELECT count(n) FROM Sprite WHERE art IS NULL AND spare IS NULL"),
            "5000");
  EXPECT_THAT(world.save()->warnings, ElementsAre());
}

TEST(Save, RetiredSlotsStayRetired) {
  internal::IdPool pool;
  pool.generations.append(std::array{internal::kRetiredGeneration, 7U, internal::kMaxGeneration});
  pool.free_slots.append(std::array{3U, 2U});
  internal::StateBuilder builder(internal::kMaxPageShift);
  builder.SetEntityIds(pool);
  const internal::State state = builder.Finish();
  const internal::IdPool again = internal::EntityIdsOf(state);
  EXPECT_TRUE(std::ranges::equal(again.generations, pool.generations));
  EXPECT_TRUE(std::ranges::equal(again.free_slots, pool.free_slots));
  EXPECT_NO_THROW(internal::CheckIntegrity(state));
}

TEST(Load, PreparedStatementsAndSubscriptionsFollow) {
  World world;
  world.query("CREATE COMPONENT Other; CREATE COMPONENT A (f FLOAT, n INT)").value();
  Statement sum = world.prepare("SELECT sum(n) FROM A").value();
  Statement gone = world.prepare("SELECT count(*) FROM Other").value();
  std::size_t entered = 0;
  const Subscription subscription =
      world
          .subscribe(
              "SELECT entity FROM A",
              [&](const QueryResult& rows, const QueryResult&) { entered += rows.row_count(); })
          .value();
  EXPECT_TRUE(sum.run()->at(0, 0).is_null());
  world.load(SampleBytes()).value();
  EXPECT_EQ(entered, 3U);
  EXPECT_EQ(sum.run()->at(0, 0).as<int>(), 6);
  EXPECT_EQ(gone.run().error().code, ErrorCode::unknown_name);
}

TEST(Load, SystemsInCppAreMatchedByName) {
  const auto add_doubling = [](World& world, const SystemOptions& options) {
    const auto run = [](World& in) { in.query("UPDATE A SET n = n * 2").value(); };
    world.add_system("Double", run, options).value();
  };
  World original = SampleWorld();
  add_doubling(original, {.before = "Grow"});
  const SavedWorld saved = original.save().value();
  EXPECT_THAT(saved.warnings, ElementsAre(HasSubstr("function of system Double is not saved")));

  World world;
  EXPECT_THAT(world.load(saved.bytes).value(), ElementsAre(HasSubstr("Double is left out")));
  EXPECT_EQ(RowsIn(world, "TICK; SELECT max(n) FROM A"), "3");
  add_doubling(world, {});
  EXPECT_THAT(world.load(saved.bytes).value(), ElementsAre());
  EXPECT_EQ(RowsIn(world, "TICK; SELECT max(n) FROM A"), "5");
  EXPECT_THAT(world.load(SampleBytes()).value(), ElementsAre(HasSubstr("Double is dropped")));
}

TEST(Load, IsRefusedInsideASystem) {
  World world = SampleWorld();
  world.add_system("Reload", [](World& in) { in.load(SampleBytes()).value(); }).value();
  EXPECT_EQ(world.query("TICK").error().code, ErrorCode::not_allowed);
}

TEST(Load, AReadOnlyWorldSavesButDoesNotLoad) {
  World snapshot = SampleWorld().snapshot();
  EXPECT_EQ(snapshot.save()->bytes, SampleBytes());
  EXPECT_EQ(snapshot.load(World().save()->bytes).error().code, ErrorCode::not_allowed);
}

TEST(Load, ReportsProgressAndCanBeCancelledAtEachReport) {
  const std::string bytes = SampleBytes();
  for (std::size_t allowed = 0;; ++allowed) {
    std::vector<std::uint64_t> done;
    World* self = nullptr;
    World world({.on_progress = [&](const Progress& progress) {
      EXPECT_EQ(progress.total, bytes.size());
      if (done.size() == allowed) self->cancel();
      done.push_back(progress.done);
    }});
    self = &world;
    const auto result = world.load(bytes);
    if (result) {
      EXPECT_GT(allowed, 2U);
      EXPECT_TRUE(std::ranges::is_sorted(done));
      EXPECT_EQ(done.back(), bytes.size());
      break;
    }
    ASSERT_EQ(result.error().code, ErrorCode::cancelled);
    EXPECT_EQ(RowsIn(world, "SELECT count(*) FROM sys.schema"), "0");
  }
}

TEST(Load, RefusesWhatIsNotAWholeWorld) {
  const std::string content = ContentOfSaved(SampleBytes());
  World world;
  EXPECT_TRUE(world.load(HandMadeFile(2, content.size(), content)));
  EXPECT_THAT(RefusalOf(HandMadeFile(3, content.size(), content)),
              HasSubstr("newer format version 3"));
  EXPECT_THAT(RefusalOf(""), HasSubstr("empty"));
  EXPECT_THAT(RefusalOf("x,y\n1,2\n"), HasSubstr("not a saved Entable world"));
  EXPECT_THAT(RefusalOf(SampleBytes() + "x"), HasSubstr("other bytes follow"));
  EXPECT_THAT(RefusalOf(PackContent(content + "x")), HasSubstr("goes on after"));
  EXPECT_THAT(RefusalOf(PackContent(content.substr(0, 200))), HasSubstr("ends too soon"));
}

TEST(Load, RefusesEveryTruncationAndEveryFlippedBit) {
  const std::string bytes = SampleBytes();
  World world = SampleWorld();
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    ASSERT_THAT(RefusalOf(world, bytes.substr(0, at)), HasSubstr(at == 0 ? "empty" : "truncated"));
    for (int bit = 0; bit < 8; ++bit) {
      std::string flipped = bytes;
      flipped[at] = static_cast<char>(flipped[at] ^ (1 << bit));
      ASSERT_THAT(RefusalOf(world, flipped), HasSubstr(at < 12 ? "not a saved" : "checksum"));
    }
  }
  EXPECT_EQ(world.save()->bytes, bytes);
}

TEST(Load, RefusesBlocksThatExpandTooFar) {
  const std::string zeros(std::size_t{8} << 20, '\0');
  std::string packed(ZSTD_compressBound(zeros.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), zeros.data(), zeros.size(), 1));
  EXPECT_THAT(RefusalOf(HandMadeFile(1, zeros.size(), packed)), HasSubstr("too large"));
  EXPECT_THAT(RefusalOf(HandMadeFile(1, 65'536, packed)), HasSubstr("does not decompress"));
}

TEST(Load, RefusesWrongValuesAndWrongSql) {
  using std::string_view_literals::operator""sv;
  EXPECT_THAT(RefusalOf(SampleWith("first", "f\xFFrst")), HasSubstr("UTF-8"));
  // The NULL flags of B.flag, and then its values.
  EXPECT_THAT(RefusalOf(SampleWith("\1\0\1\0\1\0\0\1\0\1\0"sv, "\1\0\1\0\2\0\0\1\0\1\0"sv)),
              HasSubstr("BOOL"));
  EXPECT_THAT(RefusalOf(SampleWith("n > 0", "n > (")), HasSubstr("SQL of component A"));
  EXPECT_THAT(RefusalOf(SampleWith("{A, B}", "{A, B{")), HasSubstr("SQL of bundle P"));
  for (const char* body : {"SAVE 'a file of mine' ", "SELECT 1; SELECT 1 + 1",
                           "UPDATE A SET n = n + ?", "-- there is no command"}) {
    EXPECT_THAT(RefusalOf(SampleWith("UPDATE A SET n = n + 1", body)),
                HasSubstr("SQL of system Grow"));
  }
}

TEST(Load, WarnsOfSqlThatDoesNotBind) {
  World world;
  EXPECT_THAT(world.load(SampleWith("SELECT n FROM A", "SELECT m FROM V")).value(),
              ElementsAre(HasSubstr("view V cannot be used")));
  EXPECT_FALSE(world.query("SELECT * FROM V"));
  EXPECT_THAT(world.load(SampleWith("{A, B}", "{A, P}")).value(),
              ElementsAre(HasSubstr("bundle P cannot be used")));
  EXPECT_FALSE(world.query("INSERT INTO P DEFAULT VALUES"));
  EXPECT_THAT(world.load(SampleWith("n + 1", "m + 1")).value(),
              ElementsAre(HasSubstr("system Grow cannot be used"), HasSubstr("IMPORT WORLD")));
  EXPECT_EQ(world.query("TICK").error().code, ErrorCode::unknown_name);
}

TEST(Load, AnyWrongByteUnderARightChecksumGivesARefusalOrASoundWorld) {
  const std::string content = ContentOfSaved(SampleBytes());
  std::size_t loaded = 0;
  for (std::size_t i = 0; i < 2 * content.size(); ++i) {
    SCOPED_TRACE(i);
    std::string wrong = content;
    wrong[i / 2] = static_cast<char>(i % 2 == 0 ? wrong[i / 2] ^ 1 : wrong[i / 2] - 2);
    World world;
    if (RefusalOf(world, PackContent(wrong)) != "it loaded") continue;
    ++loaded;
    ASSERT_TRUE(world.check());
    for (const char* sql : {"TICK; INSERT INTO P (n) VALUES (1), (2), (3)", "DELETE FROM {}"}) {
      const Result<QueryResult> result = world.query(sql);
      EXPECT_TRUE(result || result.error().code != ErrorCode::internal);
      ASSERT_TRUE(world.check());
    }
  }
  EXPECT_GT(loaded, 0U);
}

}  // namespace
}  // namespace entable::test
