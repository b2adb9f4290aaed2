// FOR EACH and BEGIN ATOMIC. Each statement of a body gets a plan of its own, in which the entity
// of a turn and the names of LET are parameters.
#ifndef ENTABLE_PLANNER_BIND_PROCEDURES_H_
#define ENTABLE_PLANNER_BIND_PROCEDURES_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "planner/bind/scope.h"

namespace entable::internal::binder {

// A name that a body gives to the statements after it.
struct Local {
  struct Leaf {
    std::string name;
    Type type = Type::null;
    UserTypePtr enumeration;
    ExprPtr constant;  // a literal, which stands for itself
  };

  std::string_view name;
  std::uint32_t parameter = 0;  // of the first leaf
  // Those of the pattern, for the alias of a FOR EACH, which has no leaves.
  Members members;
  std::vector<Leaf> leaves;
  bool is_row = false;
};

// Makes `locals` the outermost names of all that `binding` binds.
void ShowLocals(Binding& binding, std::span<const Local> locals);

// The rows of a bare name that is the alias of a FOR EACH: its entity, while that lives. Adds the
// source to `scope`. nullptr for any other pattern. A component of that name wins, unless the name
// is all of a write's target and is spelled just as the alias is.
PlanPtr BindTurnTable(Scope& scope, const ast::Pattern& pattern, const ast::Name& alias,
                      bool is_target);

StatementPlan BindProcedure(const BindContext& context, const ParsedStatement& parsed,
                            const ast::Statement& statement);

// In binder.cc. Plans a statement with `bind`, which gives the query of the result.
StatementPlan PlanWith(const BindContext& context, const ParsedStatement* parsed,
                       absl::FunctionRef<BoundQuery(Binding&)> bind);
BoundQuery BindQueryOrChange(Binding& binding, const ast::Statement& statement);

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_PROCEDURES_H_
