// What the Finders of one C++ type know of one world: 8 bytes for each member and archetype.
// A new layout epoch makes them forget it, at a cost that follows what they had learnt.
#ifndef ENTABLE_ENGINE_API_TYPED_FINDER_TABLES_H_
#define ENTABLE_ENGINE_API_TYPED_FINDER_TABLES_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "entable/detail/calls.h"
#include "storage/state/state.h"

namespace entable::internal {

class Session;

class FinderTables {
 public:
  // Adds an archetype in which the component begins at `columns`, and brings `finder` up to date.
  void Add(const Session& session, ArchetypeId archetype, const PagedArray* columns,
           std::span<const FieldId> fields, std::span<const detail::FieldType> members,
           detail::Finder& finder);

 private:
  std::uint64_t epoch_ = 0;
  std::vector<const void*> pages_;
  std::vector<std::size_t> known_;  // where archetypes begin in pages_
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_FINDER_TABLES_H_
