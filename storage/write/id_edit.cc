#include "storage/write/id_edit.h"

#include <algorithm>

#include "storage/state/difference.h"
#include "storage/write/state_builder.h"

namespace entable::internal {
namespace {

constexpr std::uint32_t kUnsettledGeneration = kRetiredGeneration + 1;

}  // namespace

// Below the last free slot that differs, the two lists are the same.
IdEdit IdEditBetween(const Directory& before, const Directory& after) {
  const auto old_slots = before.slots().cells<Directory::Slot>();
  const auto slots = after.slots().cells<Directory::Slot>();
  const std::size_t old_size = before.slots().size();
  IdEdit edit{static_cast<std::uint32_t>(after.slots().size())};
  const RowNumbers differing = DifferingRows(before.slots(), after.slots());
  std::size_t unseen = 0;
  ForListedAndLater(differing, old_size, edit.slots, [&](Selection rows) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (slots[rows[i]].generation > kMaxGeneration) {
        edit.retired.push_back(rows[i] + 1);
      } else if (!slots[rows[i]].location.alive()) {
        ++unseen;
      }
    }
  });
  std::uint32_t rest = after.head().first_free;
  for (; unseen > 0; rest = slots[rest - 1].location.row) {
    edit.freed.push_back({rest, slots[rest - 1].generation});
    unseen -= rest > old_size || std::ranges::binary_search(differing, rest - 1) ? 1 : 0;
  }
  for (std::uint32_t slot = before.head().first_free; slot != rest;
       slot = old_slots[slot - 1].location.row) {
    ++edit.taken;
  }
  return edit;
}

Directory::Slot& DirectoryEditor::Open(std::uint32_t slot) {
  const PagedRow at(slot - 1, slots_.page_shift());
  slots_.OpenPage(at.page, stamp_);
  return *slots_.MutableCell<Directory::Slot>(at);
}

void DirectoryEditor::Unsettle(std::uint32_t slot) {
  Open(slot) = {kUnsettledGeneration, {}};
  ++unsettled_;
}

void DirectoryEditor::Settle(std::uint32_t slot, const Directory::Slot& value) {
  RequireSound(slot - 1 < slots_.size() &&
                   slots_.cells<Directory::Slot>()[slot - 1].generation > kMaxGeneration,
               "slot ", slot, " is used twice, or does not exist");
  Directory::Slot& settled = Open(slot);
  unsettled_ -= settled.generation == kUnsettledGeneration ? 1 : 0;
  settled = value;
}

void DirectoryEditor::Release(const Table& table, Selection rows) {
  for (std::size_t i = 0; i < rows.count; ++i) Unsettle(table.IdAt(rows[i]).slot());
  directory_.mutable_head().alive_count -= rows.count;
}

void DirectoryEditor::Resize(std::size_t arrivals) {
  std::uint32_t& first_free = directory_.mutable_head().first_free;
  for (std::uint32_t i = 0; i < edit_.taken; ++i) {
    RequireSound(first_free != 0, "more ids are reused than were free");
    Unsettle(
        std::exchange(first_free, slots_.cells<Directory::Slot>()[first_free - 1].location.row));
  }
  const std::size_t old_size = slots_.size();
  RequireSound(edit_.slots <= old_size + arrivals + edit_.freed.size() + edit_.retired.size(),
               "there are slots that nothing fills");
  for (std::size_t slot = old_size; slot > edit_.slots; --slot)
    Settle(static_cast<std::uint32_t>(slot), {kRetiredGeneration, {}});
  slots_.OpenList(stamp_);
  slots_.Grow(edit_.slots, stamp_);
  slots_.Resize(edit_.slots);
  slots_.Trim(old_size);
  for (std::size_t slot = old_size; slot < edit_.slots; ++slot)
    Unsettle(static_cast<std::uint32_t>(slot + 1));
}

void DirectoryEditor::Place(ArchetypeId archetype, const Table& table, Selection rows) {
  for (std::size_t i = 0; i < rows.count; ++i) {
    const Entity id = table.IdAt(rows[i]);
    RequireSound(id.generation() <= kMaxGeneration, "slot ", id.slot(), " has a wrong generation");
    Settle(id.slot(), {id.generation(), {archetype, rows[i]}});
  }
  directory_.mutable_head().alive_count += rows.count;
}

void DirectoryEditor::Finish() {
  std::uint32_t& first_free = directory_.mutable_head().first_free;
  for (std::size_t i = edit_.freed.size(); i-- > 0;) {
    const Entity id = edit_.freed[i];
    RequireSound(id.generation() - 1 < kMaxGeneration, "slot ", id.slot(), " cannot be free");
    Settle(id.slot(), {id.generation(), {kNoArchetype, first_free}});
    first_free = id.slot();
  }
  for (const std::uint32_t slot : edit_.retired) Settle(slot, {kRetiredGeneration, {}});
  RequireSound(unsettled_ == 0, "a living id has no row");
}

}  // namespace entable::internal
