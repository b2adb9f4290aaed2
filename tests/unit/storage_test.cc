// What storage promises besides the right values: versions, ids, memory and messages.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <numeric>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "common/failure.h"
#include "storage/write/run_writer.h"
#include "tests/support/test_store.h"

namespace entable::internal {
namespace {

template <typename T>
FieldWrite WriteOf(FieldId field, const std::vector<T>& values) {
  return {field, {values.data(), nullptr, kTypeOf<T>}};
}

template <typename Call>
std::string RefusalOf(const Call& call) {
  try {
    call();
  } catch (const Failure& failure) {
    return std::string(to_string(failure.code)) + ": " + failure.message;
  }
  return "no failure";
}

// A component Count (n INT NOT NULL), in pages of 4 rows.
class StorageTest : public testing::Test {
 protected:
  std::vector<Entity> SpawnCounting(std::size_t count, int first = 0) {
    std::vector<std::int32_t> values(count);
    std::iota(values.begin(), values.end(), first);
    std::vector<Entity> ids(count);
    store_.Spawn({&count_, 1}, std::array{WriteOf(n_, values)}, ids);
    return ids;
  }
  const PagedArray& ColumnHolding(Entity id) const {
    const Archetype& archetype = state_.archetype(state_.Locate(id).archetype);
    return archetype.table().column(archetype.ColumnOf(n_));
  }

