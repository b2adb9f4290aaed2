// What the SQL in the catalogue needs, found by binding it again.
#ifndef ENTABLE_ENGINE_STATEMENTS_DEPENDENTS_H_
#define ENTABLE_ENGINE_STATEMENTS_DEPENDENTS_H_

#include <set>
#include <span>
#include <string>
#include <vector>

#include "parser/ast_statements.h"
#include "storage/ids.h"

namespace entable::internal {

class Session;

struct Dependent {
  ast::ObjectKind kind{};
  std::string name;
  // Those that it reads or fills. Set by FindDependents.
  std::set<FieldId> fields = {};
};

// The others that need `needed`, directly or not: views, bundles, systems, and components by their
// defaults.
std::vector<Dependent> FindDependents(Session& session, const Dependent& needed);
// Fails, naming it, if one of those reads or fills the field, by name or by position.
void RequireFieldUnused(Session& session, FieldId field);
// Those that bind now, and so may need an index or a snapshot.
std::vector<Dependent> ValidViewsAndSystems(Session& session);
// Fails, naming it, if a change of schema has broken one of them.
void RequireStillValid(Session& session, std::span<const Dependent> dependents);
// "view Hurt".
std::string Describe(const Dependent& dependent);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_STATEMENTS_DEPENDENTS_H_
