// Patterns: which entities they match, whose fields they show, and which values they carry.
#ifndef ENTABLE_PLANNER_BIND_PATTERNS_H_
#define ENTABLE_PLANNER_BIND_PATTERNS_H_

#include <cstdint>
#include <string_view>
#include <vector>

#include "planner/bind/scope.h"

namespace entable::internal::binder {

struct FieldRef {
  const Component* component = nullptr;
  std::uint32_t position = 0;

  FieldId id() const { return {component->id, position}; }
  const Field& field() const { return component->fields[position]; }
};

// The `hp = 20` of Health(hp = 20).
struct TermValue {
  bool Gives(FieldRef field) const {
    return target.component == field.component && target.range.Contains(field.position);
  }

  FieldRun target;
  const ast::Expr* value = nullptr;
  Span span;
  // The bundle whose text holds `value`; nullptr for the statement's own.
  const Bundle* bundle = nullptr;
};

// What an INSERT, an ADD or a bundle puts on an entity.
struct Additions {
  Members members;
  // A later one overrides a bundle's.
  std::vector<TermValue> values;
};

// The relation or singleton that `pattern` names alone, or nullptr.
const Component* TableOf(const Binding& binding, const ast::Pattern& pattern);

// For ADDED, CHANGED and removed().
const Component& TrackedComponent(const Binding& binding, const ast::Name& name);
// A Scan of `pattern`, whose source it adds to `scope`.
PlanPtr BindScan(Scope& scope, const ast::Pattern& pattern, const ast::Name& alias);
// The same, of the past. A snapshot or a literal tick is read by its own schema. The columns have
// to be known before a computed tick is, so that is read by the present schema.
PlanPtr BindPastScan(Scope& scope, const ast::PatternTable& table, const ast::Name& alias);

// `statement` names the clause in errors.
Additions BindAdditions(Binding& binding, ast::List<ast::Term> terms, std::string_view statement,
                        bool allows_optional = false);
// A component, or the members of a bundle.
Members MembersOfName(Binding& binding, const ast::Name& name, bool allows_relation = false);
// Adds it once, and as optional only if it always was.
void AddMember(Members& members, Member member);

// `f`, `C.f` or, for a vector, `C` among `members`. An `alias` may qualify it too.
FieldRun ResolveWrittenField(const Binding& binding, const Members& members,
                             const ast::FieldName& name, std::string_view alias = {});

}  // namespace entable::internal::binder

#endif  // ENTABLE_PLANNER_BIND_PATTERNS_H_
