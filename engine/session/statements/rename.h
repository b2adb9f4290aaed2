// ALTER COMPONENT ... RENAME TO. The catalogue keeps SQL as text, so each piece that needs the
// component is bound, which tells where it has the name, and is rewritten there.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_RENAME_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_RENAME_H_

#include <span>

#include "engine/session/statements/dependents.h"

namespace entable::internal {

// `component` is a copy, and the caller undoes what a failure leaves.
void RenameComponent(Session& session, const Component& component, const ast::Name& name,
                     std::span<const Dependent> dependents);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_RENAME_H_
