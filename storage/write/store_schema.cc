// Changes of schema, each under a checkpoint.
#include <algorithm>
#include <unordered_set>
#include <utility>

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"
#include "storage/schema/user_types.h"
#include "storage/write/archetype_collection.h"
#include "storage/write/index_update.h"
#include "storage/write/store.h"
#include "storage/write/violations.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {
namespace {

void RequireValidField(const Component& component, const Field& field) {
  const auto refuse = [&](ErrorCode code, std::string_view why) {
    Fail(code, Concat(component.name, '.', field.name, why));
  };
  if (field.type == Type::null) refuse(ErrorCode::type_mismatch, " needs a type");
  if (field.on_delete != DeleteRule::kKeep && field.type != Type::entity) {
    refuse(ErrorCode::type_mismatch, " must be an ENTITY to have an ON DELETE rule");
  }
  if (field.on_delete == DeleteRule::kCascade && component.kind == ComponentKind::kSingleton) {
    refuse(ErrorCode::invalid_statement, " cannot CASCADE: a singleton's row is never deleted");
  }
}

void RequireValidFields(const Component& component) {
  if (component.fields.size() > kMaxColumns) {
    Fail(ErrorCode::limit,
         Concat(component.name, " cannot have more than ", kMaxColumns, " fields"));
  }
  std::unordered_set<std::string> names;
  for (const Field& field : component.fields) {
    RequireValidField(component, field);
    if (!names.insert(FoldCase(field.name)).second) {
      Fail(ErrorCode::duplicate_name,
           Concat(component.name, " already has a field named ", field.name));
    }
  }
}

void RefuseLinkEnd(const Catalog& catalog, FieldId field, std::string_view verb) {
  if (!IsLinkEnd(catalog.component(field.component), field.position)) return;
  Fail(ErrorCode::dependency,
       Concat("cannot ", verb, ' ', QualifiedName(catalog, field), ": it is an end of the link"));
}

void PrepareLinkEnds(Component& relation) {
  for (const std::uint32_t end : {kSourceField, kTargetField}) {
    if (end >= relation.fields.size() || relation.fields[end].type != Type::entity) {
      Fail(ErrorCode::misuse, Concat(relation.name, " must begin with its two ENTITY ends"));
    }
    relation.fields[end].not_null = true;
  }
}

IndexId AddFilledIndex(State& state, IndexSchema schema) {
  const IndexId id = state.mutable_catalog().AddIndex(std::move(schema));
  RebuildIndex(state, id);
  return id;
}

void RemoveIndex(State& state, IndexId id) {
  state.mutable_catalog().DropIndex(id);
  state.DropIndex(id);
}

// A copy, for a caller that changes the catalogue as it goes.
std::vector<IndexId> CopyIndexIds(const Catalog& catalog, ComponentId id) {
  return {catalog.IndexesOf(id).begin(), catalog.IndexesOf(id).end()};
}

// Gives the field an implicit index, if it has to hear of its target's end.
void IndexIfReference(State& state, FieldId field) {
  const Component& component = state.catalog().component(field.component);
  const bool link_end = IsLinkEnd(component, field.position);
  if (!link_end && component.fields[field.position].on_delete == DeleteRule::kKeep) return;
  IndexSchema schema{.component = field.component,
                     .keys = {{field.position}},
                     .unique = link_end && field.position == kSourceField,
                     .origin = IndexSchema::Origin::kImplicit};
  if (schema.unique) schema.keys.push_back({kTargetField});
  AddFilledIndex(state, std::move(schema));
}

// There is a Reference for each implicit index.
void RefreshReferences(State& state, ComponentId id) {
  std::vector<Reference>& references = state.mutable_references();
  std::erase_if(references, [&](const Reference& old) { return old.field.component == id; });
  const Component& component = state.catalog().component(id);
  for (const IndexId index_id : state.catalog().IndexesOf(id)) {
    const IndexSchema& index = state.catalog().index(index_id);
    if (index.origin != IndexSchema::Origin::kImplicit) continue;
    const std::uint32_t position = index.keys[0].field;
    const DeleteRule rule = IsLinkEnd(component, position) ? DeleteRule::kCascade
                                                           : component.fields[position].on_delete;
    references.push_back({{id, position}, index_id, rule});
  }
  // Their order decides that of cascades, so it must follow from the catalogue alone.
  std::ranges::sort(references, {}, &Reference::field);
}

// Writes the first columns of a component, as many as there are buffers.
struct WholeColumns {
  WholeColumns(ComponentId id, std::span<const ColumnBuffer> columns) {
    for (std::uint32_t i = 0; i < columns.size(); ++i) {
      fields.push_back({{id, i}});
      values.push_back(columns[i].view());
    }
  }

