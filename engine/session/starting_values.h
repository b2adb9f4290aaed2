// Computes the defaults of fields, and the values of a bundle, for rows that no planned statement
// writes. It is good while the session's plan basis is what it was.
#ifndef ENTABLE_ENGINE_SESSION_STARTING_VALUES_H_
#define ENTABLE_ENGINE_SESSION_STARTING_VALUES_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "engine/session/compiled.h"

namespace entable::internal {

class StartingValues {
 public:
  // The arguments and the two lists are as for BindStartingValues.
  StartingValues(Session& session, std::span<const ComponentId> components,
                 std::span<const FieldId> given, std::string_view bundle = {});

  const PlanBasis& basis() const { return basis_; }
  const std::vector<ComponentId>& components() const { return components_; }
  const std::vector<FieldId>& fields() const { return fields_; }
  // A column for each field, which is good until the next call.
  std::span<const ColumnBuffer> Compute(std::size_t rows);

 private:
  Session& session_;
  PlanBasis basis_;
  std::vector<ComponentId> components_;
  std::vector<FieldId> fields_;
  std::optional<Compiled> query_;
  ResultPtr last_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_STARTING_VALUES_H_
