#include "storage/state/directory.h"

#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

[[noreturn, gnu::noinline]] void FailTooManyEntities() {
  Fail(ErrorCode::limit, Concat("a world cannot hold more than ", kMaxRows, " entities"));
}

}  // namespace

bool Directory::IsConsistent() const {
  const auto slots = slots_.cells<Slot>();
  std::size_t alive = 0;
  std::size_t free = 0;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots[i].generation <= max_generation_) ++(slots[i].location.alive() ? alive : free);
  }
  for (std::uint32_t slot = head_.first_free; slot != 0; slot = slots[slot - 1].location.row) {
    if (free-- == 0 || slot > slots_.size() || slots[slot - 1].location.alive()) return false;
  }
  return free == 0 && alive == head_.alive_count;
}

void Directory::ReserveNew(std::span<Entity> ids, const WriteStamp& stamp) {
  std::size_t reused = 0;
  for (std::uint32_t slot = head_.first_free; slot != 0 && reused < ids.size(); ++reused) {
    const Slot& free = slots_.cells<Slot>()[slot - 1];
    ids[reused] = Entity(slot, free.generation);
    slot = free.location.row;
    Reserve(ids[reused], stamp);
  }
  const std::span<Entity> fresh = ids.subspan(reused);
  if (slots_.size() + fresh.size() > kMaxRows) FailTooManyEntities();
  slots_.Reserve(Selection::Run(slots_.size(), fresh.size()), stamp);
  auto slot = static_cast<std::uint32_t>(slots_.size());
  for (Entity& id : fresh) id = Entity(++slot, 0);
}

void Directory::MakeRoom(std::size_t count, const WriteStamp& stamp) {
  if (count > kMaxRows - head_.alive_count) FailTooManyEntities();
  const std::size_t wanted = (head_.first_free == 0 ? slots_.size() : head_.alive_count) + count;
  if (wanted > kMaxRows) FailTooManyEntities();
  slots_.Grow(wanted, stamp);
}

void Directory::Reserve(const Table& table, Selection rows, const WriteStamp& stamp) {
  slots_.OpenList(stamp);
  // Only a step of one row reads the versions of these pages.
  if (rows.count > 1 && slots_.OwnsAllPages()) return;
  const auto ids = table.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) Reserve(ids[rows[i]], stamp);
}

void Directory::Create(std::span<const Entity> ids, Location first) noexcept {
  if (ids.empty()) return;
  const auto slots = slots_.mutable_cells<Slot>();
  const std::size_t old_size = slots_.size();
  for (const Entity id : ids) {
    Slot& slot = slots[IndexOf(id)];
    if (IndexOf(id) < old_size) head_.first_free = slot.location.row;
    slot = {id.generation(), first};
    ++first.row;
  }
  slots_.Resize(std::max<std::size_t>(old_size, ids.back().slot()));
  head_.alive_count += static_cast<std::uint32_t>(ids.size());
}

void Directory::Place(ArchetypeId archetype, const Table& table, Selection rows) noexcept {
  const auto slots = slots_.mutable_cells<Slot>();
  const auto ids = table.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) {
    slots[IndexOf(ids[rows[i]])].location = {archetype, rows[i]};
  }
}

void Directory::Free(const Table& table, Selection rows) noexcept {
  const auto slots = slots_.mutable_cells<Slot>();
  const auto ids = table.ids().cells<Entity>();
  std::uint32_t first_free = head_.first_free;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const Entity id = ids[rows[i]];
    slots[IndexOf(id)] = {id.generation() + 1, {kNoArchetype, first_free}};
    if (id.generation() < max_generation_) first_free = id.slot();
  }
  head_.first_free = first_free;
  head_.alive_count -= rows.count;
}

}  // namespace entable::internal
