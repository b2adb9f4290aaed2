// A Flecs world as tables: one for each tag, component and relation that an entity uses, after
// Name and Parent. What has to be left out is reported as a warning of the source.
#ifndef ENTABLE_ENGINE_FEATURES_FLECS_TABLES_H_
#define ENTABLE_ENGINE_FEATURES_FLECS_TABLES_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "common/vector.h"
#include "engine/features/flecs/dump.h"
#include "storage/schema/catalog.h"

namespace entable::internal {

struct FlecsTable {
  // The name, the kind and the fields. Where the catalogue has the name, those are some of its own.
  Component schema;
  // For each row, the position in FlecsDump::entities() of its entity or source. Ascending.
  std::vector<std::uint32_t> owners;
  std::vector<ColumnBuffer> columns;  // one for each field
};

// `ids` go with dump.entities(). Fails if `catalog` has one of the names for something that cannot
// take the table.
std::vector<FlecsTable> MakeFlecsTables(SourceText& source, const FlecsDump& dump,
                                        const Catalog& catalog, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FEATURES_FLECS_TABLES_H_
