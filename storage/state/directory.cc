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
  for (std::uint32_t slot = first_free_; slot != 0; slot = slots[slot - 1].location.row) {
    if (free-- == 0 || slot > slots_.size() || slots[slot - 1].location.alive()) return false;
  }
  return free == 0 && alive == alive_count_;
}

void Directory::ReserveNew(std::span<Entity> ids) {
  const bool exclusive = slots_.ReserveList();
  std::size_t reused = 0;
  for (std::uint32_t slot = first_free_; slot != 0 && reused < ids.size(); ++reused) {
    if (!exclusive) slots_.UnsharePage((slot - 1) >> slots_.page_shift());
    const Slot& free = slots_.cells<Slot>()[slot - 1];
    ids[reused] = Entity(slot, free.generation);
    slot = free.location.row;
  }
  const std::span<Entity> fresh = ids.subspan(reused);
  if (slots_.size() + fresh.size() > kMaxRows) FailTooManyEntities();
  slots_.Reserve(Selection::Run(slots_.size(), fresh.size()), false);
  auto slot = static_cast<std::uint32_t>(slots_.size());
  for (Entity& id : fresh) id = Entity(++slot, 0);
}

void Directory::MakeRoom(std::size_t count) {
  if (count > kMaxRows - alive_count_) FailTooManyEntities();
  const std::size_t wanted = std::max(alive_count_ + count, slots_.size());
  slots_.Reserve(Selection::Run(slots_.size(), wanted - slots_.size()), false);
}

void Directory::Reserve(const Table& table, Selection rows) {
  if (slots_.ReserveList() || slots_.OwnsAllPages()) return;
  const auto ids = table.ids().cells<Entity>();
  for (std::size_t i = 0; i < rows.count; ++i) {
    slots_.UnsharePage(IndexOf(ids[rows[i]]) >> slots_.page_shift());
  }
}

void Directory::Create(std::span<const Entity> ids, Location first) noexcept {
  if (ids.empty()) return;
  const auto slots = slots_.mutable_cells<Slot>();
  const std::size_t old_size = slots_.size();
  for (const Entity id : ids) {
    Slot& slot = slots[IndexOf(id)];
    if (IndexOf(id) < old_size) first_free_ = slot.location.row;
    slot = {id.generation(), first};
    ++first.row;
  }
  slots_.Resize(std::max<std::size_t>(old_size, ids.back().slot()));
  alive_count_ += static_cast<std::uint32_t>(ids.size());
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
  std::uint32_t first_free = first_free_;
  for (std::size_t i = 0; i < rows.count; ++i) {
    const Entity id = ids[rows[i]];
    slots[IndexOf(id)] = {id.generation() + 1, {kNoArchetype, first_free}};
    if (id.generation() < max_generation_) first_free = id.slot();
  }
  first_free_ = first_free;
  alive_count_ -= rows.count;
}

}  // namespace entable::internal
