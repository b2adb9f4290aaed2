#include "engine/api/typed/row_change.h"

#include <array>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/container/fixed_array.h"
#include "common/object.h"
#include "common/strings.h"
#include "storage/write/entity_copy.h"

namespace entable::internal {
namespace {

void DestroyOne(Store& store, Entity id) {
  const Overdraft overdraft = store.OverdraftToFree();
  WriteTransaction transaction(store);
  if (transaction.Destroy({&id, 1}) == 0) FailDeadEntity(id);
  transaction.Commit();
}

Entity CloneOne(Store& store, const RowChange& change) {
  if (!store.state().Alive(change.other)) FailDeadEntity(change.other);
  WriteTransaction transaction(store);
  const Entity copy = CloneEntities(transaction, {&change.other, 1}, change.id)[0];
  transaction.Commit();
  return copy;
}

// Entity{} if there is none. Fails for a dead end.
Entity FindLink(const State& state, const Mapping& mapping, const RowChange& change) {
  Entity link;
  if (mapping.complete) {
    state.PrefetchLinksTo(mapping.components[0], change.other);
    link = state.FindLink(mapping.components[0], change.id, change.other);
  }
  for (const Entity end : {change.id, change.other}) {
    if (!state.Alive(end)) FailDeadEntity(end);
  }
  return link;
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
  for (const ComponentId id : starter->values->components()) {
    if (!session.catalog().component(id).checks_sql.empty()) starter->checked.push_back(id);
  }
  return *(mapping.starters[std::string(bundle)] = std::move(starter));
}

// Gives the cell of a text or an object, which borrows it.
Text HandleOf(const Catalog& catalog, const Mapping& mapping, std::size_t member,
              const void* value) {
  if (mapping.members[member].type == Type::object)
    return CellOfObject(*static_cast<const Value*>(value));
  const std::string_view bytes = *static_cast<const std::string_view*>(value);
  RequireStorableBytes(catalog, mapping.fields[member], bytes);
  return Text(bytes);
}

Entity WriteCells(Session& session, ChangePlan& plan, std::span<const ComponentId> checked,
                  RowChange change, RowCells cells) {
  WriteTransaction transaction(session.store());
  if (!checked.empty()) transaction.EnableUndo();
  const bool has_fields = transaction.WriteOne(plan, change.id, cells);
  for (const ComponentId component : checked) session.checks().Verify(component, {&change.id, 1});
  transaction.Commit();
  if (change.call == RowCall::kSet && !has_fields &&
      !session.state().Has(change.id, MappingOf(session, *change.list).components[0]))
    FailLacking(session.state(), change.id, *change.list);
  return change.id;
}

Entity WriteStructs(Session& session, const Mapping& mapping, RowChange change) {
  using enum RowCall;
  const State& state = session.state();
  const std::array ends = {change.id, change.other};
  if (change.call == kLink || change.call == kSetSingleton) {
    change.id = change.call == kLink ? FindLink(state, mapping, change) : kSingletonRow;
    if (change.id != Entity()) change.call = kSet;
  } else if (change.call != kSpawn && !state.Alive(change.id)) {
    FailDeadEntity(change.id);
  }
  const bool starts = change.bundle != nullptr || mapping.NeedsStarter(change.call);
  Starter* starter = starts ? &StarterOf(session, mapping, change) : nullptr;
  ChangePlan& plan = !starts               ? mapping.PlanOf(change.call, session)
                     : change.call == kAdd ? starter->add
                                           : starter->insert;
  std::span<const ComponentId> checked;
  if (change.call != kRemove) checked = starts ? starter->checked : mapping.checked;
  if (!starts && !plan.writes_handles())
    return WriteCells(session, plan, checked, change, change.members);

  absl::FixedArray<const void*, 16> cells(plan.types().size());
  absl::FixedArray<Text, 16> handles(mapping.members.size());
  const void** next = cells.data();
  for (std::size_t i = 0; change.call == kLink && i < ends.size(); ++i) *next++ = &ends[i];
  for (std::size_t i = 0; i < handles.size(); ++i) {
    const void* member = change.members[i];
    const bool is_handle = member != nullptr && HasTextCells(mapping.members[i].type);
    *next++ = is_handle ? &(handles[i] = HandleOf(state.catalog(), mapping, i, member)) : member;
  }
  if (starts) {
    for (const ColumnBuffer& column : starter->values->Compute(1))
      *next++ = column.view().is_null(0) ? nullptr : column.view().data;
  }
  return WriteCells(session, plan, checked, change, cells.data());
}

}  // namespace

Entity ApplyRowChange(Session& session, const RowChange& change) {
  using enum RowCall;
  if (change.call == kDestroy) return DestroyOne(session.store(), change.id), change.id;
  if (change.call == kClone) return CloneOne(session.store(), change);
  const Mapping& mapping = MappingOf(session, *change.list);
  if (change.call == kUnlink) return UnlinkOne(session.store(), mapping, change), change.id;
  if (mapping.complete || change.call == kRemove) return WriteStructs(session, mapping, change);
  if (change.call == kSet) FailLacking(session.state(), change.id, *change.list);
  return Atomically(session.store(), [&] {
    CreateMissing(session, *change.list);
    return ApplyRowChange(session, change);
  });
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