  std::vector<ChangePlan::Assigned> fields;
  std::vector<Vector> values;
};

void InsertSingletonRow(WriteTransaction& transaction, ComponentId id, std::span<const Value> row) {
  const State& state = transaction.state();
  std::vector<ColumnBuffer> columns;
  for (const Value& value :
       row.first(std::min(row.size(), state.catalog().component(id).fields.size()))) {
    columns.emplace_back(value.type()).Append(value);
  }
  const WholeColumns whole(id, columns);
  ChangePlan plan(state, {.kind = ChangePlan::Kind::kInsert, .table = id, .fields = whole.fields});
  Entity row_id;
  transaction.Insert(plan, whole.values, {&row_id, 1});
  ENTABLE_ASSERT(row_id == kSingletonRow);
}

// Change stamps too. Long texts are borrowed from `state`.
std::vector<ColumnBuffer> GatherAllColumns(const State& state, ComponentId id,
                                           std::span<const Entity> ids) {
  const Component& component = state.catalog().component(id);
  Locations locations;
  state.Locate(ids, id, locations);
  std::vector<ColumnBuffer> columns;
  for (std::uint32_t i = 0; i < component.column_count(); ++i) {
    locations.Gather(i, columns.emplace_back(component.ColumnType(i)));
  }
  return columns;
}

// In every table that has the component. `value` is constant.
void InsertColumnOf(State& state, FieldId column, const Vector& value) {
  const WriteStamp stamp = state.BeginWrite();
  if (state.HasSideTable(column.component)) {
    state.mutable_side_table(column.component)
        .mutable_table()
        .InsertColumn(kFirstFieldColumn + column.position, value, stamp);
    return;
  }
  ArchetypeGraph& graph = state.mutable_archetypes();
  for (const ArchetypeId id : graph.With(column.component))
    graph.Mutable(id).InsertColumn(column, value, stamp);
}

void EraseColumnOf(State& state, FieldId column) {
  if (state.HasSideTable(column.component)) {
    state.mutable_side_table(column.component)
        .mutable_table()
        .EraseColumn(kFirstFieldColumn + column.position);
    return;
  }
  ArchetypeGraph& graph = state.mutable_archetypes();
  for (const ArchetypeId id : graph.With(column.component)) graph.Mutable(id).EraseColumn(column);
}

// Returns the entities that had it.
Array<Entity> RemoveFromAll(WriteTransaction& transaction, State& state, ComponentId id) {
  Array<Entity> ids = state.IdsWith(id);
  ChangePlan plan(state, {.remove = {id}});
  transaction.Update(plan, ids, {});
  DropArchetypesWith(state, id);
  return ids;
}

void SetRelationStorage(WriteTransaction& transaction, State& state, ComponentId id,
                        StorageKind storage) {
  state.mutable_catalog().AlterComponent(id).storage = storage;
  transaction.Regroup(id, transaction.SourcesOf(id, state.IdsWith(id)));
  if (storage == StorageKind::kSparse) DropArchetypesWith(state, id);
}

}  // namespace

ComponentId Store::CreateComponent(Component component, std::span<const Value> row) {
  if (component.kind == ComponentKind::kRelation) PrepareLinkEnds(component);
  RequireValidFields(component);
  const ComponentKind kind = component.kind;
  const std::size_t field_count = component.fields.size();
  WriteTransaction transaction(*this);
  transaction.Checkpoint();
  const ComponentId id = state_.mutable_catalog().AddComponent(std::move(component));
  state_.ResetSideTable(id);
  state_.ResetRemovalLog(id);
  if (kind == ComponentKind::kSingleton) InsertSingletonRow(transaction, id, row);
  for (std::uint32_t i = 0; i < field_count; ++i) IndexIfReference(state_, {id, i});
  if (!catalog().IndexesOf(id).empty()) RefreshReferences(state_, id);
  transaction.Commit();
  return id;
}

void Store::DropComponent(ComponentId id) {
  const ComponentKind kind = catalog().component(id).kind;
  WriteTransaction transaction(*this);
  transaction.Checkpoint();
  if (kind == ComponentKind::kRelation &&
      catalog().component(id).storage == StorageKind::kArchetype)
    SetRelationStorage(transaction, state_, id, StorageKind::kSparse);
  for (const IndexId index : CopyIndexIds(catalog(), id)) RemoveIndex(state_, index);
  RefreshReferences(state_, id);
  Array<Entity> bare;
  if (kind == ComponentKind::kComponent) {
    for (const Entity entity : RemoveFromAll(transaction, state_, id)) {
      if (!state_.HasOtherThan(entity, id)) bare.push_back(entity);
    }
  }
  state_.mutable_catalog().DropComponent(id);
  state_.ResetSideTable(id);
  state_.ResetRemovalLog(id);
  if (!bare.empty()) transaction.Destroy(bare);
  transaction.Commit();
}

