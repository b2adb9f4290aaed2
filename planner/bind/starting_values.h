// The values that fields start with, as a query: for writes that no statement makes.
#ifndef ENTABLE_PLANNER_BIND_STARTING_VALUES_H_
#define ENTABLE_PLANNER_BIND_STARTING_VALUES_H_

#include <span>
#include <string_view>
#include <vector>

#include "planner/bind/binder.h"

namespace entable::internal {

struct BoundStartingValues {
  // Those that were given, and then the bundle's.
  std::vector<ComponentId> components;
  // Their fields that have a default or a value in the bundle, but for those that were given.
  std::vector<FieldId> fields;
  // Gives a column for each of them, in as many rows as its BIGINT parameter says.
  StatementPlan plan;
};

// `bundle` is a name, or empty for none.
BoundStartingValues BindStartingValues(const BindContext& context,
                                       std::span<const ComponentId> components,
                                       std::span<const FieldId> given, std::string_view bundle);

}  // namespace entable::internal

#endif  // ENTABLE_PLANNER_BIND_STARTING_VALUES_H_
