#include "engine/exec/operators/partitions.h"

#include <algorithm>
#include <cmath>
#include <concepts>
#include <type_traits>

#include "absl/numeric/int128.h"
#include "common/cell.h"
#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/functions/function.h"

namespace entable::internal {
namespace {

// No partition is longer, so sums with it cannot overflow.
std::int64_t ClampToRows(std::int64_t count) {
  constexpr auto kMost = static_cast<std::int64_t>(kMaxRows);
  return std::clamp(count, -kMost, kMost);
}

template <typename T>
T FrameOffsetIn(const Vector& column) {
  const T offset = column.cells<T>()[0];
  if (!column.is_null(0) && offset >= 0 && std::isfinite(static_cast<double>(offset)))
    return offset;
  Fail(ErrorCode::invalid_argument,
       Concat("a frame's offset is a number from 0 up, not ", DescribeValue(column.ValueAt(0))));
}

std::int64_t PositiveCountAt(const Vector& column, std::size_t row, const WindowCall& call) {
  const std::int64_t count = column.cells<std::int64_t>()[row];
  if (count > 0) return ClampToRows(count);
  Fail(ErrorCode::invalid_argument, Concat(call.name(), " takes a number from 1 up, not ", count));
}

}  // namespace

bool NeedsPeers(const WindowCall& call) {
  using enum WindowFunction;
  if (call.function >= kFirstValue) return call.frame.unit != FrameUnit::kRows;
  return call.function >= kRank && call.function <= kCumeDist;
}

void Partitions::Show(std::span<const std::uint32_t> rows, std::span<const Boundary> boundaries) {
  rows_ = rows;
  groups_.resize(rows.size() + 1);
  partitions_.resize(rows.size() + 1);
  std::uint32_t groups = 0;
  std::size_t partitions = 0;
  for (std::uint32_t row = 0; row <= rows.size(); ++row) {
    const Boundary boundary = row < rows.size() ? boundaries[row] : Boundary::kPartition;
    partitions_[partitions] = groups;
    groups_[groups] = row;
    partitions += boundary == Boundary::kPartition ? 1 : 0;
    groups += boundary != Boundary::kNone ? 1 : 0;
  }
  groups_.resize(groups);
  partitions_.resize(partitions);
}

template <typename Visit>
void Partitions::ForEachPlace(Visit visit) const {
  for (std::size_t i = 0; i + 1 < partitions_.size(); ++i) {
    Place at = {.first_group = partitions_[i], .end_group = partitions_[i + 1]};
    at.row = at.begin = groups_[at.first_group];
    at.end = groups_[at.end_group];
    for (at.group = at.first_group; at.row < at.end; ++at.row) {
      visit(at);
      at.group += groups_[at.group + 1] == at.row + 1 ? 1 : 0;
    }
  }
}

template <typename Cell, typename ValueAt>
void Partitions::AppendEach(ColumnBuffer& out, ValueAt value_at) const {
  const std::size_t first = out.size();
  out.Resize(first + rows_.size());
  Cell* cells = out.cells<Cell>() + first;
  ForEachPlace([&](const Place& at) { cells[at.row] = value_at(at); });
}

const Vector& Partitions::Unsorted(ColumnId column) const {
  return columns_[std::ranges::find(layout_, column) - layout_.begin()];
}

Vector Partitions::Sorted(ColumnId column) {
  const Vector& source = Unsorted(column);
  return sorted_.emplace_back(source.type).Gather(source, rows_);
}

void Partitions::FindFrames(const WindowFrame& frame) {
  frames_.resize(rows_.size());
  FindBounds(frame, false);
  FindBounds(frame, true);
  for (RowFrame& rows : frames_) rows.end = std::max(rows.begin, rows.end);
}

void Partitions::FindBounds(const WindowFrame& frame, bool is_end) {
  const WindowBound& bound = is_end ? frame.end : frame.start;
  const auto fill = [&](auto row_at) {
    const auto member = is_end ? &RowFrame::end : &RowFrame::begin;
    ForEachPlace([&](const Place& at) { frames_[at.row].*member = row_at(at); });
  };
  if (!bound.offset && bound.side != FrameSide::kCurrentRow)
    return fill([&](const Place& at) { return is_end ? at.end : at.begin; });
  std::int64_t step = is_end ? 1 : 0;
  if (bound.offset) {
    const Vector& offset = Unsorted(*bound.offset);
    if (offset.type == Type::float64)
      return FindRangeBounds(Sorted(frame.key), FrameOffsetIn<double>(offset), bound.side, is_end);
    const auto count = FrameOffsetIn<std::int64_t>(offset);
    if (frame.unit == FrameUnit::kRange)
      return FindRangeBounds(Sorted(frame.key), count, bound.side, is_end);
    step += static_cast<int>(bound.side) * ClampToRows(count);
  }
  if (frame.unit == FrameUnit::kRows)
    return fill([&](const Place& at) { return std::clamp(at.row + step, at.begin, at.end); });
  fill([&](const Place& at) {
    return groups_[std::clamp(at.group + step, at.first_group, at.end_group)];
  });
}

// The frame of a NULL is its peers, and that of a number holds no NULL.
template <typename Key>
void Partitions::FindRangeBounds(const Vector& keys, Key offset, FrameSide side, bool is_end) {
  using Wide = std::conditional_t<std::integral<Key>, absl::int128, double>;
  const SortKey& order = window_.order[0];
  const Wide step = (side == FrameSide::kFollowing) == order.descending ? -offset : offset;
  const auto precedes = [&](Wide a, Wide b) {
    return order.descending ? CellLess(b, a) : CellLess(a, b);
  };
  const auto is_passed = [&](std::int64_t row, Wide limit) {
    if (keys.is_null(row)) return order.nulls_first;
    const Wide key = keys.cells<Key>()[row];
    return is_end ? !precedes(limit, key) : precedes(key, limit);
  };
  std::int64_t next = 0;
  ForEachPlace([&](const Place& at) {
    next = std::max(next, at.begin);
    if (keys.is_null(at.row)) {
      next = groups_[at.group + (is_end ? 1 : 0)];
    } else {
      const Wide limit = step + keys.cells<Key>()[at.row];
      while (next < at.end && is_passed(next, limit)) ++next;
    }
    (is_end ? frames_[at.row].end : frames_[at.row].begin) = static_cast<std::uint32_t>(next);
  });
}

// The larger buckets come first. Their number is that which the partition's first row gives.
void Partitions::ComputeBuckets(const WindowCall& call, ColumnBuffer& out) {
  const Vector counts = Sorted(call.args[0]);
  const std::size_t first = out.size();
  AppendEach<std::int64_t>(out, [&](const Place& at) -> std::int64_t {
    if (counts.is_null(at.begin)) {
      out.nulls()[first + at.row] = 1;
      return 0;
    }
    const std::int64_t count = PositiveCountAt(counts, at.begin, call);
    const std::int64_t size = (at.end - at.begin) / count;
    const std::int64_t larger = (at.end - at.begin) % count;
    const std::int64_t index = at.row - at.begin;
    return 1 + (index < larger * (size + 1) ? index / (size + 1) : (index - larger) / size);
  });
}

void Partitions::ComputeNeighbours(const WindowCall& call, ColumnBuffer& out) {
  const Vector values = Sorted(call.args[0]);
  const Vector distances = call.args.size() > 1 ? Sorted(call.args[1]) : Vector();
  const std::int64_t direction = call.function == WindowFunction::kLag ? -1 : 1;
  picks_.resize(rows_.size());
  ForEachPlace([&](const Place& at) {
    const std::int64_t distance =
        distances.data == nullptr ? 1 : ClampToRows(distances.cells<std::int64_t>()[at.row]);
    const std::int64_t other = at.row + direction * distance;
    const bool is_there = other >= at.begin && other < at.end && !distances.is_null(at.row);
    picks_[at.row] = is_there ? static_cast<std::uint32_t>(other) : kNoRow;
  });
  if (call.args.size() < 3)
    return out.Append(ColumnBuffer(values.type).GatherOrNull(values, picks_), rows_.size());
  const Vector otherwise = Sorted(call.args[2]);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (distances.is_null(row)) {
      out.AppendNulls(1);
    } else {
      out.AppendOne(picks_[row] == kNoRow ? otherwise.From(row) : values.From(picks_[row]));
    }
  }
}