FieldId Store::AddField(ComponentId id, Field field) {
  const FieldId added{id, static_cast<std::uint32_t>(catalog().component(id).fields.size())};
  InsertField(added, std::move(field));
  return added;
}

void Store::InsertField(FieldId place, Field field) {
  const ComponentId id = place.component;
  const Type type = field.type;
  field.not_null = false;
  Atomically(*this, [&] {
    std::vector<Field>& fields = state_.mutable_catalog().AlterComponent(id).fields;
    const bool moves_others = place.position < fields.size();
    fields.insert(fields.begin() + place.position, std::move(field));
    RequireValidFields(catalog().component(id));
    for (const IndexId index : CopyIndexIds(catalog(), id)) {
      if (!moves_others) break;
      for (IndexKey& key : state_.mutable_catalog().AlterIndexKeys(index)) {
        if (key.field >= place.position) ++key.field;
      }
      state_.mutable_index(index).RenumberFields(catalog().index(index).keys);
    }
    InsertColumnOf(state_, place, NullVector(type));
    IndexIfReference(state_, place);
    RefreshReferences(state_, id);
  });
}

void Store::SetNotNull(FieldId field) {
  state_.ForEachTableWith(field.component, [&](const Table& table, std::uint32_t first_column) {
    const PagedArray& column = table.column(first_column + field.position);
    for (std::size_t row = 0; column.may_have_nulls() && row < table.size(); ++row) {
      if (column.is_null(row)) FailNotNull(catalog(), field, table.IdAt(row), std::nullopt);
    }
  });
  Atomically(*this, [&] {
    state_.mutable_catalog().AlterComponent(field.component).fields[field.position].not_null = true;
  });
}

void Store::DropNotNull(FieldId field) {
  RefuseLinkEnd(catalog(), field, "alter");
  Atomically(*this, [&] {
    state_.mutable_catalog().AlterComponent(field.component).fields[field.position].not_null =
        false;
  });
}

void Store::SetDefault(FieldId field, std::string default_sql) {
  RefuseLinkEnd(catalog(), field, "alter");
  Atomically(*this, [&] {
    state_.mutable_catalog().AlterComponent(field.component).fields[field.position].default_sql =
        std::move(default_sql);
  });
}

void Store::RenameComponent(ComponentId id, std::string name) {
  Atomically(*this, [&] { state_.mutable_catalog().RenameComponent(id, std::move(name)); });
}

void Store::DropField(FieldId field) {
  RefuseLinkEnd(catalog(), field, "drop");
  const ComponentId id = field.component;
  Atomically(*this, [&] {
    for (const IndexId index : CopyIndexIds(catalog(), id)) {
      if (HasKey(catalog().index(index), field.position)) {
        RemoveIndex(state_, index);
        continue;
      }
      for (IndexKey& key : state_.mutable_catalog().AlterIndexKeys(index)) {
        if (key.field > field.position) --key.field;
      }
      state_.mutable_index(index).RenumberFields(catalog().index(index).keys);
    }
    EraseColumnOf(state_, field);
    std::vector<Field>& fields = state_.mutable_catalog().AlterComponent(id).fields;
    fields.erase(fields.begin() + field.position);
    RefreshReferences(state_, id);
  });
}

void Store::DissolveBrokenComposites(ComponentId id) {
  std::vector<Field> fields = catalog().component(id).fields;
  MatchComposites(catalog(), fields);
  Atomically(*this,
             [&] { state_.mutable_catalog().AlterComponent(id).fields = std::move(fields); });
}

void Store::RenameField(FieldId field, std::string name) {
  RefuseLinkEnd(catalog(), field, "rename");
  Atomically(*this, [&] {
    Component& component = state_.mutable_catalog().AlterComponent(field.component);
    component.fields[field.position].name = std::move(name);
    RequireValidFields(component);
  });
}

void Store::SetChecks(ComponentId id, std::vector<std::string> checks_sql) {
  Atomically(*this, [&] {
    state_.mutable_catalog().AlterComponent(id).checks_sql = std::move(checks_sql);
  });
}

