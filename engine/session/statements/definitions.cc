#include "engine/session/statements/definitions.h"

#include <algorithm>
#include <array>

#include "common/strings.h"
#include "engine/session/session.h"
#include "entable/syntax.h"
#include "parser/type_names.h"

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
  for (const ast::Name& field : constraint.fields) {
    const FieldRange range = RequireFields(component, field);
    for (std::uint32_t i = range.first; i < range.end(); ++i) index.keys.push_back({i});
  }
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
  static constexpr auto kNames =
      std::to_array<std::string_view>({"component", "relation", "singleton", "bundle", "view",
                                       "index", "system", "snapshot", "type", "function"});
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
  if (actual && kind < ast::ObjectKind::kIndex) {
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
  } else if (kind == ast::ObjectKind::kFunction) {
    list(catalog.functions());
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

UserTypePtr RequireType(const Catalog& catalog, const ast::Name& name) {
  if (FindBuiltinType(name.text) || BuiltinVectorType(name.text) != nullptr)
    Fail(ErrorCode::invalid_statement, Concat("the type ", name.text, " is built in"), name.span);
  if (UserTypePtr type = catalog.FindType(name.text)) return type;
  std::vector<std::string> names;
  for (const UserTypePtr& type : catalog.types()) names.push_back(type->name);
  Fail(ErrorCode::unknown_name, Concat("there is no type named ", name.text), name.span,
       SuggestName(name.text, names));
}

FieldRange RequireFields(const Component& component, const ast::Name& name) {
  if (const FieldRange range = FindDeclaredFields(component, name.text); range.count > 0)
    return range;
  std::vector<std::string> names;
  for (const Field& field : component.fields) names.push_back(field.name);
  Fail(ErrorCode::unknown_name, Concat(component.name, " has no field named ", name.text),
       name.span, SuggestName(name.text, names));
}

FieldRange RequireWholeField(const Component& component, const ast::Name& name) {
  const FieldRange range = RequireFields(component, name);
  const Field& first = component.fields[range.first];
  if (!first.composite.empty() && name.text.find('.') != std::string_view::npos) {
    Fail(
        ErrorCode::invalid_statement,
        Concat(name.text, " is a member of the type ", first.composite, ", not a field of its own"),
        name.span, Concat("give ", PathHead(first.name), " another type with ALTER COLUMN"));
  }
  return range;
}

std::string QuotePath(std::string_view path) {
  const std::string_view head = PathHead(path);
  if (head.size() == path.size()) return quote_name(path);
  return Concat(quote_name(head), '.', QuotePath(path.substr(head.size() + 1)));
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

const IndexSchema* FindPrimaryKeyWith(const Catalog& catalog, FieldId field) {
  for (const IndexId id : catalog.IndexesOf(field.component)) {
    const IndexSchema& index = catalog.index(id);
    if (index.origin == IndexSchema::Origin::kPrimaryKey &&
        std::ranges::count(index.keys, field.position, &IndexKey::field) != 0) {
      return &index;
    }
  }
  return nullptr;
}

Component OutlineComponent(const Session& session, std::string_view name, ComponentKind kind) {
  const bool is_relation = kind == ComponentKind::kRelation;
  const bool is_sparse =
      is_relation || (kind == ComponentKind::kComponent && session.tuning().sparse_by_default);
  Component component{.name = std::string(name),
                      .kind = kind,
                      .storage = is_sparse ? StorageKind::kSparse : StorageKind::kArchetype};
  if (is_relation)
    component.fields = {{"source", Type::entity, true}, {"target", Type::entity, true}};
  return component;
}

std::vector<Value> StartingRow(Session& session, const Component& component) {
  std::vector<Value> row;
  if (component.kind != ComponentKind::kSingleton || component.fields.empty()) return row;
  const ResultPtr defaults =
      Compiled(session, BindDefaultRow(session.Binding(), component)).Run(session, {});
  for (const ColumnBuffer& column : defaults->rows.columns) row.push_back(column.view().ValueAt(0));
  return row;
}

void CheckFieldName(const Component& component, const ast::Name& name) {
  if (SameName(name.text, "entity")) {
    Fail(ErrorCode::duplicate_name, Concat(component.name, " cannot have a field named entity"),
         name.span, "that is the name of the row's own id; choose another, such as owner");
  }
  const auto is_taken_by = [&](const Field& field) {
    return SameName(field.name, name.text) ||
           (!field.composite.empty() && SameName(PathHead(field.name), PathHead(name.text)));
  };
  if (std::ranges::any_of(component.fields, is_taken_by)) {
    Fail(ErrorCode::duplicate_name,
         Concat(component.name, " has a field named ", name.text, " already"), name.span);
  }
  if (component.fields.size() >= kMaxColumns) {
    Fail(ErrorCode::limit,
         Concat(component.name, " cannot have more than ", kMaxColumns, " fields"), name.span);
  }
}

void CheckCompositeName(const Component& component, const ast::Name& name, std::size_t leaves) {
  if (const FieldRange below = FindFields(component, name.text); below.count > 0) {
    Fail(ErrorCode::duplicate_name,
         Concat(component.name, " has a field named ", component.fields[below.first].name,
                " already"),
         name.span);
  }
  if (component.fields.size() + leaves > kMaxColumns) {
    Fail(ErrorCode::limit,
         Concat(component.name, " cannot have more than ", kMaxColumns, " fields and leaves"),
         name.span);
  }
  RequireMemberName(name.text);
}

void DefineField(const Request& request, Component& component,
                 const ast::FieldDefinition& definition) {
  const ast::Name& name = definition.name;
  CheckFieldName(component, name);
  const DeleteRule on_delete = DeleteRuleOf(definition.on_delete);
  if (definition.not_null && on_delete == DeleteRule::kSetNull) {
    Fail(ErrorCode::invalid_statement,
         Concat(name.text, " cannot be both NOT NULL and ON DELETE SET NULL"), definition.span);
  }
  if (on_delete == DeleteRule::kCascade && component.kind == ComponentKind::kSingleton) {
    Fail(ErrorCode::invalid_statement, "ON DELETE CASCADE cannot destroy a singleton's row",
         definition.span);
  }
  const Catalog& catalog = request.session.catalog();
  std::vector<Field> leaves = At(name.span, [&] {
    return LeavesOf(catalog, name.text, ResolveType(catalog, definition.type));
  });
  if (!leaves[0].composite.empty()) CheckCompositeName(component, name, leaves.size());
  std::vector<std::string> defaults(leaves.size());
  if (definition.default_value != nullptr) {
    defaults = SplitDefault(request.Binding(), request.parsed, {.fields = leaves}, name.text,
                            *definition.default_value);
  }
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    Field& field = component.fields.emplace_back(std::move(leaves[i]));
    field.not_null = definition.not_null;
    field.on_delete = on_delete;
    field.default_sql = std::move(defaults[i]);
  }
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
