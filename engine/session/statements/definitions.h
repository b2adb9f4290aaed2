// What CREATE, ALTER and DROP share: finding things by name, and turning the definition of a field
// or a constraint into schema.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_

#include <cstdint>
#include <optional>
#include <string_view>

#include "engine/session/statements/statements.h"
#include "storage/schema/catalog.h"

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
std::uint32_t RequireField(const Component& component, const ast::Name& name);
// False if the name is taken and `if_not_exists`; otherwise fails if it is.
bool ClaimName(const Session& session, const ast::Name& name, bool if_not_exists);

// Fails unless `component` can take a new field of this name.
void CheckFieldName(const Component& component, const ast::Name& name);
Field DefineField(const Request& request, const Component& component,
                  const ast::FieldDefinition& definition);
// Fails if the rows that are there break it.
void AddConstraint(const Request& request, ComponentId component,
                   const ast::Constraint& constraint);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_DEFINITIONS_H_
