#include "engine/exec/operator.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "common/failure.h"
#include "common/interrupt.h"
#include "engine/exec/slices.h"

namespace entable::internal {
namespace {

// Each piece is copied by the thread that is likely to have made it, and so to have it in cache.
// Texts are the exception, since a column has one arena.
void AppendPieces(const std::vector<Rows>& pieces, const Slices& slices, Rows& rows) {
  Rows tally;  // has no columns, but fails as `rows` would past the limit
  tally.size = rows.size;
  Array<std::size_t> starts;
  for (const Rows& piece : pieces) {
    starts.push_back(tally.size);
    tally.Append(piece);
  }
  for (std::size_t i = 0; i < rows.columns.size(); ++i) {
    ColumnBuffer& column = rows.columns[i];
    if (!HasTextCells(column.type())) column.Resize(tally.size);
    for (const Rows& piece : pieces) {
      const Vector cells = piece.columns[i].view();
      if (HasTextCells(column.type())) {
        column.Append(cells, piece.size);
      } else if (cells.nulls != nullptr) {
        column.nulls();
      }
    }
  }
  rows.size = tally.size;
  slices.ForEach([&](const Slice& slice, std::size_t /*worker*/) {
    const Rows& piece = pieces[slice.number];
    const std::size_t start = starts[slice.number];
    for (std::size_t i = 0; i < rows.columns.size() && piece.size > 0; ++i) {
      const Vector from = piece.columns[i].view();
      if (HasTextCells(from.type)) continue;
      const std::size_t bytes = CellBytes(from.type);
      std::memcpy(rows.columns[i].cells<std::byte>() + start * bytes, from.data,
                  piece.size * bytes);
      if (from.nulls != nullptr)
        std::memcpy(rows.columns[i].nulls() + start, from.nulls, piece.size);
    }
  });
}

}  // namespace

bool Drain(Operator& source, Consumer consumer) {
  const Work work = source.Open();
  for (std::size_t morsel = 0; morsel < work.morsels; ++morsel) {
    CheckInterrupt();
    if (!source.Produce(morsel, 0, consumer)) return false;
  }
  return true;
}

bool ThreadsPay(const Execution& execution, const Work& work) {
  constexpr std::size_t kLeastCost = 200'000;
  constexpr std::size_t kLeastCostOfMorsel = 1'000;
  if (execution.threads == nullptr || !work.independent || work.morsels < 2) return false;
  return execution.eager ||
         (work.cost >= kLeastCost && work.cost >= kLeastCostOfMorsel * work.morsels);
}

void ForEachMorsel(const Execution& execution, const Work& work, ThreadPool::Task produce,
                   ThreadPool::Task merge) {
  const auto check_and_produce = [&](std::size_t morsel, std::size_t worker) {
    CheckInterrupt();
    produce(morsel, worker);
  };
  if (ThreadsPay(execution, work)) {
    execution.threads->ForEachInOrder(work.morsels, check_and_produce, merge);
    return;
  }
  for (std::size_t morsel = 0; morsel < work.morsels; ++morsel) {
    check_and_produce(morsel, 0);
    merge(morsel, 0);
  }
}

void Collect(Execution& execution, Operator& source, Rows& rows) {
  const auto produce_into = [&](Rows& out, const Slice& morsels, std::size_t worker) {
    for (std::size_t morsel = morsels.begin; morsel < morsels.end; ++morsel) {
      CheckInterrupt();
      source.Produce(morsel, worker, [&](const Batch& batch) { return out.Append(batch), true; });
    }
  };
  const Work work = source.Open();
  const Slices slices(execution, work);
  if (slices.count() == 1) return produce_into(rows, {0, 0, work.morsels}, 0);
  std::vector<Rows> pieces(slices.count());
  slices.ForEach([&](const Slice& morsels, std::size_t worker) {
    Rows piece;
    for (const ColumnBuffer& column : rows.columns) piece.columns.emplace_back(column.type());
    produce_into(piece, morsels, worker);
    pieces[morsels.number] = std::move(piece);
  });
  AppendPieces(pieces, slices, rows);
}

std::span<PartialSlot> PartialsOf(const Plan& plan, const Operator& source, const Work& work,
                                  const Execution& execution) {
  constexpr std::size_t kLeastMorsels = 4;
  constexpr std::size_t kLeastCostOfMorsel = 256;
  if (execution.partials == nullptr) return {};
  if (!execution.eager &&
      (work.morsels < kLeastMorsels || work.cost < kLeastCostOfMorsel * work.morsels)) {
    return {};
  }
  return execution.partials->Refresh(
      plan, work.morsels,
      [&](std::size_t morsel, PageIdentity& page) { return source.Identify(morsel, page); });
}

std::vector<std::size_t> PositionsIn(std::span<const ColumnId> layout,
                                     std::span<const ColumnId> columns) {
  std::vector<std::size_t> positions;
  positions.reserve(columns.size());
  for (const ColumnId column : columns) {
    const auto found = std::ranges::find(layout, column);
    if (found == layout.end())
      Fail(ErrorCode::internal, "a plan node lacks a column it is to give");
    positions.push_back(found - layout.begin());
  }
  return positions;
}

}  // namespace entable::internal
