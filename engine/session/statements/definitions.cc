#include "engine/session/statements/definitions.h"

#include <algorithm>
#include <array>

#include "common/strings.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

DeleteRule DeleteRuleOf(ast::OnDelete rule) {
  switch (rule) {
    case ast::OnDelete::kSetNull:
      return DeleteRule::kSetNull;
    case ast::OnDelete::kCascade:
      return DeleteRule::kCascade;
    case ast::OnDelete::kRestrict:
      return DeleteRule::kRestrict;
    case ast::OnDelete::kUnspecified:
      break;
  }
  return DeleteRule::kKeep;
}

void AddCheck(const Request& request, ComponentId id, const ast::Expr& predicate) {
  Session& session = request.session;
  ValidateCheck(request.Binding(), request.parsed, session.catalog().component(id), predicate);
  std::vector<std::string> checks = session.catalog().component(id).checks_sql;
  checks.push_back(request.Text(predicate.span));
  session.store().SetChecks(id, std::move(checks));
  At(predicate.span, [&] { session.checks().Verify(id, session.state().IdsWith(id)); });
}

void AddKey(Store& store, ComponentId id, const ast::Constraint& constraint) {
  const Component& component = store.catalog().component(id);
  const bool primary = constraint.kind == ast::ConstraintKind::kPrimaryKey;
  const auto is_primary = [&](IndexId index) {
    return store.catalog().index(index).origin == IndexSchema::Origin::kPrimaryKey;
  };
  if (primary && std::ranges::any_of(store.catalog().IndexesOf(id), is_primary)) {
    Fail(ErrorCode::invalid_statement, Concat(component.name, " has a primary key already"), {},
         "PRIMARY KEY (a, b) makes one key of several fields; UNIQUE makes another key");
  }
  IndexSchema index{
      .name = std::string(constraint.name.text),
      .component = id,
      .unique = true,
      .origin = primary ? IndexSchema::Origin::kPrimaryKey : IndexSchema::Origin::kUnique};
  for (const ast::Name& field : constraint.fields)
    index.keys.push_back({RequireField(component, field)});
  for (const IndexKey& key : index.keys) {
    if (!primary) break;
    const Field& field = store.catalog().field({id, key.field});
    if (field.on_delete == DeleteRule::kSetNull) {
      Fail(ErrorCode::invalid_statement,
           Concat(field.name, " cannot be both a PRIMARY KEY and ON DELETE SET NULL"));
    }
    store.SetNotNull({id, key.field});
  }
  store.CreateIndex(std::move(index));
}

}  // namespace

std::string_view KindName(ast::ObjectKind kind) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"component", "relation", "singleton", "bundle", "view", "index", "system", "snapshot"});
  return kNames[static_cast<std::size_t>(kind)];
}

ast::ObjectKind KindOf(const Component& component) {
  if (component.kind == ComponentKind::kComponent) return ast::ObjectKind::kComponent;
  return component.kind == ComponentKind::kRelation ? ast::ObjectKind::kRelation
                                                    : ast::ObjectKind::kSingleton;
}

std::optional<ast::ObjectKind> KindOfName(const Catalog& catalog, std::string_view name) {
  if (const Component* component = catalog.FindComponent(name)) return KindOf(*component);
  if (catalog.FindView(name) != nullptr) return ast::ObjectKind::kView;
  if (catalog.FindBundle(name) != nullptr) return ast::ObjectKind::kBundle;
  return std::nullopt;
}

void FailUnknown(const Catalog& catalog, ast::ObjectKind kind, const ast::Name& name) {
  const std::optional<ast::ObjectKind> actual = KindOfName(catalog, name.text);
  if (actual && kind != ast::ObjectKind::kIndex && kind != ast::ObjectKind::kSystem) {
    Fail(ErrorCode::invalid_statement,
         Concat(name.text, " is a ", KindName(*actual), ", not a ", KindName(kind)), name.span);
  }
  std::vector<std::string> names;
  const auto list = [&](const auto& things) {
    for (const auto* thing : things) names.push_back(thing->name);
  };
  if (kind == ast::ObjectKind::kIndex) {
    list(catalog.indexes());
  } else if (kind == ast::ObjectKind::kSystem) {
    list(catalog.systems());
  } else {
    list(catalog.components());
    list(catalog.views());
    list(catalog.bundles());
  }
  Fail(ErrorCode::unknown_name, Concat("there is no ", KindName(kind), " named ", name.text),
       name.span, SuggestName(name.text, names));
}

