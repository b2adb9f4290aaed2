// World::check on worlds that were damaged behind the Store's back.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>
#include <utility>

#include "engine/api/world_access.h"
#include "engine/session/session.h"
#include "storage/write/index_update.h"
#include "tests/support/sample.h"

namespace entable::internal::integrity_test {
namespace {

using testing::HasSubstr;

class Integrity : public testing::Test {
 protected:
  ComponentId Id(std::string_view name) const { return state_.catalog().FindComponent(name)->id; }
  Table& TableOf(Entity entity) {
    return state_.mutable_archetypes().Mutable(state_.Locate(entity).archetype).mutable_table();
  }
  Table& SideTableOf(std::string_view name) {
    return state_.mutable_side_table(Id(name)).mutable_table();
  }
  PagedArray& ColumnOf(Entity entity, std::string_view name, std::uint32_t field) {
    const Archetype& archetype = state_.archetype(state_.Locate(entity).archetype);
    const std::uint32_t position = archetype.ColumnOf({Id(name), field});
    return TableOf(entity).mutable_column(position);
  }
  template <typename T>
  T* Cells(PagedArray& column) {
    column.OpenPage(0, state_.BeginWrite());
    return column.MutableCell<T>({0, 0});
  }
  void MakeFirstRowNull(PagedArray& column) {
    const Selection first = Selection::Run(0, 1);
    column.Reserve(first, state_.BeginWrite());
    column.ReserveNulls(first, state_.BeginWrite());
    column.Write(first, NullVector(column.type()), first);
  }

  std::string Verdict() {
    WorldAccess::SessionOf(world_).store().Restore(state_);
    const Result<void> status = world_.check();
    if (status) return "sound";
    EXPECT_EQ(status.error().code, ErrorCode::internal);
    return status.error().message;
  }

