#include "engine/exec/operator.h"

#include <algorithm>

#include "common/failure.h"
#include "common/interrupt.h"

namespace entable::internal {

bool Drain(Operator& source, Consumer consumer) {
  const Work work = source.Open();
  for (std::size_t part = 0; part < work.parts; ++part) {
    CheckInterrupt();
    if (!source.Produce(part, 0, consumer)) return false;
  }
  return true;
}

bool ThreadsPay(const Execution& execution, const Work& work) {
  constexpr std::size_t kLeastCost = 200'000;
  constexpr std::size_t kLeastCostOfPart = 1'000;
  if (execution.threads == nullptr || !work.independent || work.parts < 2) return false;
  return execution.eager || (work.cost >= kLeastCost && work.cost >= kLeastCostOfPart * work.parts);
}

void ForEachPart(const Execution& execution, const Work& work, ThreadPool::Task produce,
                 ThreadPool::Task merge) {
  const auto check_and_produce = [&](std::size_t part, std::size_t worker) {
    CheckInterrupt();
    produce(part, worker);
  };
  if (ThreadsPay(execution, work)) {
    execution.threads->ForEachInOrder(work.parts, check_and_produce, merge);
    return;
  }
  for (std::size_t part = 0; part < work.parts; ++part) {
    check_and_produce(part, 0);
    merge(part, 0);
  }
}

void Collect(Execution& execution, Operator& source, Rows& rows) {
  const auto produce_into = [&](Rows& out, std::size_t part, std::size_t worker) {
    source.Produce(part, worker, [&](const Batch& batch) {
      out.Append(batch);
      return true;
    });
  };
  const Work work = source.Open();
  if (ThreadsPay(execution, work)) {
    std::vector<Rows> pieces(execution.workers);
    for (Rows& piece : pieces) {
      for (const ColumnBuffer& column : rows.columns) piece.columns.emplace_back(column.type());
    }
    ForEachPart(
        execution, work,
        [&](std::size_t part, std::size_t worker) {
          pieces[worker].Clear();
          produce_into(pieces[worker], part, worker);
        },
        [&](std::size_t /*part*/, std::size_t worker) { rows.Append(pieces[worker]); });
    return;
  }
  for (std::size_t part = 0; part < work.parts; ++part) {
    CheckInterrupt();
    produce_into(rows, part, 0);
  }
}

std::span<PartialSlot> PartialsOf(const Plan& plan, const Operator& source, const Work& work,
                                  const Execution& execution) {
  constexpr std::size_t kLeastParts = 4;
  constexpr std::size_t kLeastCostOfPart = 256;
  if (execution.partials == nullptr) return {};
  if (!execution.eager && (work.parts < kLeastParts || work.cost < kLeastCostOfPart * work.parts)) {
    return {};
  }
  return execution.partials->Refresh(plan, work.parts, [&](std::size_t part, PageIdentity& page) {
    return source.Identify(part, page);
  });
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
