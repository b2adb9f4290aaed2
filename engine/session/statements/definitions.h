// What CREATE, ALTER and DROP share: finding things by name, and turning the definition of a field
// or a constraint into schema.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/session/statements/statements.h"
#include "storage/schema/catalog.h"
#include "storage/schema/user_types.h"

namespace entable::internal {

// "component", "view" and so on.
std::string_view KindName(ast::ObjectKind kind);
ast::ObjectKind KindOf(const Component& component);
// Of the component, relation, singleton, view or bundle that has the name.
std::optional<ast::ObjectKind> KindOfName(const Catalog& catalog, std::string_view name);

[[noreturn]] void FailUnknown(const Catalog& catalog, ast::ObjectKind kind, const ast::Name& name);
// Finds a relation or a singleton too.
const Component& RequireComponent(const Catalog& catalog, const ast::Name& name);
const System& RequireSystem(const Catalog& catalog, const ast::Name& name);
UserTypePtr RequireType(const Catalog& catalog, const ast::Name& name);
// A field, or the leaves of a composite or of a part of one.
FieldRange RequireFields(const Component& component, const ast::Name& name);
// The same, but not a part of a composite.
FieldRange RequireWholeField(const Component& component, const ast::Name& name);
// pos.x, with quotes around each part that needs them.
std::string QuotePath(std::string_view path);
// False if the name is taken and `if_not_exists`; otherwise fails if it is.
bool ClaimName(const Session& session, const ast::Name& name, bool if_not_exists);

// nullptr if the field is in none.
const IndexSchema* FindPrimaryKeyWith(const Catalog& catalog, FieldId field);

// With the fields that its kind has of itself, and its usual storage.
Component OutlineComponent(const Session& session, std::string_view name, ComponentKind kind);
// The row that a singleton starts with. Empty for the other kinds.
std::vector<Value> StartingRow(Session& session, const Component& component);
// Fails unless `component` can take a new field of this name.
void CheckFieldName(const Component& component, const ast::Name& name);
// The same, and more, for a composite of so many leaves.
void CheckCompositeName(const Component& component, const ast::Name& name, std::size_t leaves);
// Appends the field, or its leaves, to `component`.
void DefineField(const Request& request, Component& component,
                 const ast::FieldDefinition& definition);
// Fails if the rows that are there break it.
void AddConstraint(const Request& request, ComponentId component,
                   const ast::Constraint& constraint);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_