  static constexpr Entity kFirst{1, 0};
  static constexpr Entity kDead{99, 0};
  World world_ = test::MakeSampleWorld(test::ModeNamed("default"), {});
  State state_ = WorldAccess::SessionOf(world_).state();
};

TEST_F(Integrity, PassesASoundWorld) { EXPECT_EQ(Verdict(), "sound"); }

TEST_F(Integrity, FindsARowThatTheDirectoryMisses) {
  Cells<Entity>(TableOf(kFirst).mutable_column(kIdColumn))[0] = kDead;
  EXPECT_THAT(Verdict(), HasSubstr("the directory does not lead to row 0"));
}

TEST_F(Integrity, FindsAnEntityWithoutARow) {
  std::array<Entity, 1> ids;
  state_.mutable_directory().ReserveNew(ids, state_.BeginWrite());
  state_.mutable_directory().Create(ids, {kEmptyArchetype, 0});
  EXPECT_THAT(Verdict(), HasSubstr("13 entities are alive, but 12 have rows"));
}

TEST_F(Integrity, FindsASlotThatWasFreedTwice) {
  const Table table = TableOf(kFirst);
  for (int i = 0; i < 2; ++i) {
    state_.mutable_directory().Reserve(table, Selection::Run(0, 1), state_.BeginWrite());
    state_.mutable_directory().Free(table, Selection::Run(0, 1));
  }
  EXPECT_THAT(Verdict(), HasSubstr("free list"));
}

TEST_F(Integrity, FindsAShortColumn) {
  PagedArray& column = ColumnOf(kFirst, "Pos", 1);
  column.OpenList(state_.BeginWrite());
  column.Resize(column.size() - 1);
  EXPECT_THAT(Verdict(), HasSubstr("Pos.y has a column of the wrong type or length"));
}

TEST_F(Integrity, FindsAColumnThatNoFieldOwns) {
  state_.mutable_catalog().AlterComponent(Id("Pos")).fields.pop_back();
  EXPECT_THAT(Verdict(), HasSubstr("Pos does not have one column for each field"));
}

TEST_F(Integrity, FindsAForbiddenNull) {
  MakeFirstRowNull(ColumnOf(kFirst, "Crew", 1));
  EXPECT_THAT(Verdict(), HasSubstr("Crew.hp has a NULL"));
}

TEST_F(Integrity, FindsASparseRowOfADeadEntity) {
  Cells<Entity>(SideTableOf("Heat").mutable_column(kIdColumn))[1] = kDead;
  EXPECT_THAT(Verdict(), HasSubstr("row 1 of Heat is dead or cannot be found"));
}

TEST_F(Integrity, FindsSparseRowsThatChangedPlaces) {
  auto* ids = Cells<Entity>(SideTableOf("Heat").mutable_column(kIdColumn));
  std::swap(ids[0], ids[1]);
  EXPECT_THAT(Verdict(), HasSubstr("row 0 of Heat"));
}

TEST_F(Integrity, FindsASparseSlotThatWasNotCleared) {
  Cells<std::uint32_t>(state_.mutable_side_table(Id("Heat")).mutable_slots())[0] = 1;
  EXPECT_THAT(Verdict(), HasSubstr("Heat has a slot that leads to no row"));
}

TEST_F(Integrity, FindsALinkToTheDead) {
  Cells<Entity>(SideTableOf("Knows").mutable_column(kFirstFieldColumn + kTargetField))[2] = kDead;
  EXPECT_THAT(Verdict(), HasSubstr("link 2 of Knows has a dead end"));
}

TEST_F(Integrity, FindsALinkThatItsArchetypeLacks) {
  Cells<Entity>(SideTableOf("Aboard").mutable_column(kFirstFieldColumn + kSourceField))[0] = kFirst;
  EXPECT_THAT(Verdict(), HasSubstr("link 0 of Aboard is in the wrong archetype"));
}

TEST_F(Integrity, FindsAnArchetypeWhoseLinkIsGone) {
  state_.ResetSideTable(Id("Aboard"));
  for (const IndexId id : state_.catalog().IndexesOf(Id("Aboard"))) RebuildIndex(state_, id);
  EXPECT_THAT(Verdict(), HasSubstr("lacks one of the archetype's links"));
}

TEST_F(Integrity, FindsAKeyThatChangedUnderItsIndex) {
  Cells<std::int64_t>(ColumnOf(kFirst, "Crew", 2))[0] = 12345;
  EXPECT_THAT(Verdict(), HasSubstr("index by_gold lacks slot"));
}

TEST_F(Integrity, FindsAnIndexEntryWithoutARow) {
  MakeFirstRowNull(ColumnOf(kFirst, "Crew", 2));
  EXPECT_THAT(Verdict(), HasSubstr("index by_gold has entries for rows that are gone"));
}

TEST_F(Integrity, FindsARepeatedUniqueKey) {
  Cells<Entity>(SideTableOf("Knows").mutable_column(kFirstFieldColumn + kTargetField))[3] = {2, 0};
  const IndexId unique = state_.SourceIndex(Id("Knows"));
  Index all(state_.index(unique).layout(), kMaxPageShift);
  ForEachIndexEntry(state_, unique,
                    [&](EntryView entry) { all.Insert(all.Seek(entry), entry, false); });
  EXPECT_THROW(RebuildIndex(state_, unique), Failure);
  state_.mutable_index(unique) = all;
  EXPECT_THAT(Verdict(), HasSubstr("is not unique"));
}

TEST_F(Integrity, FindsAChangeThatItsPageWouldHide) {
  const Component& tracked = state_.catalog().component(state_.tracked_components()[0]);
  const Entity holder = state_.IdsWith(tracked.id)[0];
  Cells<std::int64_t>(
      ColumnOf(holder, tracked.name, tracked.StampPosition(ChangeKind::kChanged)))[0] = 999;
  EXPECT_THAT(Verdict(), HasSubstr("has a change that its page would hide"));
}

TEST_F(Integrity, FindsASingletonWithoutItsRow) {
  state_.ResetSideTable(Id("Env"));
  EXPECT_THAT(Verdict(), HasSubstr("Env does not have exactly one row"));
}

TEST_F(Integrity, FindsListsThatDisagreeWithTheCatalogue) {
  const State sound = state_;
  state_.mutable_catalog().AlterComponent(Id("Pos")).storage = StorageKind::kSparse;
  EXPECT_THAT(Verdict(), HasSubstr("sparse components"));
  state_ = sound;
  state_.mutable_catalog().AlterComponent(Id("Pos")).tracked = true;
  EXPECT_THAT(Verdict(), HasSubstr("tracked components"));
  state_ = sound;
  state_.mutable_references().pop_back();
  EXPECT_THAT(Verdict(), HasSubstr("references"));
}

}  // namespace
}  // namespace entable::internal::integrity_test
