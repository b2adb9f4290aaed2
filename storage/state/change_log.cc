#include "storage/state/change_log.h"

#include <algorithm>
#include <utility>

namespace entable::internal {
namespace {

std::uint64_t TimeOf(const ChangeLog::Mark& mark, ChangeKind kind) {
  return kind == ChangeKind::kAdded ? mark.added : mark.changed;
}

// Makes the cell at `slot / slots_a_cell` writable for each id.
void ReserveCellsOf(PagedArray& cells, std::span<const Entity> ids, std::size_t slots_a_cell) {
  cells.GrowWithZeros(std::ranges::max(ids).slot() / slots_a_cell + 1);
  if (cells.ReserveList()) return;
  for (const Entity id : ids) cells.UnsharePage(id.slot() / slots_a_cell >> cells.page_shift());
}

}  // namespace

void ChangeLog::Test(std::span<const Entity> ids, ChangeKind kind, std::uint64_t since,
                     Bool* out) const {
  const auto marks = marks_.cells<Mark>();
  for (const Entity id : ids) {
    *out++ = static_cast<Bool>(id.slot() < marks_.size() && marks[id.slot()].id == id &&
                               TimeOf(marks[id.slot()], kind) > since);
  }
}

void ChangeLog::Find(ChangeKind kind, std::uint64_t since, Array<Entity>& ids) const {
  const auto marks = marks_.cells<Mark>();
  for (std::size_t run = 0; run < latest_.size(); ++run) {
    if (latest_.cells<std::uint64_t>()[run] <= since) continue;
    const std::size_t end = std::min((run + 1) * kRunSlots, marks_.size());
    for (std::size_t slot = run * kRunSlots; slot < end; ++slot) {
      if (TimeOf(marks[slot], kind) > since) ids.push_back(marks[slot].id);
    }
  }
}

std::size_t ChangeLog::SlotsToSearch(std::uint64_t since) const {
  std::size_t slots = 0;
  for (std::size_t run = 0; run < latest_.size(); ++run) {
    if (latest_.cells<std::uint64_t>()[run] > since) slots += kRunSlots;
  }
  return slots;
}

Array<Entity> ChangeLog::Removed(std::uint64_t since) const {
  Array<Entity> ids;
  for (std::size_t i = FirstLossAfter(since); i < losses_.size(); ++i) {
    ids.push_back(losses_.cells<Loss>()[i].id);
  }
  std::ranges::sort(ids);
  ids.resize(std::unique(ids.begin(), ids.end()) - ids.begin());
  return ids;
}

void ChangeLog::ReserveMarks(std::span<const Entity> ids) {
  if (ids.empty()) return;
  ReserveCellsOf(marks_, ids, 1);
  ReserveCellsOf(latest_, ids, kRunSlots);
}

void ChangeLog::ReserveLosses(std::size_t count) {
  if (count != 0) losses_.Reserve(Selection::Run(losses_.size(), count), false);
}

void ChangeLog::SetMarks(std::span<const Entity> ids, ChangeKind kind,
                         std::uint64_t time) noexcept {
  const auto marks = marks_.mutable_cells<Mark>();
  const auto latest = latest_.mutable_cells<std::uint64_t>();
  for (const Entity id : ids) {
    Mark& mark = marks[id.slot()];
    const std::uint64_t added_before = mark.id == id ? mark.added : 0;
    mark = {id, kind == ChangeKind::kAdded ? time : added_before, time};
    latest[id.slot() / kRunSlots] = std::max(latest[id.slot() / kRunSlots], time);
  }
}

void ChangeLog::AddLosses(std::span<const Entity> ids, std::uint64_t time) noexcept {
  std::size_t size = losses_.size();
  for (const Entity id : ids) losses_.mutable_cells<Loss>()[size++] = {id, time};
  losses_.Resize(size);
}

bool ChangeLog::IsWorthTrimming(std::uint64_t time) const {
  return losses_.size() != 0 && losses_.cells<Loss>()[losses_.size() / 2].time <= time;
}

void ChangeLog::TrimLosses(std::uint64_t time) {
  const std::size_t first = FirstLossAfter(time);
  const std::size_t count = losses_.size() - first;
  PagedArray kept(sizeof(Loss), losses_.page_shift());
  kept.Reserve(Selection::Run(0, count), false);
  for (std::size_t i = 0; i < count; ++i) {
    kept.mutable_cells<Loss>()[i] = losses_.cells<Loss>()[first + i];
  }
  kept.Resize(count);
  losses_ = std::move(kept);
}

std::size_t ChangeLog::FirstLossAfter(std::uint64_t time) const {
  std::size_t low = 0;
  for (std::size_t high = losses_.size(); low < high;) {
    const std::size_t middle = (low + high) / 2;
    if (losses_.cells<Loss>()[middle].time <= time) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace entable::internal
