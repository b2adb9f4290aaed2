// CREATE of components, relations, singletons, bundles, views and indexes.
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

Component OutlineComponent(const Session& session, const ast::CreateComponent& create) {
  const ComponentKind kind = create.kind == ast::ObjectKind::kRelation ? ComponentKind::kRelation
                             : create.kind == ast::ObjectKind::kSingleton
                                 ? ComponentKind::kSingleton
                                 : ComponentKind::kComponent;
  if (create.tracked && kind != ComponentKind::kComponent) {
    Fail(ErrorCode::invalid_statement,
         Concat("only a component can be tracked, not a ", KindName(create.kind)));
  }
  Component component = internal::OutlineComponent(session, create.name.text, kind);
  component.tracked = create.tracked;
  if (create.storage == ast::Storage::kSparse) component.storage = StorageKind::kSparse;
  if (create.storage == ast::Storage::kArchetype) component.storage = StorageKind::kArchetype;
  return component;
}

void DropReplaced(const Request& request, const ast::CreateComponent& create) {
  if (!create.or_replace) return;
  Execute(request, ast::Drop{.kind = create.kind, .if_exists = true, .names = {&create.name, 1}});
  ClaimName(request.session, create.name, /*if_not_exists=*/false);
}

void CreateFromFields(const Request& request, const ast::CreateComponent& create) {
  DropReplaced(request, create);
  Component component = OutlineComponent(request.session, create);
  for (const ast::FieldDefinition& field : create.fields) DefineField(request, component, field);
  const std::vector<Value> row = StartingRow(request.session, component);
  const ComponentId id = request.session.store().CreateComponent(std::move(component), row);
  for (const ast::Constraint& constraint : create.constraints)
    AddConstraint(request, id, constraint);
}

ResultPtr CreateFromQuery(const Request& request, const ast::CreateComponent& create) {
  Session& session = request.session;
  StatementPlan query = BindQuery(request.Binding(), request.parsed, *create.query);
  const std::vector<ResultColumn> declared = query.result;
  const ResultPtr source = request.Run(std::move(query));
  DropReplaced(request, create);
  Component component = OutlineComponent(session, create);
  for (std::size_t i = 0; i < declared.size(); ++i) {
    const auto& [name, type] = source->columns[i];
    CheckFieldName(component, {name, create.query->span});
    Field& field =
        component.fields.emplace_back(Field{name, type == Type::null ? Type::text : type});
    // An enum of the past may be gone, or have other labels now.
    const UserTypePtr& then = declared[i].enumeration;
    const UserTypePtr now = then == nullptr ? nullptr : session.catalog().FindType(then->name);
    if (now == nullptr || !now->is_enum() || !IsPrefixOf(*then, *now)) continue;
    field.type = Type::int32;
    field.enumeration = now;
  }
  for (std::size_t i = 0; i < declared.size(); ++i) {
    if (declared[i].is_leaf) component.fields[i].composite = "unknown";
  }
  MatchComposites(session.catalog(), component.fields);
  const ComponentId id = session.store().CreateComponent(std::move(component));
  const auto table = MakeHeldTable("the query", source->columns, {source, &source->rows});
  StatementPlan insert = BindTableInsert(request.Binding(), id, table, create.query->span);
  insert.warnings = source->warnings;
  return request.Run(std::move(insert));
}

// So the catalogue always lists a view after those that it reads.
void MoveViewsToEnd(Store& store, std::span<const Dependent> dependents) {
  for (const Dependent& dependent : dependents) {
    if (dependent.kind != ast::ObjectKind::kView) continue;
    View view = *store.catalog().FindView(dependent.name);
    store.DropView(dependent.name);
    store.CreateView(std::move(view));
  }
}

}  // namespace

ResultPtr Execute(const Request& request, const ast::CreateComponent& create) {
  if (!create.or_replace && !ClaimName(request.session, create.name, create.if_not_exists))
    return nullptr;
  return Atomically(request.session.store(), [&]() -> ResultPtr {
    if (create.query != nullptr) return CreateFromQuery(request, create);
    CreateFromFields(request, create);
    return nullptr;
  });
}

ResultPtr Execute(const Request& request, const ast::CreateBundle& create) {
  if (!ClaimName(request.session, create.name, create.if_not_exists)) return nullptr;
  ValidateBundle(request.Binding(), request.parsed, create.pattern);
  request.session.store().CreateBundle(
      {std::string(create.name.text), request.Text(create.pattern.span)});
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::CreateView& create) {
  Session& session = request.session;
  const bool replaces =
      create.or_replace && session.catalog().FindView(create.name.text) != nullptr;
  if (!replaces && !ClaimName(session, create.name, create.if_not_exists)) return nullptr;
  View view{.name = std::string(create.name.text), .query_sql = request.Text(create.query->span)};
  for (const ast::Name& column : create.columns) view.column_names.emplace_back(column.text);
  Atomically(session.store(), [&] {
    std::vector<Dependent> dependents;
    if (replaces) {
      dependents = FindDependents(session, {ast::ObjectKind::kView, view.name});
      session.store().DropView(view.name);
    }
    ValidateView(request.Binding(), request.parsed, create);
    session.store().CreateView(std::move(view));
    MoveViewsToEnd(session.store(), dependents);
    RequireStillValid(session, dependents);
  });
  return nullptr;
}

ResultPtr Execute(const Request& request, const ast::CreateIndex& create) {
  Store& store = request.session.store();
  if (create.if_not_exists && store.catalog().FindIndex(create.name.text) != nullptr)
    return nullptr;
  const Component& component = RequireComponent(store.catalog(), create.component);
  IndexSchema index{
      .name = std::string(create.name.text), .component = component.id, .unique = create.unique};
  for (const ast::IndexField& field : create.fields) {
    const FieldRange range = RequireFields(component, field.name);
    for (std::uint32_t i = range.first; i < range.end(); ++i)
      index.keys.push_back({i, field.descending});
  }
  At(create.name.span, [&] { store.CreateIndex(std::move(index)); });
  return nullptr;
}

}  // namespace entable::internal