void Store::SetStorage(ComponentId id, StorageKind storage) {
  WriteTransaction transaction(*this);
  const State& before = transaction.Checkpoint();
  const Component& component = before.catalog().component(id);
  if (component.kind == ComponentKind::kSingleton) {
    Fail(ErrorCode::invalid_statement,
         Concat(component.name, " is a singleton, which has no choice of storage"));
  }
  if (component.storage == storage) return;
  if (component.kind == ComponentKind::kRelation) {
    SetRelationStorage(transaction, state_, id, storage);
  } else {
    const Array<Entity> ids = RemoveFromAll(transaction, state_, id);
    const std::vector<ColumnBuffer> columns = GatherAllColumns(before, id, ids);
    state_.mutable_catalog().AlterComponent(id).storage = storage;
    state_.ResetSideTable(id);
    const WholeColumns whole(id, columns);
    ChangePlan plan(state_, {.add = {id}, .fields = whole.fields});
    transaction.Update(plan, ids, whole.values);
    if (component.tracked) state_.mutable_removal_log(id) = before.removal_log(id);
  }
  transaction.Commit();
}

void Store::SetTracked(ComponentId id) {
  if (catalog().component(id).tracked) return;
  Atomically(*this, [&] {
    Component& component = state_.mutable_catalog().AlterComponent(id);
    component.tracked = true;
    state_.ResetRemovalLog(id);
    constexpr std::int64_t kNever = 0;
    for (const ChangeKind change : {ChangeKind::kAdded, ChangeKind::kChanged}) {
      InsertColumnOf(state_, {id, component.StampPosition(change)},
                     {&kNever, nullptr, Type::int64, true});
    }
  });
}

IndexId Store::CreateIndex(IndexSchema index) {
  if (index.keys.empty() || index.keys.size() > kMaxColumns) {
    Fail(ErrorCode::limit, Concat("an index needs from 1 to ", kMaxColumns, " keys"));
  }
  for (const IndexKey& key : index.keys) {
    const FieldId field{index.component, key.field};
    if (catalog().field(field).type != Type::object) continue;
    Fail(ErrorCode::type_mismatch, Concat(QualifiedName(catalog(), field),
                                          " is an OBJECT, so it cannot be indexed or unique"));
  }
  IndexId id{};
  Atomically(*this, [&] { id = AddFilledIndex(state_, std::move(index)); });
  return id;
}

void Store::DropIndex(IndexId id) {
  const IndexSchema& index = catalog().index(id);
  if (index.origin == IndexSchema::Origin::kImplicit) {
    Fail(ErrorCode::dependency,
         Concat("cannot drop index ", index.name, ": ",
                QualifiedName(catalog(), {index.component, index.keys[0].field}), " needs it"));
  }
  Atomically(*this, [&] { RemoveIndex(state_, id); });
}

void Store::CreateView(View view) {
  Atomically(*this, [&] { state_.mutable_catalog().AddView(std::move(view)); });
}

void Store::SetViewQuery(std::string_view name, std::string query_sql) {
  Atomically(*this, [&] { state_.mutable_catalog().SetViewQuery(name, std::move(query_sql)); });
}

void Store::DropView(std::string_view name) {
  Atomically(*this, [&] { state_.mutable_catalog().DropView(name); });
}

void Store::CreateBundle(Bundle bundle) {
  Atomically(*this, [&] { state_.mutable_catalog().AddBundle(std::move(bundle)); });
}

void Store::SetBundlePattern(std::string_view name, std::string pattern_sql) {
  Atomically(*this,
             [&] { state_.mutable_catalog().SetBundlePattern(name, std::move(pattern_sql)); });
}

void Store::PutFunction(Function function) {
  Atomically(*this, [&] { state_.mutable_catalog().PutFunction(std::move(function)); });
}

void Store::DropFunction(std::string_view name) {
  Atomically(*this, [&] { state_.mutable_catalog().DropFunction(name); });
}

void Store::CreateType(UserType type) {
  Atomically(*this, [&] { state_.mutable_catalog().AddType(std::move(type)); });
}

void Store::AddLabel(std::string_view enumeration, std::string label) {
  Atomically(*this, [&] { state_.mutable_catalog().AddLabel(enumeration, std::move(label)); });
}

void Store::DropType(std::string_view name) {
  Atomically(*this, [&] { state_.mutable_catalog().DropType(name); });
}

void Store::DropBundle(std::string_view name) {
  Atomically(*this, [&] { state_.mutable_catalog().DropBundle(name); });
}

void Store::PutSystem(System system, std::size_t position) {
  const System* replaced = catalog().FindSystem(system.name);
  const bool starts = replaced == nullptr || (system.enabled && !replaced->enabled);
  Atomically(*this, [&] {
    const SystemId id = state_.mutable_catalog().PutSystem(std::move(system), position);
    if (starts) system_state(id).seen = CatchUp();
  });
}

void Store::DropSystem(SystemId id) {
  Atomically(*this, [&] { state_.mutable_catalog().DropSystem(id); });
}

}  // namespace entable::internal
