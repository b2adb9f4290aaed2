// CREATE of components, relations, singletons, bundles, views and indexes.
#include <utility>

#include "common/strings.h"
#include "engine/session/session.h"
#include "engine/session/statements/definitions.h"
#include "engine/session/statements/dependents.h"
#include "engine/session/statements/statements.h"

namespace entable::internal {
namespace {

// With the fields that its kind has of itself.
Component OutlineComponent(const Session& session, const ast::CreateComponent& create) {
  Component component{.name = std::string(create.name.text), .tracked = create.tracked};
  bool sparse_unless_said = session.tuning().sparse_by_default;
  if (create.kind == ast::ObjectKind::kRelation) {
    component.kind = ComponentKind::kRelation;
    component.fields = {{"source", Type::entity, true}, {"target", Type::entity, true}};
    sparse_unless_said = true;
  } else if (create.kind == ast::ObjectKind::kSingleton) {
    component.kind = ComponentKind::kSingleton;
    sparse_unless_said = false;
  }
  if (create.tracked && component.kind != ComponentKind::kComponent) {
    Fail(ErrorCode::invalid_statement,
         Concat("only a component can be tracked, not a ", KindName(create.kind)));
  }
  const bool sparse = create.storage == ast::Storage::kUnspecified
                          ? sparse_unless_said
                          : create.storage == ast::Storage::kSparse;
  component.storage = sparse ? StorageKind::kSparse : StorageKind::kArchetype;
  return component;
}

void CreateFromFields(const Request& request, const ast::CreateComponent& create) {
  Component component = OutlineComponent(request.session, create);
  std::vector<Value> row;
  for (const ast::FieldDefinition& field : create.fields) {
    component.fields.push_back(DefineField(request, component, field));
    if (component.kind != ComponentKind::kSingleton) continue;
    row.push_back(field.default_value == nullptr
                      ? Value()
                      : request.Evaluate(*field.default_value, field.type));
  }
  const ComponentId id = request.session.store().CreateComponent(std::move(component), row);
  for (const ast::Constraint& constraint : create.constraints)
    AddConstraint(request, id, constraint);
}

ResultPtr CreateFromQuery(const Request& request, const ast::CreateComponent& create) {
  Session& session = request.session;
  const ResultPtr source = request.Run(BindQuery(request.Binding(), request.parsed, *create.query));
  Component component = OutlineComponent(session, create);
  for (const Column& column : source->columns) {
    CheckFieldName(component, {column.name, create.query->span});
    component.fields.push_back({column.name, column.type == Type::null ? Type::text : column.type});
  }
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
  if (!ClaimName(request.session, create.name, create.if_not_exists)) return nullptr;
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
    index.keys.push_back({RequireField(component, field.name), field.descending});
  }
  At(create.name.span, [&] { store.CreateIndex(std::move(index)); });
  return nullptr;
}

}  // namespace entable::internal