void Partitions::ComputeFromFrame(const WindowCall& call, ColumnBuffer& out) {
  FindFrames(call.frame);
  const Vector numbers = call.args.size() > 1 ? Sorted(call.args[1]) : Vector();
  picks_.assign(rows_.size(), kNoRow);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    if (numbers.is_null(row)) continue;
    const auto [begin, end] = frames_[row];
    const std::int64_t nth = numbers.data == nullptr ? 1 : PositiveCountAt(numbers, row, call);
    if (nth > end - begin) continue;
    picks_[row] = rows_[call.function == WindowFunction::kLastValue ? end - 1 : begin + nth - 1];
  }
  const Vector& values = Unsorted(call.args[0]);
  out.Append(ColumnBuffer(values.type).GatherOrNull(values, picks_), rows_.size());
}

void Partitions::ComputeAggregate(const WindowCall& call, ColumnBuffer& out) {
  FindFrames(call.frame);
  std::span<const std::uint32_t> counted = rows_;
  if (call.filter) {
    const Vector filter = Sorted(*call.filter);
    Array<std::uint32_t> kept_before(rows_.size() + 1);
    picks_.clear();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      kept_before[row] = static_cast<std::uint32_t>(picks_.size());
      if (!filter.is_null(row) && filter.cells<Bool>()[row] != 0) picks_.push_back(rows_[row]);
    }
    kept_before.back() = static_cast<std::uint32_t>(picks_.size());
    for (RowFrame& frame : frames_) frame = {kept_before[frame.begin], kept_before[frame.end]};
    counted = picks_;
  }
  std::vector<Vector> args;
  std::vector<Type> types;
  for (const ColumnId column : call.args) {
    const Vector& source = Unsorted(column);
    args.push_back(sorted_.emplace_back(source.type).Gather(source, counted));
    types.push_back(source.type);
  }
  const auto& function = static_cast<const AggregateFunction&>(*call.aggregate);
  function.create(types)->Slide({counted.size(), args}, frames_, out);
}