const Component& RequireComponent(const Catalog& catalog, const ast::Name& name) {
  const Component* component = catalog.FindComponent(name.text);
  if (component == nullptr) FailUnknown(catalog, ast::ObjectKind::kComponent, name);
  return *component;
}

const System& RequireSystem(const Catalog& catalog, const ast::Name& name) {
  const System* system = catalog.FindSystem(name.text);
  if (system == nullptr) FailUnknown(catalog, ast::ObjectKind::kSystem, name);
  return *system;
}

std::uint32_t RequireField(const Component& component, const ast::Name& name) {
  if (const std::optional<std::uint32_t> position = FindField(component, name.text))
    return *position;
  std::vector<std::string> names;
  for (const Field& field : component.fields) names.push_back(field.name);
  Fail(ErrorCode::unknown_name, Concat(component.name, " has no field named ", name.text),
       name.span, SuggestName(name.text, names));
}

bool ClaimName(const Session& session, const ast::Name& name, bool if_not_exists) {
  const std::optional<ast::ObjectKind> kind = KindOfName(session.catalog(), name.text);
  if (!kind && session.extensions().FindTable(name.text) != nullptr) {
    Fail(ErrorCode::duplicate_name, Concat("the host has attached a table named ", name.text),
         name.span);
  }
  if (kind && !if_not_exists) {
    Fail(ErrorCode::duplicate_name,
         Concat("there is a ", KindName(*kind), " named ", name.text, " already"), name.span);
  }
  return !kind;
}

void CheckFieldName(const Component& component, const ast::Name& name) {
  if (SameName(name.text, "entity")) {
    Fail(ErrorCode::duplicate_name, Concat(component.name, " cannot have a field named entity"),
         name.span, "that is the name of the row's own id; choose another, such as owner");
  }
  if (FindField(component, name.text)) {
    Fail(ErrorCode::duplicate_name,
         Concat(component.name, " has a field named ", name.text, " already"), name.span);
  }
  if (component.fields.size() >= kMaxColumns) {
    Fail(ErrorCode::limit,
         Concat(component.name, " cannot have more than ", kMaxColumns, " fields"), name.span);
  }
}

Field DefineField(const Request& request, const Component& component,
                  const ast::FieldDefinition& definition) {
  CheckFieldName(component, definition.name);
  Field field{.name = std::string(definition.name.text),
              .type = definition.type,
              .not_null = definition.not_null,
              .on_delete = DeleteRuleOf(definition.on_delete)};
  if (field.not_null && field.on_delete == DeleteRule::kSetNull) {
    Fail(ErrorCode::invalid_statement,
         Concat(field.name, " cannot be both NOT NULL and ON DELETE SET NULL"), definition.span);
  }
  if (field.on_delete == DeleteRule::kCascade && component.kind == ComponentKind::kSingleton) {
    Fail(ErrorCode::invalid_statement, "ON DELETE CASCADE cannot destroy a singleton's row",
         definition.span);
  }
  if (definition.default_value != nullptr) {
    ValidateDefault(request.Binding(), request.parsed, field, *definition.default_value);
    field.default_sql = request.Text(definition.default_value->span);
  }
  return field;
}

void AddConstraint(const Request& request, ComponentId component,
                   const ast::Constraint& constraint) {
  At(constraint.span, [&] {
    if (constraint.kind == ast::ConstraintKind::kCheck) {
      AddCheck(request, component, *constraint.check);
    } else {
      AddKey(request.session.store(), component, constraint);
    }
  });
}

}  // namespace entable::internal
