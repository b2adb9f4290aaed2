// Brings a stored component into line with its struct, by the statements that a user would write.
// It takes time in proportion to the rows of the fields that change, and drops no data.
#ifndef ENTABLE_ENGINE_API_TYPED_MIGRATION_H_
#define ENTABLE_ENGINE_API_TYPED_MIGRATION_H_

#include <string>
#include <vector>

#include "entable/detail/calls.h"

namespace entable::internal {

class Session;

// Adds the statements to `done`. The component exists, and the caller undoes what a failure leaves.
void Migrate(Session& session, const detail::ComponentType& type, std::vector<std::string>& done);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_MIGRATION_H_