void Partitions::Compute(const WindowCall& call, ColumnBuffer& out) try {
  CheckInterrupt();
  sorted_.clear();
  const auto share = [](std::int64_t part, std::int64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<std::int64_t>(whole, 1));
  };
  switch (call.function) {
    using enum WindowFunction;
    case kRowNumber:
      return AppendEach<std::int64_t>(out, [](const Place& at) { return at.row - at.begin + 1; });
    case kRank:
      return AppendEach<std::int64_t>(
          out, [&](const Place& at) { return groups_[at.group] - at.begin + 1; });
    case kDenseRank:
      return AppendEach<std::int64_t>(
          out, [](const Place& at) { return at.group - at.first_group + 1; });
    case kPercentRank:
      return AppendEach<double>(out, [&](const Place& at) {
        return share(groups_[at.group] - at.begin, at.end - at.begin - 1);
      });
    case kCumeDist:
      return AppendEach<double>(out, [&](const Place& at) {
        return share(groups_[at.group + 1] - at.begin, at.end - at.begin);
      });
    case kNtile:
      return ComputeBuckets(call, out);
    case kLag:
    case kLead:
      return ComputeNeighbours(call, out);
    case kFirstValue:
    case kLastValue:
    case kNthValue:
      return ComputeFromFrame(call, out);
    case kAggregate:
      return ComputeAggregate(call, out);
  }
} catch (Failure& failure) {
  if (failure.span.empty()) failure.span = call.span;
  throw;
}

}  // namespace entable::internal
