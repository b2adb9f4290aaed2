#include "planner/optimize/statistics.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <tuple>

#include "common/cell.h"
#include "planner/matching.h"
#include "storage/state/state.h"

namespace entable::internal {
namespace {

constexpr std::size_t kSampledRows = 64;

std::size_t PowerOfFourBelow(std::size_t count) {
  return std::size_t{1} << (std::bit_width(count | 1) - 1) / 2 * 2;
}

std::size_t CountScanRows(const State& state, const AssumedSize& scan) {
  if (scan.table) return state.RowCount(*scan.table);
  std::size_t rows = 0;
  ForEachMatchingArchetype(state, scan.pattern, 0,
                           [&](ArchetypeId id) { rows += state.archetype(id).table().size(); });
  for (const ComponentId component : scan.pattern.all) {
    if (state.HasSideTable(component)) rows = std::min(rows, state.RowCount(component));
  }
  return rows;
}

template <typename Visit>
void ForEachColumnOfField(const State& state, const AssumedSize& scan, const Visit& visit) {
  const FieldId field = *scan.distinct_in;
  if (state.HasSideTable(field.component))
    return visit(state.table(field.component).column(kFirstFieldColumn + field.position));
  ForEachMatchingArchetype(state, scan.pattern, 0, [&](ArchetypeId id) {
    const Archetype& archetype = state.archetype(id);
    if (archetype.Has(field.component)) visit(archetype.table().column(archetype.ColumnOf(field)));
  });
}

// The inverse of the chance that two rows agree, or 0 if that is too small to see.
std::size_t EstimateDistinct(const State& state, const AssumedSize& scan) {
  std::size_t rows = 0;
  ForEachColumnOfField(state, scan, [&](const PagedArray& column) { rows += column.size(); });
  if (rows < kSampledRows) return 0;
  // One row of each stretch, at a place that no period in the data follows.
  const std::size_t stretch = rows / kSampledRows;
  const auto row_of = [&](std::size_t i) { return i * stretch + MixBits(i + 1) % stretch; };
  std::array<std::uint64_t, kSampledRows> hashes{};
  std::size_t taken = 0;
  std::size_t first = 0;
  ForEachColumnOfField(state, scan, [&](const PagedArray& column) {
    for (; taken < kSampledRows && row_of(taken) < first + column.size(); ++taken) {
      const Vector cell = column.RowVector(static_cast<std::uint32_t>(row_of(taken) - first));
      hashes[taken] = cell.is_null(0) ? taken : VisitCell(cell.type, [&]<typename T>(T) {
        return ~HashCell(cell.cells<T>()[0]);
      });
    }
    first += column.size();
  });
  std::ranges::sort(hashes);
  std::size_t agreeing = 0;
  for (std::size_t i = 1, run = 0; i < kSampledRows; ++i) {
    run = hashes[i] == hashes[i - 1] ? run + 1 : 0;
    agreeing += run;
  }
  constexpr std::size_t kPairs = kSampledRows * (kSampledRows - 1) / 2;
  return agreeing < 4 ? 0 : 2 * PowerOfFourBelow(kPairs / agreeing);
}

std::size_t RoughCount(const State& state, const AssumedSize& scan) {
  return scan.distinct_in ? EstimateDistinct(state, scan)
                          : PowerOfFourBelow(CountScanRows(state, scan));
}

std::size_t AssumeCount(const OptimizerContext& context, const Scan& scan,
                        std::optional<FieldId> distinct_in) {
  std::vector<AssumedSize>& assumed = context.statement.assumed_sizes;
  const auto is_this_scan = [&](const AssumedSize& other) {
    return other.distinct_in == distinct_in &&
           std::tie(other.table, other.pattern.all, other.pattern.none, other.pattern.any,
                    other.pattern.only) == std::tie(scan.table, scan.pattern.all, scan.pattern.none,
                                                    scan.pattern.any, scan.pattern.only);
  };
  auto found = std::ranges::find_if(assumed, is_this_scan);
  if (found == assumed.end()) {
    found = assumed.insert(found, {scan.table, scan.pattern, distinct_in});
    found->rows = RoughCount(context.state, *found);
  }
  return found->rows;
}

}  // namespace

std::size_t AssumeRows(const OptimizerContext& context, const Scan& scan) {
  return AssumeCount(context, scan, std::nullopt);
}

std::optional<std::size_t> AssumeDistinct(const OptimizerContext& context, const Scan& scan,
                                          FieldId field) {
  if (AssumeRows(context, scan) < kSampledRows) return std::nullopt;
  const std::size_t values = AssumeCount(context, scan, field);
  return values == 0 ? kMostSeenValues : values;
}

bool AssumedSizesHold(const StatementPlan& statement, const State& state) {
  return std::ranges::all_of(statement.assumed_sizes, [&](const AssumedSize& assumed) {
    return RoughCount(state, assumed) == assumed.rows;
  });
}

}  // namespace entable::internal
