// Random changes to a Store, checked against maps of values after every step.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <deque>
#include <map>
#include <random>
#include <set>
#include <string>
#include <vector>

#include "common/failure.h"
#include "tests/support/test_store.h"

namespace entable::internal {
namespace {

using ModelRow = std::vector<Value>;
using ModelEntity = std::map<ComponentId, ModelRow>;
using ModelLink = std::pair<Entity, Entity>;
using VersionKey = std::array<std::uint64_t, 5>;

struct StorageModel {
  std::map<Entity, ModelEntity> entities;
  std::map<ModelLink, Value> links;
  std::set<Entity> dead;
};

// The values of one call, for the Store and for the model.
struct RandomWrites {
  std::deque<ColumnBuffer> buffers;
  std::vector<FieldWrite> writes;

  void Add(FieldId field, Type type, const std::vector<Value>& values, bool only_if_added = false) {
    ColumnBuffer& buffer = buffers.emplace_back(type);
    for (const Value& value : values) buffer.Append(value);
    writes.push_back({field, buffer.view(), only_if_added});
  }
};

class StorageModelTest : public testing::TestWithParam<int> {
 protected:
  StorageModelTest() : random_(GetParam()), store_(2 + GetParam() % 3 * 2) {
    Create("Position", {{"x", Type::float32}, {"y", Type::float64}});
    Create("Name", {{"name", Type::text}, {"flag", Type::boolean}});
    Create("Tag", {});
    Create("Health", {{"hp", Type::int32, true}}, StorageKind::kSparse);
    keyed_ = Create("Keyed", {{"group", Type::text}, {"k", Type::int64}});
    Create("Child", {{"parent", Type::entity, false, "", DeleteRule::kCascade}});
    Create("Aim", {{"at", Type::entity, false, "", DeleteRule::kSetNull}}, StorageKind::kSparse);
    Create("Hold", {{"on", Type::entity, false, "", DeleteRule::kRestrict}});
    index_ = store_.CreateIndex({.component = keyed_, .keys = {{0}, {1}}, .unique = true});
    likes_ = store_.CreateComponent(
        {.name = "Likes",
         .kind = ComponentKind::kRelation,
         .fields = {{"source", Type::entity}, {"target", Type::entity}, {"why", Type::text}}});
  }

  ComponentId Create(std::string name, std::vector<Field> fields,
                     StorageKind storage = StorageKind::kArchetype) {
    return components_.emplace_back(store_.CreateComponent(
        {.name = std::move(name), .storage = storage, .fields = std::move(fields)}));
  }
  const std::vector<Field>& FieldsOf(ComponentId id) {
    return store_.catalog().component(id).fields;
  }
  std::size_t Below(std::size_t limit) { return random_() % limit; }
  std::size_t BatchSize() { return Below(2) == 0 ? 1 : 1 + Below(Below(6) == 0 ? 150 : 10); }

  Entity AnyEntity() {
    if (model_.entities.empty() || Below(200) == 0)
      return {static_cast<std::uint32_t>(Below(9)), 0};
    return std::next(model_.entities.begin(), static_cast<int>(Below(model_.entities.size())))
        ->first;
  }

  Value AnyValue(Type type, bool nulls) {
    if (nulls && Below(4) == 0) return {};
    const auto number = static_cast<std::int32_t>(Below(4000)) - 2000;
    return VisitCell(type, [&]<typename T>(T) -> Value {
      if constexpr (std::same_as<T, Text>) {
        return std::string(Below(3) * 9, 't') + std::to_string(Below(3));
      } else if constexpr (std::same_as<T, Entity>) {
        return AnyEntity();
      } else if constexpr (std::same_as<T, Bool>) {
        return number > 0;
      } else {
        return static_cast<T>(number);
      }
    });
  }

  // Distinct and alive: a whole archetype in order, or scattered.
  std::vector<Entity> SomeEntities() {
    std::vector<Entity> ids;
    const State& state = store_.state();
    if (const Location at = state.Locate(AnyEntity()); at.alive() && Below(4) == 0) {
      const Table& table = state.archetype(at.archetype).table();
      const std::size_t first = Below(2) == 0 ? 0 : at.row;
      for (std::size_t row = first; row < table.size(); ++row) ids.push_back(table.IdAt(row));
      return ids;
    }
    for (const auto& [id, entity] : model_.entities) ids.push_back(id);
    std::shuffle(ids.begin(), ids.end(), random_);
    ids.resize(std::min(ids.size(), BatchSize()));
    return ids;
  }

