// Copies entities with all their components and the links that start at them: within a world, for
// CLONE, or from another, for IMPORT WORLD.
//
// The ids of the copies are known before any row is written, so each row is written once, with its
// references already leading to the copies. Time and memory are linear in what is copied, but for
// indexes and a look at each sparse set and relation.
#ifndef ENTABLE_STORAGE_WRITE_ENTITY_COPY_H_
#define ENTABLE_STORAGE_WRITE_ENTITY_COPY_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "storage/write/write_transaction.h"

namespace entable::internal {

// What the source's components are in the world that takes the copies. As it stands, themselves.
class Translation {
 public:
  virtual ~Translation() = default;

  // Nothing for one that is left out.
  virtual std::optional<ComponentId> TargetOf(ComponentId source) const { return source; }
  // Replaces a column for each field of `source` by one for each field of its target. They are good
  // until the next call for that component, and an empty Vector is all NULL.
  virtual void Translate(ComponentId /*source*/, std::size_t /*rows*/,
                         std::vector<Vector>& /*columns*/) {}
  // For a reference to an entity that is not copied.
  virtual Entity Stranger(Entity id) const { return id; }
};

class EntityCopier {
 public:
  // `source` may be the transaction's own State.
  EntityCopier(WriteTransaction& transaction, const State& source, Translation& translation)
      : transaction_(transaction), source_(source), translation_(translation) {}

  // Called once. The copies are made an archetype at a time, and otherwise in this order. If
  // `first_copy` is alive, it becomes the copy of the first. REQUIRES: the ids are alive and
  // distinct.
  void Copy(std::span<const Entity> ids, Entity first_copy = {});

  // These are for afterwards. Entity{} if it has none.
  Entity CopyOf(Entity id) const;
  // Appends the translated columns of these rows of the source, which are good until the next call.
  void Read(ComponentId component, std::span<const Entity> ids, std::vector<Vector>& values);

 private:
  struct Group {
    std::vector<ComponentId> components;  // of the source, and not left out
    Array<Entity> ids;
    Array<Entity> copies;
    bool exists = false;  // the copies do
  };

  struct Copied {
    Entity copy;
    std::uint32_t generation = 0;  // of the original
  };

  std::vector<Group> GroupByArchetype(std::span<const Entity> ids, Entity first_copy) const;
  void ChooseIds(std::vector<Group>& groups, std::size_t count);
  void CopySparseSet(ComponentId component, std::span<const Entity> ids);
  void CopyLinks(ComponentId relation, std::span<const Entity> ids);
  void WriteGroup(Group& group, std::optional<ComponentId> relation = std::nullopt);

  WriteTransaction& transaction_;
  const State& source_;
  Translation& translation_;
  // The copy of each slot: in a map while they are few.
  std::unordered_map<std::uint32_t, Copied> few_;
  Array<Copied> by_slot_;
  std::unordered_map<ComponentId, std::vector<ColumnBuffer>> buffers_;
  Locations locations_;
};

// Copies `ids` with what would be destroyed with them, and gives the copy of each of `ids`.
// `first_copy` is as for EntityCopier::Copy.
Array<Entity> CloneEntities(WriteTransaction& transaction, std::span<const Entity> ids,
                            Entity first_copy = {});

// Makes the store's next ids these, and after them those that `source` would give next. REQUIRES:
// the store has no entities and is under a checkpoint, and `ids` are all of the source's.
void AdoptIds(Store& store, const State& source, std::span<const Entity> ids);

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_ENTITY_COPY_H_
