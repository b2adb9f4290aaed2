// From the JSON values of a Flecs field to a type, and to a column of that type.
#ifndef ENTABLE_ENGINE_FEATURES_FLECS_VALUES_H_
#define ENTABLE_ENGINE_FEATURES_FLECS_VALUES_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

#include "common/vector.h"
#include "engine/features/flecs/dump.h"
#include "engine/features/flecs/fields.h"

namespace entable::internal {

// The declared type if every value fits it, and otherwise one that they do fit.
Type ChooseFlecsType(const FlecsDump& dump, const FlecsField& field);
// Whether a field that the world has already, of `type`, can take the values.
bool SuitsFlecsField(const FlecsDump& dump, const FlecsField& field, Type type);

struct FlecsColumn {
  ColumnBuffer values;
  // The references that name no imported entity, and so became NULL.
  std::vector<std::string_view> unresolved;
};

// `type` is one that the functions above allowed. `ids` go with FlecsDump::entities().
FlecsColumn ConvertFlecsField(const FlecsDump& dump, const FlecsField& field, Type type,
                              std::size_t rows, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_FLECS_VALUES_H_
