// Keeps a new or renamed field from changing what a view or a system does. Their SQL is stored as
// text, in which a *, a position or a name could come to stand for another field.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_BINDING_GUARD_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_BINDING_GUARD_H_

#include <span>
#include <string>
#include <vector>

#include "engine/session/statements/dependents.h"

namespace entable::internal {

class BindingGuard {
 public:
  // Before the change, which may move no field.
  BindingGuard(Session& session, std::span<const Dependent> dependents);
  // After it. Spells out the stars of a view if that keeps its meaning, and else fails.
  void Enforce() const;

 private:
  // Each field or column that is read or given a value, in order, and the names of a view's
  // columns.
  using Bindings = std::vector<std::string>;
  struct Before {
    const Dependent* dependent;
    Bindings bindings;
    std::string spelled_out;  // the query of a view
  };

  Bindings BindingsOf(const Dependent& dependent) const;
  bool IsUnchanged(const Before& before) const;

  Session& session_;
  std::vector<Before> all_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_BINDING_GUARD_H_
