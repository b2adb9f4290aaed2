// How the ids that have no row change from one Directory to another. The rows tell of the rest.
//
// The free list is a stack, so what was taken off it and put on it says all. Both ways cost what
// changed.
#ifndef ENTABLE_STORAGE_WRITE_ID_EDIT_H_
#define ENTABLE_STORAGE_WRITE_ID_EDIT_H_

#include <cstddef>
#include <cstdint>

#include "storage/state/directory.h"

namespace entable::internal {

struct IdEdit {
  bool KeepsAllOf(const Directory& directory) const {
    return slots == directory.slots().size() && taken == 0 && freed.empty() && retired.empty();
  }

  std::uint32_t slots = 0;  // afterwards
  std::uint32_t taken = 0;
  // The ids that are then given next, in that order.
  Array<Entity> freed;
  Array<std::uint32_t> retired;
};

IdEdit IdEditBetween(const Directory& before, const Directory& after);

// Makes an edit that is not trusted, in the order of these calls. Each slot that is released, taken
// or new must be settled once, or it fails with ErrorCode::bad_file, half done.
class DirectoryEditor {
 public:
  DirectoryEditor(Directory& directory, const IdEdit& edit, const WriteStamp& stamp)
      : directory_(directory), slots_(directory.mutable_slots()), edit_(edit), stamp_(stamp) {}

  // For the rows that go.
  void Release(const Table& table, Selection rows);
  // `arrivals` is how many rows are to come.
  void Resize(std::size_t arrivals);
  void Place(ArchetypeId archetype, const Table& table, Selection rows);
  void Finish();

 private:
  Directory::Slot& Open(std::uint32_t slot);
  void Unsettle(std::uint32_t slot);
  void Settle(std::uint32_t slot, const Directory::Slot& value);

  Directory& directory_;
  PagedArray& slots_;
  const IdEdit& edit_;
  WriteStamp stamp_;
  std::size_t unsettled_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_ID_EDIT_H_
