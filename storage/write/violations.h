// The failures of writes that storage refuses. `row` becomes Failure::row.
#ifndef ENTABLE_STORAGE_WRITE_VIOLATIONS_H_
#define ENTABLE_STORAGE_WRITE_VIOLATIONS_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "storage/state/state.h"

namespace entable::internal {

// Such as "Health.hp".
std::string QualifiedName(const Catalog& catalog, FieldId field);

[[noreturn]] void FailNotNull(const Catalog& catalog, FieldId field, Entity id,
                              std::optional<std::size_t> row);
[[noreturn]] void FailWrongType(const Catalog& catalog, FieldId field, Type given);
// `state` holds the row of `first`.
[[noreturn]] void FailNotUnique(const State& state, const IndexSchema& index, Entity first,
                                Entity second, std::optional<std::size_t> row);
[[noreturn]] void FailRestricted(const State& state, FieldId field, Entity referrer);
[[noreturn]] void FailDeadId(Entity id, std::size_t row);
[[noreturn]] void FailDeadEnd(const Catalog& catalog, FieldId end, Entity id, std::size_t row);

// Fails unless the ids are alive in `directory`, and distinct.
void RequireDistinctLiving(const Directory& directory, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_VIOLATIONS_H_
