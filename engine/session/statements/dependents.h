// What the SQL in the catalogue needs, found by binding it again.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_DEPENDENTS_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_DEPENDENTS_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "parser/ast_statements.h"
#include "planner/bind/binder.h"

namespace entable::internal {

class Session;

struct Dependent {
  ast::ObjectKind kind{};
  std::string name;
  Dependencies uses = {};  // set by FindDependents
};

// What its SQL uses, or nothing if that no longer binds, as when a file that it reads has changed.
std::optional<Dependencies> FindUses(const Session& session, const Dependent& user);

// The others that need `needed`, directly or not: views, bundles, functions, systems, and
// components by their defaults.
std::vector<Dependent> FindDependents(Session& session, const Dependent& needed);
// Those that bind now, and so may need an index or a snapshot.
std::vector<Dependent> ValidViewsAndSystems(Session& session);
// The same, with the bundles, the functions, and the components for their defaults and checks.
std::vector<Dependent> AllValidSql(Session& session);
// Fails, naming it, if a change of schema has broken one of them.
void RequireStillValid(Session& session, std::span<const Dependent> dependents);
// Runs `change`, and undoes it if it fails or breaks a view or a system that reads a snapshot.
void ChangeTimeline(Session& session, absl::FunctionRef<void()> change);
// "view Hurt".
std::string Describe(const Dependent& dependent);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_DEPENDENTS_H_
