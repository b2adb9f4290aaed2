#include "engine/api/typed/row_change.h"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "common/object.h"
#include "common/strings.h"
#include "storage/write/entity_copy.h"

namespace entable::internal {
namespace {

// Borrows the members.
class CellsOfMembers {
 public:
  CellsOfMembers(const Catalog& catalog, const Mapping& mapping, const void* const* members)
      : view_(members) {
    if (!mapping.has_handles || members == nullptr) return;
    handles_.resize(mapping.members.size());
    cells_.assign(members, members + mapping.members.size());
    for (std::size_t i = 0; i < cells_.size(); ++i) {
      if (cells_[i] != nullptr && mapping.members[i].type == Type::object) {
        cells_[i] = &(handles_[i] = CellOfObject(*static_cast<const Value*>(cells_[i])));
      } else if (cells_[i] != nullptr && HasTextCells(mapping.members[i].type)) {
        const std::string_view bytes = *static_cast<const std::string_view*>(cells_[i]);
        RequireStorableBytes(catalog, mapping.fields[i], bytes);
        cells_[i] = &(handles_[i] = Text(bytes));
      }
    }
    view_ = cells_.data();
  }

  RowCells view() const { return view_; }

 private:
  absl::InlinedVector<Text, 8> handles_;
  absl::InlinedVector<const void*, 8> cells_;
  RowCells view_;
};

void DestroyOne(Store& store, Entity id) {
  const Overdraft overdraft = store.OverdraftToFree();
  WriteTransaction transaction(store);
  if (transaction.Destroy({&id, 1}) == 0) FailDeadEntity(id);
  transaction.Commit();
}

Entity CloneOne(Store& store, const RowChange& change) {
  if (!store.state().Alive(change.other)) FailDeadEntity(change.other);
  WriteTransaction transaction(store);
  transaction.Checkpoint();
  const Entity copy = CloneEntities(transaction, {&change.other, 1}, change.id)[0];
  transaction.Commit();
  return copy;
}

// Entity{} if there is none. Fails for a dead end.
Entity FindLink(const State& state, const Mapping& mapping, const RowChange& change) {
  for (const Entity end : {change.id, change.other}) {
    if (!state.Alive(end)) FailDeadEntity(end);
  }
  if (!mapping.complete) return {};
  const std::array ends = {Vector{&change.id, nullptr, Type::entity},
                           Vector{&change.other, nullptr, Type::entity}};
  Array<Entity> links;
  state.Lookup(state.SourceIndex(mapping.components[0]), {ends}, links);
  return links.empty() ? Entity() : links[0];
}

void UnlinkOne(Store& store, const Mapping& mapping, const RowChange& change) {
  const Entity link = FindLink(store.state(), mapping, change);
  if (link == Entity()) return;
  WriteTransaction transaction(store);
  transaction.DeleteLinks(mapping.components[0], {&link, 1});
  transaction.Commit();
}

Starter& StarterOf(Session& session, const Mapping& mapping, const RowChange& change) {
  const std::string_view bundle = change.bundle != nullptr ? *change.bundle : std::string_view();
  const auto known = mapping.starters.find(bundle);
  if (known != mapping.starters.end() && known->second->values->basis() == session.plan_basis())
    return *known->second;
  ChangePlan::Spec spec;
  std::vector<FieldId> given;
  if (change.call == RowCall::kLink) {
    spec.table = mapping.components[0];
    given = {{*spec.table, kSourceField}, {*spec.table, kTargetField}};
  }
  given.insert(given.end(), mapping.fields.begin(), mapping.fields.end());
  auto values = std::make_unique<StartingValues>(session, mapping.components, given, bundle);
  if (!spec.table) spec.add = values->components();
  for (const FieldId field : given) spec.fields.push_back({field});
  for (const FieldId field : values->fields()) spec.fields.push_back({field, !spec.table});
  ChangePlan add(session.state(), spec);
  spec.kind = ChangePlan::Kind::kInsert;
  auto starter = std::make_unique<Starter>(
      Starter{std::move(values), {session.state(), std::move(spec)}, std::move(add)});
  return *(mapping.starters[std::string(bundle)] = std::move(starter));
}

// For a new link, or an entity that takes other values besides its structs'.
Entity WriteWithStartingValues(Session& session, const Mapping& mapping, const RowChange& change,
                               RowCells cells) {
  const bool links = change.call == RowCall::kLink;
  if (change.call == RowCall::kAdd && !session.state().Alive(change.id)) FailDeadEntity(change.id);
  Starter& starter = StarterOf(session, mapping, change);
  absl::InlinedVector<Vector, 8> values;
  if (links) values = {{&change.id, nullptr, Type::entity}, {&change.other, nullptr, Type::entity}};
  for (std::size_t i = 0; i < mapping.members.size(); ++i) {
    const Type type = mapping.members[i].type;
    values.push_back(cells[i] != nullptr ? Vector{cells[i], nullptr, type} : NullVector(type));
  }
  for (const ColumnBuffer& column : starter.values->Compute(1)) values.push_back(column.view());
  WriteTransaction transaction(session.store());
  transaction.EnableUndo();
  Entity id = change.id;
  if (change.call == RowCall::kAdd) {
    transaction.Update(starter.add, {&id, 1}, values);
  } else {
    transaction.Insert(starter.insert, values, {&id, 1});
  }
  for (const ComponentId component : starter.values->components())
    transaction.VerifyChecks(component, {&id, 1});
  transaction.Commit();
  return id;
}

Entity WriteChecked(Session& session, const Mapping& mapping, const RowChange& change,
                    RowCells cells) {
  const std::span<const ComponentId> checked =
      change.call == RowCall::kRemove ? std::span<const ComponentId>() : mapping.checked;
  WriteTransaction transaction(session.store());
  if (!checked.empty()) transaction.EnableUndo();
  ChangePlan& plan = mapping.PlanOf(change.call, session);
  const bool spawns = change.call == RowCall::kSpawn;
  const Entity id = spawns ? transaction.InsertRow(plan, cells) : change.id;
  if (!spawns && !transaction.UpdateRow(plan, id, cells))
    FailLacking(session.state(), id, *change.list);
  for (const ComponentId component : checked) session.checks().Verify(component, {&id, 1});
  transaction.Commit();
  return id;
}

}  // namespace

Entity ApplyRowChange(Session& session, const RowChange& change) {
  using enum RowCall;
  if (change.call == kDestroy) return DestroyOne(session.store(), change.id), change.id;
  if (change.call == kClone) return CloneOne(session.store(), change);
  const Mapping& mapping = MappingOf(session, *change.list);
  if (change.call == kUnlink) return UnlinkOne(session.store(), mapping, change), change.id;
  if (change.call == kRemove) return WriteChecked(session, mapping, change, nullptr);
  if (!mapping.complete) {
    if (change.call == kSet) FailLacking(session.state(), change.id, *change.list);
    return Atomically(session.store(), [&] {
      CreateMissing(session, *change.list);
      return ApplyRowChange(session, change);
    });
  }
  const CellsOfMembers cells(session.catalog(), mapping, change.members);
  if (change.call == kLink || change.call == kSetSingleton) {
    const Entity row =
        change.call == kLink ? FindLink(session.state(), mapping, change) : kSingletonRow;
    if (row != Entity())
      return WriteChecked(session, mapping, {kSet, row, change.list}, cells.view());
  } else if (change.call == kSet || (change.bundle == nullptr && !mapping.has_other_fields)) {
    return WriteChecked(session, mapping, change, cells.view());
  }
  return WriteWithStartingValues(session, mapping, change, cells.view());
}

void FailDeadEntity(Entity id) {
  Fail(ErrorCode::dead_entity, Concat("entity ", to_string(id), " is not alive"));
}

Error LackingError(const State& state, Entity id, const detail::TypeList& list) {
  if (!state.Alive(id))
    return {ErrorCode::dead_entity, Concat("entity ", to_string(id), " is not alive")};
  return {ErrorCode::missing_component,
          Concat("entity ", to_string(id), " has no ", ComponentNameOf(*list.types[0])),
          "has and try_get test for a component, and add gives one"};
}

void FailLacking(const State& state, Entity id, const detail::TypeList& list) {
  Error error = LackingError(state, id, list);
  Fail(error.code, std::move(error.message), {}, std::move(error.hint));
}

}  // namespace entable::internal
