// Store's calls for one row must leave exactly what its general calls do: the same ids, rows and
// order, new versions for all that changed, and earlier copies of the State untouched.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <map>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "common/failure.h"
#include "storage/write/store.h"

namespace entable::internal {
namespace {

std::vector<const Table*> TablesOf(const State& state) {
  std::vector<const Table*> tables;
  for (const ComponentId id : state.sparse_components()) tables.push_back(&state.table(id));
  for (std::uint32_t i = 0; i < state.archetypes().size(); ++i) {
    tables.push_back(&state.archetype(ArchetypeId{i}).table());
  }
  return tables;
}

class Contents {
 public:
  // All the rows, as text. Expects that no version has stood for other rows before.
  std::string Of(const State& state) {
    state.seal().Break();
    std::string all = std::to_string(state.archetypes().Edges().size());
    const std::vector<const Table*> tables = TablesOf(state);
    for (std::size_t table = 0; table < tables.size(); ++table) {
      for (std::size_t column = 0; column < tables[table]->column_count(); ++column) {
        all += '\n' + OfColumn(tables[table]->column(column), table * 100 + column);
      }
    }
    return all;
  }

 private:
  using Key = std::array<std::uint64_t, 3>;

  std::string OfColumn(const PagedArray& column, std::size_t place) {
    std::string all;
    for (std::size_t page = 0; page < column.page_count(); ++page) {
      std::string cells;
      for (std::size_t row = 0; row < column.RowsInPage(page); ++row) {
        cells += to_string(column.PageVector(page).ValueAt(row)) + ' ';
      }
      Note({place, page + 1, column.PageVersion(page)}, cells);
      all += cells;
    }
    Note({place, 0, column.version()}, all);
    return all;
  }
  void Note(const Key& key, const std::string& rows) {
    EXPECT_EQ(by_version_.try_emplace(key, rows).first->second, rows);
  }

  std::map<Key, std::string> by_version_;
};

class SingleRows : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    using enum Type;
    Create({{"a", int32}, {"b", float64}, {"c", boolean}});
    Create({{"a", float32}});
    Create({});
    Create({{"a", int64}, {"b", entity}}, StorageKind::kSparse);
    Create({}, StorageKind::kSparse);
    Create({{"a", text}});
    lean_.CreateIndex({.component = Create({{"a", int32}}), .keys = {{0}}});
    lean_.SetTracked(Create({{"a", int32}}), true);
    general_.Restore(lean_.state());
  }

  std::size_t Below(std::size_t limit) { return random_() % limit; }

  // Mostly of the plain ones. Shapes are used again, as they remember their last lookups.
  const RowShape& AnyShape() {
    std::vector<ComponentId> components;
    std::vector<FieldId> fields;
    for (std::size_t count = 1 + Below(4) / 3; count > 0; --count) {
      const ComponentId id = all_[Below(Below(8) == 0 ? all_.size() : 5)];
      if (!components.empty() && components[0] == id) continue;
      components.push_back(id);
      for (auto i = static_cast<std::uint32_t>(lean_.catalog().component(id).fields.size());
           i > 0;) {
        fields.push_back({id, --i});
      }
    }
    return shapes_.try_emplace(components, lean_.state(), components, fields).first->second;
  }

  void ChangeBoth() {
    const RowShape& shape = AnyShape();
    const std::uint64_t bits = Below(1000);
    const Bool flag = bits % 2;
    const std::string text(bits % 30, 't');
    const Text text_cell(text);
    std::vector<const void*> cells;
    std::vector<FieldWrite> writes;
    for (const FieldId field : shape.fields) {
      const Type type = lean_.catalog().field(field).type;
      const void* cell = type == Type::boolean ? static_cast<const void*>(&flag) : &bits;
      const bool null = Below(60) == 0;
      cells.push_back(null ? nullptr : type == Type::text ? &text : cell);
      if (type == Type::text) cell = &text_cell;
      writes.push_back({field, null ? NullVector(type) : Vector{cell, nullptr, type}});
    }
    const std::size_t choice = ids_.empty() ? 0 : Below(20);
    if (choice < 2) {
      general_.Spawn(shape.components, writes, {&ids_.emplace_back(), 1});
      EXPECT_EQ(lean_.SpawnOne(shape, cells.data()), ids_.back());
      return;
    }
    const Entity id = ids_[Below(ids_.size())];
    const std::span<const Entity> one(&id, 1);
    if (choice < 9) {
      EXPECT_EQ(Fails([&] { lean_.AddOne(id, shape, cells.data()); }),
                Fails([&] { general_.Change(one, shape.components, {}, writes); }));
    } else if (choice < 13) {
      EXPECT_EQ(Fails([&] { lean_.SetOne(id, shape, cells.data()); }),
                Fails([&] { general_.Change(one, {}, {}, writes); }));
    } else if (choice < 19) {
      EXPECT_EQ(Fails([&] { lean_.RemoveOne(id, shape); }),
                Fails([&] { general_.Change(one, {}, shape.components, {}); }));
    } else if (Below(4) != 0) {
      EXPECT_EQ(lean_.Destroy(one), general_.Destroy(one));
    } else {
      lean_.MakeRoom(shape.components, bits % 40);
      general_.MakeRoom(shape.components, 0);
    }
  }

  Store lean_{2 + GetParam() % 3};
  Store general_;

 private:
  template <typename Call>
  static bool Fails(const Call& call) {
    try {
      call();
      return false;
    } catch (const Failure& failure) {
      EXPECT_EQ(failure.code, ErrorCode::dead_entity);
      return true;
    }
  }

  ComponentId Create(std::vector<Field> fields, StorageKind storage = StorageKind::kArchetype) {
    return all_.emplace_back(lean_.CreateComponent({.name = 'C' + std::to_string(all_.size()),
                                                    .storage = storage,
                                                    .fields = std::move(fields)}));
  }

  std::mt19937_64 random_{static_cast<std::uint64_t>(GetParam())};
  std::vector<ComponentId> all_;
  std::vector<Entity> ids_;
  std::map<std::vector<ComponentId>, RowShape> shapes_;
};

TEST_P(SingleRows, MatchTheGeneralCalls) {
  Contents contents;
  State copy = lean_.state();
  std::string copied = Contents().Of(copy);
  for (int step = 0; step < 600 && !HasFailure(); ++step) {
    for (std::size_t calls = 1 + Below(5); calls > 0; --calls) ChangeBoth();
    ASSERT_EQ(contents.Of(lean_.state()), Contents().Of(general_.state())) << "step " << step;
    if (step % 50 != 49) continue;
    CheckIntegrity(lean_.state());
    CheckIntegrity(copy);
    EXPECT_EQ(Contents().Of(copy), copied);
    if (step % 150 == 99) {
      lean_.Restore(copy);
      general_.Restore(copy);
    }
    copy = lean_.state();
    copied = Contents().Of(copy);
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, SingleRows, testing::Range(0, 6));

}  // namespace
}  // namespace entable::internal
