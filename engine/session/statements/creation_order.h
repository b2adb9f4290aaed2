// An order in which all but types, indexes and systems could be created again.
//
// It is that of their creation, except that ALTER may have added a default which needs a later one.
#ifndef ENTABLE_ENGINE_SESSION_STATEMENTS_CREATION_ORDER_H_
#define ENTABLE_ENGINE_SESSION_STATEMENTS_CREATION_ORDER_H_

#include <string>
#include <vector>

#include "engine/session/statements/dependents.h"
#include "storage/schema/schema.h"

namespace entable::internal {

class Session;

// Each after those that it needs. Tables and bundles come as early as they can.
std::vector<Dependent> CreationOrder(const Session& session);
// Fails if its defaults lead back to itself, which would leave no such order.
void RequireCreatable(const Session& session, const Component& component);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STATEMENTS_CREATION_ORDER_H_