  std::vector<ComponentId> SomeComponents(std::size_t one_in) {
    std::vector<ComponentId> some;
    std::ranges::copy_if(components_, std::back_inserter(some),
                         [&](ComponentId) { return Below(one_in) == 0; });
    std::shuffle(some.begin(), some.end(), random_);
    return some;
  }

  RandomWrites SomeWrites(const std::vector<ComponentId>& components, std::size_t count) {
    RandomWrites made;
    for (const ComponentId id : std::set(components.begin(), components.end())) {
      for (std::uint32_t f = 0; f < FieldsOf(id).size(); ++f) {
        const Field& field = FieldsOf(id)[f];
        if (Below(field.not_null ? 20 : 5) == 0) continue;
        const bool nulls = Below(field.not_null ? 20 : 2) == 0;
        const bool constant = Below(6) == 0;
        std::vector<Value> values;
        while (values.size() < count) {
          values.push_back(constant && !values.empty() ? values[0] : AnyValue(field.type, nulls));
        }
        made.Add({id, f}, field.type, values, Below(4) == 0);
        made.writes.back().values.constant = constant;
      }
    }
    return made;
  }

  void ApplyToEntity(ModelEntity& entity, const std::vector<ComponentId>& add,
                     const RandomWrites& made, std::size_t position) {
    std::set<ComponentId> added;
    for (const ComponentId id : add) {
      if (entity.try_emplace(id, FieldsOf(id).size()).second) added.insert(id);
    }
    for (const FieldWrite& write : made.writes) {
      const ComponentId id = write.field.component;
      if (!entity.contains(id) || (write.only_if_added && !added.contains(id))) continue;
      entity[id][write.field.position] = write.values.ValueAt(position);
    }
  }

  bool IsLegal(const StorageModel& model) {
    std::set<std::pair<std::string, std::int64_t>> keys;
    for (const auto& [id, entity] : model.entities) {
      for (const auto& [component, row] : entity) {
        for (std::size_t f = 0; f < row.size(); ++f) {
          if (row[f].is_null() && FieldsOf(component)[f].not_null) return false;
        }
        if (component != keyed_ || row[0].is_null() || row[1].is_null()) continue;
        if (!keys.emplace(row[0].text(), row[1].as<std::int64_t>()).second) return false;
      }
    }
    return true;
  }

  // The call must succeed exactly if `legal`; otherwise the model stays as it is.
  template <typename Call>
  bool Attempt(bool legal, const Call& call) {
    const std::size_t archetypes = store_.state().archetypes().size();
    try {
      call();
      EXPECT_TRUE(legal);
      return true;
    } catch (const Failure& failure) {
      EXPECT_FALSE(legal) << failure.message;
      EXPECT_TRUE(store_.outer != nullptr || store_.state().archetypes().size() == archetypes);
      refused_ = true;
      return false;
    }
  }

  void Spawn() {
    const std::vector<ComponentId> components = SomeComponents(3);
    std::vector<Entity> ids(BatchSize());
    const RandomWrites made = SomeWrites(components, ids.size());
    StorageModel next = model_;
    const auto placeholder = [](std::uint32_t i) { return Entity(1'000'000 + i, 0); };
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
      ApplyToEntity(next.entities[placeholder(i)], components, made, i);
    }
    if (!Attempt(IsLegal(next), [&] { store_.Spawn(components, made.writes, ids); })) return;
    for (std::uint32_t i = 0; i < ids.size(); ++i) {
      EXPECT_FALSE(model_.dead.contains(ids[i]));
      EXPECT_TRUE(model_.entities.emplace(ids[i], next.entities[placeholder(i)]).second);
    }
  }