  TestStore store_{kMinPageShift};
  const State& state_ = store_.state();
  ComponentId count_ =
      store_.CreateComponent({.name = "Count", .fields = {{"n", Type::int32, true}}});
  FieldId n_{count_, 0};
};

TEST_F(StorageTest, NamesShareOneNamespaceAndIgnoreCase) {
  const std::uint64_t version = store_.catalog().version();
  EXPECT_EQ(RefusalOf([&] { store_.CreateView({.name = "COUNT"}); }),
            "duplicate_name: a component named COUNT already exists");
  EXPECT_EQ(store_.catalog().version(), version);
  store_.DropComponent(count_);
  EXPECT_NE(store_.catalog().version(), version);
  EXPECT_NE(store_.CreateComponent({.name = "count"}), count_);
  store_.CreateBundle({.name = "Ghost"});
  EXPECT_EQ(store_.catalog().FindBundle("gHOST")->name, "Ghost");
  EXPECT_EQ(store_.catalog().FindView("Ghost"), nullptr);
}

TEST_F(StorageTest, WritingOneRowChangesOnlyItsPage) {
  const std::vector<Entity> ids = SpawnCounting(12);
  const State before = state_;
  const Table& old_table = before.archetype(before.Locate(ids[0]).archetype).table();
  store_.Change({&ids[5], 1}, {}, {}, std::array{WriteOf(n_, std::vector{50})});
  const PagedArray& column = ColumnHolding(ids[0]);
  EXPECT_NE(column.version(), old_table.column(1).version());
  for (std::size_t page = 0; page < 3; ++page) {
    EXPECT_EQ(column.PageVersion(page) == old_table.column(1).PageVersion(page), page != 1);
    EXPECT_EQ(column.PageVector(page).data == old_table.column(1).PageVector(page).data, page != 1);
  }
  EXPECT_EQ(state_.archetype(state_.Locate(ids[0]).archetype).table().version(),
            old_table.version());
  EXPECT_EQ(before.ValueOf(ids[5], n_), Value(5));
}

TEST_F(StorageTest, AWholeTableMovesByHandingOverPages) {
  const ComponentId tag = store_.CreateComponent({.name = "Tag"});
  const std::vector<Entity> ids = SpawnCounting(10);
  const void* cells = ColumnHolding(ids[0]).PageVector(1).data;
  store_.Change(ids, {&tag, 1}, {}, {});
  EXPECT_TRUE(state_.Has(ids[9], tag));
  EXPECT_EQ(ColumnHolding(ids[0]).PageVector(1).data, cells);
  ASSERT_EQ(state_.archetypes().Edges().size(), 2);
  EXPECT_TRUE(std::ranges::equal(state_.archetypes().Edges()[1].add, std::array{tag}));
}

TEST_F(StorageTest, ARollbackLeavesNoTraceOnIds) {
  const std::vector<Entity> ids = SpawnCounting(6);
  store_.Destroy({&ids[2], 2});
  const State before = state_;
  const std::vector<Entity> first_try = SpawnCounting(4);
  store_.Destroy(ids);
  store_.Restore(before);
  EXPECT_EQ(SpawnCounting(4), first_try);
  EXPECT_EQ(first_try[0], Entity(4, 1));
  EXPECT_FALSE(state_.Alive(ids[3]));
  EXPECT_FALSE(state_.Alive(Entity()));
}

TEST(StorageDirectoryTest, ASlotOutOfGenerationsIsRetired) {
  Directory directory(kMinPageShift, 1);
  const LayoutEpoch layout;
  for (const Entity expected : {Entity(1, 0), Entity(1, 1), Entity(2, 0)}) {
    Entity id;
    directory.ReserveNew({&id, 1}, {layout.open_version(), 0, &layout});
    directory.Create(directory.SlotOf(id), id, {kEmptyArchetype, 0});
    EXPECT_EQ(id, expected);
    directory.Free(directory.SlotOf(id), id);
    EXPECT_TRUE(directory.IsConsistent());
  }
  EXPECT_FALSE(directory.Locate(Entity(1, 2)).alive());
}

TEST_F(StorageTest, UniquenessHoldsAsOfTheEndOfACall) {
  store_.CreateIndex({.component = count_, .keys = {{0}}, .unique = true});
  const std::vector<Entity> ids = SpawnCounting(3);
  store_.Change(ids, {}, {}, std::array{WriteOf(n_, std::vector{1, 2, 3})});
  EXPECT_EQ(RefusalOf([&] { SpawnCounting(1, 2); }),
            "constraint: Count.n is UNIQUE, but entities #2 and #4 would both hold 2");
  EXPECT_EQ(RefusalOf([&] {
              store_.Change(ids, {}, {}, std::array{FieldWrite{n_, NullVector(Type::int32)}});
            }),
            "constraint: Count.n is NOT NULL, but entity #1 would hold NULL");
  EXPECT_EQ(RefusalOf([&] { store_.Change(std::array{ids[0], ids[0]}, {}, {&count_, 1}, {}); }),
            "cardinality: entity #1 cannot be changed twice at once");
  EXPECT_EQ(state_.entity_count(), 3);
  EXPECT_EQ(state_.ValueOf(ids[0], n_), Value(1));
}

TEST_F(StorageTest, KeysAddedInOrderLeaveFullLeavesWhereTheyAre) {
  const IndexId id = store_.CreateIndex({.component = count_, .keys = {{0}}, .unique = true});
  SpawnCounting(100);
  const State before = state_;
  for (const int repeated : {0, 3, 4, 99}) {
    std::vector<std::int32_t> values(60);
    std::iota(values.begin(), values.end(), 100);
    values[7] = repeated;
    std::vector<Entity> ids(values.size());
    EXPECT_EQ(RefusalOf([&] { store_.Spawn({&count_, 1}, std::array{WriteOf(n_, values)}, ids); }),
              "constraint: Count.n is UNIQUE, but entities #" + std::to_string(repeated + 1) +
                  " and #108 would both hold " + std::to_string(repeated));
  }
  SpawnCounting(60, 100);
  const EntryBuilder lowest(state_.index(id).layout());
  EXPECT_EQ(state_.index(id).LeafOf(lowest.view())[0].words,
            before.index(id).LeafOf(lowest.view())[0].words);
  EXPECT_EQ(state_.index(id).CountEntries(), 160);
  EXPECT_EQ(before.index(id).CountEntries(), 100);
  CheckIntegrity(state_);
}

TEST_F(StorageTest, AnIndexOrdersFloatsAsSqlDoes) {
  const ComponentId real =
      store_.CreateComponent({.name = "Real", .fields = {{"x", Type::float64}}});
  const IndexId index = store_.CreateIndex({.component = real, .keys = {{0}}});
  std::vector<Entity> ids(5);
  const std::vector<double> values = {NAN, -0.0, INFINITY, -1, 0};
  store_.Spawn({&real, 1}, std::array{WriteOf({real, 0}, values)}, ids);
  const Vector zero{&values[4], nullptr, Type::float64};
  const auto lookup = [&](const KeyRange& range) {
    Array<Entity> found;
    state_.Lookup(index, range, found);
    return std::vector(found.begin(), found.end());
  };
  EXPECT_EQ(lookup({.equal = {&zero, 1}}), (std::vector{ids[1], ids[4]}));
  EXPECT_EQ(lookup({.lower = &zero, .lower_inclusive = false}), (std::vector{ids[2], ids[0]}));
  EXPECT_EQ(lookup({.upper = &zero, .upper_inclusive = false}), std::vector{ids[3]});
}

TEST_F(StorageTest, ACascadeFollowsALongCycle) {
  const ComponentId child = store_.CreateComponent(
      {.name = "Child", .fields = {{"parent", Type::entity, false, "", DeleteRule::kCascade}}});
  const std::vector<Entity> ids = SpawnCounting(20'000);
  std::vector<Entity> parents = ids;
  std::rotate(parents.begin(), parents.begin() + 1, parents.end());
  store_.Change(ids, {&child, 1}, {}, std::array{WriteOf({child, 0}, parents)});
  EXPECT_EQ(store_.Destroy({&ids[7], 1}), 1);
  EXPECT_EQ(state_.entity_count(), 0);
  CheckIntegrity(state_);
}

TEST_F(StorageTest, DroppingAComponentDestroysWhatHadNothingElse) {
  const ComponentId tag = store_.CreateComponent({.name = "Tag"});
  const ComponentId mark =
      store_.CreateComponent({.name = "Mark", .storage = StorageKind::kSparse});
  store_.CreateIndex({.name = "by_n", .component = count_, .keys = {{0}}});
  const std::vector<Entity> ids = SpawnCounting(3);
  store_.Change({ids.data(), 1}, {&tag, 1}, {}, {});
  store_.Change({&ids[1], 1}, {&mark, 1}, {}, {});
  const std::uint64_t epoch = state_.archetypes().epoch();
  store_.DropComponent(count_);
  EXPECT_TRUE(state_.Has(ids[0], tag) && state_.Has(ids[1], mark) && !state_.Alive(ids[2]));
  EXPECT_EQ(state_.archetypes().size(), 2);
  EXPECT_NE(state_.archetypes().epoch(), epoch);
  EXPECT_EQ(store_.catalog().FindIndex("by_n"), nullptr);
  CheckIntegrity(state_);
}

TEST_F(StorageTest, TheArchetypesOfDeadTargetsAreReclaimed) {
  const ComponentId likes =
      store_.CreateComponent({.name = "Likes",
                              .kind = ComponentKind::kRelation,
                              .fields = {{"source", Type::entity}, {"target", Type::entity}}});
  const std::vector<Entity> source = SpawnCounting(1);
  std::vector<Entity> link(1);
  for (int i = 0; i < 300; ++i) {
    const std::vector<Entity> target = SpawnCounting(1);
    store_.InsertLinks(likes, std::array{WriteOf({likes, 0}, source), WriteOf({likes, 1}, target)},
                       link);
    if (i == 299) break;
    store_.Destroy(target);
    ASSERT_FALSE(state_.HasLink(likes, source[0]));
  }
  EXPECT_LT(state_.archetypes().size(), 40);
  store_.DropComponent(likes);
  EXPECT_EQ(state_.archetypes().size(), 2);
  CheckIntegrity(state_);
}

TEST_F(StorageTest, ASingletonKeepsOneRow) {
  const Component clock{.name = "Clock",
                        .kind = ComponentKind::kSingleton,
                        .fields = {{"dt", Type::float32, true}, {"note", Type::text}}};
  EXPECT_EQ(RefusalOf([&] { store_.CreateComponent(clock); }),
            "constraint: Clock.dt is NOT NULL, but its row would hold NULL");
  const ComponentId id = store_.CreateComponent(clock, std::array{Value(0.5F), Value()});
  EXPECT_EQ(state_.ValueOf(kSingletonRow, {id, 0}), Value(0.5F));
  store_.ChangeRows(id, {&kSingletonRow, 1}, std::array{WriteOf({id, 0}, std::vector{2.0F})});
  EXPECT_EQ(state_.ValueOf(kSingletonRow, {id, 0}), Value(2.0F));
  EXPECT_TRUE(state_.ValueOf(kSingletonRow, {id, 1}).is_null());
  CheckIntegrity(state_);
}

TEST_F(StorageTest, AFilledFieldLosesItsNullFlags) {
  const std::vector<Entity> ids = SpawnCounting(10);
  const FieldId extra = store_.AddField(count_, {"extra", Type::int32});
  EXPECT_EQ(RefusalOf([&] { store_.SetNotNull(extra); }),
            "constraint: Count.extra is NOT NULL, but entity #1 would hold NULL");
  store_.Change(ids, {}, {}, std::array{WriteOf(extra, std::vector(10, 7))});
  store_.SetNotNull(extra);
  const Archetype& archetype = state_.archetype(state_.Locate(ids[0]).archetype);
  EXPECT_FALSE(archetype.table().column(archetype.ColumnOf(extra)).may_have_nulls());
}

TEST_F(StorageTest, ThreadsWriteDifferentPagesAndLeaveSnapshotsAlone) {
  const std::vector<Entity> ids = SpawnCounting(8);
  const State snapshot = state_;
  ChangePlan plan(state_, {.fields = {{n_}}});
  WriteTransaction transaction(store_);
  const Edge& edge = transaction.EdgeFrom(plan, state_.Locate(ids[0]).archetype);
  transaction.OpenColumns(edge);
  PagedArray& column = *edge.writes[0].column;
  std::thread other([&] {
    RunWriter writer;
    writer.Open(transaction, edge, {0, kMinPageShift}, 4);
    std::fill_n(column.MutableCell<std::int32_t>({0, kMinPageShift}), 4, -1);
    writer.Close();
  });
  PagedArray::Page fresh{column.NewCells(), column.NewNulls()};
  std::ranges::copy(std::array{40, 5, 6, 7}, fresh.cells.as<std::int32_t>());
  fresh.nulls.as<Bool>()[1] = 1;
  other.join();
  transaction.ReplacePages({{{&edge, 1, &fresh}}});
  const std::vector<Value> expected = {-1, -1, -1, -1, 40, {}, 6, 7};
  for (int i = 0; i < 8; ++i) {
    EXPECT_EQ(state_.ValueOf(ids[i], n_), expected[i]);
    EXPECT_EQ(snapshot.ValueOf(ids[i], n_), Value(i));
  }
  fresh = {column.NewCells()};
  transaction.ReplacePages({{{&edge, 1, &fresh}}});
  EXPECT_FALSE(column.may_have_nulls());
}

TEST_F(StorageTest, AnEmptiedArchetypeGivesItsMemoryBack) {
  const std::vector<Entity> ids = SpawnCounting(5000);
  const ArchetypeId archetype = state_.Locate(ids[0]).archetype;
  store_.Destroy(ids);
  EXPECT_LT(state_.archetype(archetype).bytes(), 1024);
}

TEST_F(StorageTest, TheIntegrityCheckNoticesDamage) {
  const std::vector<Entity> ids = SpawnCounting(3);
  const ArchetypeId archetype = state_.Locate(ids[0]).archetype;
  state_.archetype(archetype).table().ids().pages()[0].cells.as<Entity>()[1] = ids[2];
  EXPECT_EQ(
      RefusalOf([&] { CheckIntegrity(state_); }),
      "internal: integrity check failed: the directory does not lead to row 1 of archetype 1");
}

TEST(StoragePoolTest, BlocksAreAlignedAndNeverOverlap) {
  const auto churn = [](unsigned seed) {
    std::mt19937 random(seed);
    std::vector<std::span<unsigned char>> blocks(200);
    for (std::size_t step = 0; step < 4200; ++step) {
      const std::size_t at = step < 4000 ? random() % blocks.size() : step - 4000;
      const auto mark = static_cast<unsigned char>(at);
      std::span<unsigned char>& block = blocks[at];
      if (!block.empty()) {
        ASSERT_TRUE(block.front() == mark && block.back() == mark);
        FreeBlock(block.data(), block.size());
      }
      if (step >= 4000) continue;
      const std::size_t bytes = 1 + random() % (std::size_t{2} << random() % 20);
      block = {static_cast<unsigned char*>(AllocateBlock(bytes)), bytes};
      ASSERT_EQ(reinterpret_cast<std::uintptr_t>(block.data()) % kBlockAlignment, 0);
      std::memset(block.data(), mark, bytes);
    }
  };
  std::thread other(churn, 1);
  churn(2);
  other.join();
}

}  // namespace
}  // namespace entable::internal