  void Change() {
    const std::vector<Entity> ids = SomeEntities();
    if (ids.empty()) return;
    const std::vector<ComponentId> add = SomeComponents(7);
    std::vector<ComponentId> remove = SomeComponents(6);
    std::erase_if(remove, [&](ComponentId id) { return std::ranges::count(add, id) != 0; });
    std::vector<ComponentId> written = SomeComponents(5);
    written.insert(written.end(), add.begin(), add.end());
    const RandomWrites made = SomeWrites(written, ids.size());
    StorageModel next = model_;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      for (const ComponentId id : remove) next.entities[ids[i]].erase(id);
      ApplyToEntity(next.entities[ids[i]], add, made, i);
    }
    if (Attempt(IsLegal(next), [&] { store_.Change(ids, add, remove, made.writes); }))
      model_ = next;
  }

  // Calls visit(referrer, cell) for each reference with this rule that names a doomed entity.
  template <typename Visit>
  void ForEachReference(StorageModel& model, const std::set<Entity>& doomed, DeleteRule rule,
                        const Visit& visit) {
    for (auto& [id, entity] : model.entities) {
      for (auto& [component, row] : entity) {
        if (row.empty() || FieldsOf(component)[0].on_delete != rule || row[0].is_null()) continue;
        if (doomed.contains(row[0].template as<Entity>())) visit(id, row[0]);
      }
    }
  }

  void Destroy() {
    std::vector<Entity> ids = SomeEntities();
    if (Below(3) == 0) ids.insert(ids.end(), {AnyEntity(), Entity(), AnyEntity()});
    std::set<Entity> doomed(ids.begin(), ids.end());
    std::erase_if(doomed, [&](Entity id) { return !model_.entities.contains(id); });
    const std::size_t given = doomed.size();
    StorageModel next = model_;
    for (std::size_t before = 0; before != doomed.size();) {
      before = doomed.size();
      ForEachReference(next, doomed, DeleteRule::kCascade,
                       [&](Entity id, Value&) { doomed.insert(id); });
    }
    for (const Entity id : doomed) next.entities.erase(id);
    next.dead.insert(doomed.begin(), doomed.end());
    bool legal = true;
    ForEachReference(next, doomed, DeleteRule::kRestrict, [&](Entity, Value&) { legal = false; });
    ForEachReference(next, doomed, DeleteRule::kSetNull, [](Entity, Value& cell) { cell = {}; });
    std::erase_if(next.links, [&](const auto& link) {
      return doomed.contains(link.first.first) || doomed.contains(link.first.second);
    });
    if (Attempt(legal, [&] { EXPECT_EQ(store_.Destroy(ids), given); })) model_ = next;
  }

  void InsertLinks() {
    std::vector<Entity> ids(1 + Below(8));
    std::array<std::vector<Value>, 3> cells;
    StorageModel next = model_;
    bool legal = true;
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const ModelLink link{AnyEntity(), AnyEntity()};
      cells[0].emplace_back(link.first);
      cells[1].emplace_back(link.second);
      cells[2].push_back(AnyValue(Type::text, true));
      legal &= next.links.emplace(link, cells[2][i]).second && next.entities.contains(link.first) &&
               next.entities.contains(link.second);
    }
    RandomWrites made;
    for (std::uint32_t f = 0; f < 3; ++f) made.Add({likes_, f}, FieldsOf(likes_)[f].type, cells[f]);
    if (Attempt(legal, [&] { store_.InsertLinks(likes_, made.writes, ids); })) model_ = next;
  }

  ModelLink EndsOf(const State& state, Entity link) const {
    return {state.ValueOf(link, {likes_, kSourceField}).as<Entity>(),
            state.ValueOf(link, {likes_, kTargetField}).as<Entity>()};
  }

  void ChangeOrDeleteLink() {
    const Array<Entity> all = store_.state().IdsWith(likes_);
    if (all.empty()) return;
    const Entity link = all[Below(all.size())];
    StorageModel next = model_;
    auto node = next.links.extract(EndsOf(store_.state(), link));
    if (Below(2) == 0) {
      const std::array twice = {link, link};
      if (Attempt(true, [&] { EXPECT_EQ(store_.DeleteLinks(likes_, twice), 1); })) model_ = next;
      return;
    }
    const auto end = static_cast<std::uint32_t>(Below(2));
    const Entity other = AnyEntity();
    (end == kSourceField ? node.key().first : node.key().second) = other;
    const bool legal = next.links.insert(std::move(node)).inserted && next.entities.contains(other);
    const FieldWrite write{{likes_, end}, {&other, nullptr, Type::entity}};
    if (Attempt(legal, [&] { store_.ChangeRows(likes_, {&link, 1}, {&write, 1}); })) model_ = next;
  }

  void ChangeSchema() {
    const ComponentId id = components_[Below(components_.size())];
    const ComponentId plain = components_[Below(2)];
    const auto rows_of_plain = [&](const auto& change) {
      for (auto& [entity, rows] : model_.entities) {
        if (rows.contains(plain)) change(rows[plain]);
      }
    };
    if (Below(2) == 0) {
      const StorageKind storage = Below(2) == 0 ? StorageKind::kSparse : StorageKind::kArchetype;
      const ComponentId converted = Below(4) == 0 ? likes_ : id;
      Attempt(true, [&] { store_.SetStorage(converted, storage); });
    } else if (FieldsOf(plain).size() < 3) {
      const Field field{std::to_string(random_()), static_cast<Type>(1 + Below(6))};
      if (!Attempt(true, [&] { store_.AddField(plain, field); })) return;
      rows_of_plain([](ModelRow& row) { row.emplace_back(); });
    } else {
      const auto position = static_cast<std::uint32_t>(Below(3));
      if (!Attempt(true, [&] { store_.DropField({plain, position}); })) return;
      rows_of_plain([&](ModelRow& row) { row.erase(row.begin() + position); });
    }
  }

  void SaveOrRestore() {
    if (saved_ && Below(3) == 0) {
      store_.Restore(saved_->first);
      model_ = saved_->second;
    } else if (Below(2) == 0) {
      saved_.emplace(store_.state(), model_);
    } else {
      saved_.reset();
    }
  }

  void ExpectComponent(const State& state, const StorageModel& model, ComponentId id) {
    std::vector<Entity> ids(model.dead.begin(), model.dead.end());
    ids.resize(std::min<std::size_t>(ids.size(), 30));
    for (const auto& [entity, rows] : model.entities) ids.push_back(entity);
    std::vector<Bool> has(ids.size());
    state.Has(ids, id, has.data());
    Locations locations;
    state.Locate(ids, id, locations);
    std::vector<ColumnBuffer> columns;
    for (const Field& field : state.catalog().component(id).fields) {
      const auto position = static_cast<std::uint32_t>(columns.size());
      locations.Gather(position, columns.emplace_back(field.type));
    }
    for (std::size_t i = 0; i < ids.size(); ++i) {
      const auto entity = model.entities.find(ids[i]);
      const bool present = entity != model.entities.end() && entity->second.contains(id);
      ASSERT_EQ(has[i] != 0, present);
      for (std::size_t f = 0; f < columns.size(); ++f) {
        ASSERT_TRUE(columns[f].view().ValueAt(i) == (present ? entity->second.at(id)[f] : Value()));
      }
    }
  }

  void ExpectEqual(const State& state, const StorageModel& model) {
    CheckIntegrity(state);
    ASSERT_EQ(state.entity_count(), model.entities.size());
    for (const ComponentId id : components_) ExpectComponent(state, model, id);
    std::map<ModelLink, Value> links;
    for (const Entity link : state.IdsWith(likes_)) {
      links[EndsOf(state, link)] = state.ValueOf(link, {likes_, 2});
    }
    ASSERT_TRUE(links == model.links);
  }

  void ExpectIndexRange() {
    const Value group = AnyValue(Type::text, false);
    const Text text(group.text());
    const Vector key{&text, nullptr, Type::text};
    const std::array bounds = {AnyValue(Type::int64, false).as<std::int64_t>(),
                               AnyValue(Type::int64, false).as<std::int64_t>()};
    const Vector lower{bounds.data(), nullptr, Type::int64};
    const Vector upper = lower.From(1);
    const KeyRange range{
        {&key, 1}, Below(2) == 0 ? &lower : nullptr, Below(2) == 0 ? &upper : nullptr};
    std::set<Entity> expected;
    for (const auto& [id, entity] : model_.entities) {
      if (!entity.contains(keyed_) || entity.at(keyed_)[0] != group) continue;
      const auto k = entity.at(keyed_)[1].as<std::optional<std::int64_t>>();
      if (range.lower != nullptr && (!k || *k < bounds[0])) continue;
      if (range.upper != nullptr && (!k || *k > bounds[1])) continue;
      expected.insert(id);
    }
    Array<Entity> found;
    store_.state().Lookup(index_, range, found);
    std::ranges::sort(found);
    ASSERT_TRUE(std::ranges::equal(found, expected));
  }

  // In one place, a version of a page or of a whole column must never come to mean something else.
  void ExpectHonestVersions(const Table& table, std::uint64_t place) {
    store_.state().layout().CloseVersion();
    const auto expect = [&](const VersionKey& key, const ModelRow& cells) {
      ASSERT_TRUE(versions_.try_emplace(key, cells).first->second == cells);
    };
    const std::uint64_t schema = store_.catalog().version();
    for (std::size_t c = 0; c < table.column_count(); ++c) {
      const PagedArray& column = table.column(c);
      ModelRow all;
      for (std::size_t page = 0; page < column.page_count(); ++page) {
        ModelRow cells;
        for (std::size_t row = 0; row < column.RowsInPage(page); ++row) {
          cells.push_back(all.emplace_back(column.PageVector(page).ValueAt(row)));
        }
        expect({schema, place, c, page + 1, column.PageVersion(page)}, cells);
      }
      expect({schema, place, c, 0, column.version()}, all);
    }
  }

  // Some steps of one transaction, which its undo log then takes back.
  void WriteAndRollBack() {
    const StorageModel before = model_;
    const Array<Entity> order = store_.state().IdsWith(keyed_);
    {
      WriteTransaction transaction(store_);
      transaction.EnableUndo();
      store_.outer = &transaction;
      refused_ = false;
      for (std::size_t steps = 1 + Below(5); steps > 0 && !refused_; --steps) WriteRows(Below(17));
      store_.outer = nullptr;
    }
    model_ = before;
    EXPECT_TRUE(std::ranges::equal(store_.state().IdsWith(keyed_), order));
  }

  void WriteRows(std::size_t choice) {
    if (model_.entities.size() > 150 || choice < 2) {
      Destroy();
    } else if (choice < 7) {
      Spawn();
    } else if (choice < 14) {
      Change();
    } else if (choice < 16) {
      InsertLinks();
    } else {
      ChangeOrDeleteLink();
    }
  }

  void Step() {
    const std::size_t choice = Below(24);
    if (choice < 17) {
      WriteRows(choice);
    } else if (choice < 18) {
      ChangeSchema();
    } else if (choice < 20) {
      SaveOrRestore();
    } else {
      WriteAndRollBack();
    }
  }

  std::mt19937 random_;
  TestStore store_;
  StorageModel model_;
  std::optional<std::pair<State, StorageModel>> saved_;
  std::vector<ComponentId> components_;
  ComponentId keyed_{};
  ComponentId likes_{};
  IndexId index_{};
  std::map<VersionKey, ModelRow> versions_;
  bool refused_ = false;
};

TEST_P(StorageModelTest, AgreesWithTheModel) {
  for (int step = 0; step < 200 && !HasFailure(); ++step) {
    SCOPED_TRACE(step);
    Step();
    const State& state = store_.state();
    ExpectEqual(state, model_);
    ExpectIndexRange();
    if (saved_ && step % 8 == 0) ExpectEqual(saved_->first, saved_->second);
    for (std::uint32_t i = 0; i < state.archetypes().size(); ++i) {
      const Archetype& archetype = state.archetype(ArchetypeId{i});
      if (archetype.table().size() != 0)
        ExpectHonestVersions(archetype.table(), archetype.serial());
    }
    for (const ComponentId id : state.sparse_components())
      ExpectHonestVersions(state.table(id), ToIndex(id));
  }
}

INSTANTIATE_TEST_SUITE_P(Seeds, StorageModelTest, testing::Range(0, 6));

}  // namespace
}  // namespace entable::internal
