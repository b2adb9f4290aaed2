#include "planner/optimize/access_paths.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "absl/container/inlined_vector.h"
#include "planner/optimize/key_bounds.h"

namespace entable::internal {
namespace {

struct KeyConstraint {
  bool is_points() const {
    return std::ranges::all_of(bounds.intervals,
                               [](const KeyInterval& each) { return each.equal != nullptr; });
  }
  bool is_point() const { return bounds.intervals.size() == 1 && is_points(); }
  bool is_correlated() const {
    return is_point() && !ColumnsRead(*bounds.intervals[0].equal).empty();
  }
  // The higher, the fewer rows it is likely to leave.
  auto rank() const { return std::tuple(is_correlated(), is_point(), is_points()); }

  KeyBounds bounds;
  std::size_t predicate = 0;
};

using KeyConstraints = absl::InlinedVector<KeyConstraint, 2>;

bool ConstrainsField(const KeyConstraint& constraint, FieldId field) {
  const ScanColumn& column = *constraint.bounds.column;
  return column.kind == ScanColumn::Kind::kField && column.field == field;
}

template <typename Wanted>
const KeyConstraint* BestConstraint(const KeyConstraints& constraints, Wanted wanted) {
  const KeyConstraint* best = nullptr;
  for (const KeyConstraint& each : constraints) {
    if (wanted(each) && (best == nullptr || each.rank() > best->rank())) best = &each;
  }
  return best;
}

void UseConstraint(const KeyConstraint& constraint, AccessPath& path) {
  if (constraint.bounds.exact) path.answered.push_back(constraint.predicate);
  path.correlated = path.correlated || constraint.is_correlated();
}

std::optional<AccessPath> PathByEntity(const KeyConstraints& constraints) {
  const KeyConstraint* best = BestConstraint(constraints, [](const KeyConstraint& each) {
    const ScanColumn::Kind kind = each.bounds.column->kind;
    return (kind == ScanColumn::Kind::kId || kind == ScanColumn::Kind::kPastId) && each.is_points();
  });
  if (best == nullptr) return std::nullopt;
  AccessPath path;
  path.unique = true;
  for (const KeyInterval& interval : best->bounds.intervals)
    path.entities.push_back(interval.equal);
  UseConstraint(*best, path);
  return path;
}

// The intervals of `constraint`, with an open end closed by another constraint on `field`.
std::vector<KeyInterval> ClosedIntervals(const KeyConstraints& constraints, FieldId field,
                                         const KeyConstraint& constraint, AccessPath& path) {
  std::vector<KeyInterval> intervals = constraint.bounds.intervals;
  UseConstraint(constraint, path);
  for (const KeyConstraint& other : constraints) {
    if (intervals.size() == 1 && other.bounds.intervals.size() == 1 &&
        ConstrainsField(other, field) && CloseInterval(intervals[0], other.bounds.intervals[0])) {
      UseConstraint(other, path);
    }
  }
  return intervals;
}

void AddIndexRange(std::vector<ExprPtr> prefix, const KeyInterval& interval, AccessPath& path) {
  if (interval.equal != nullptr) prefix.push_back(interval.equal);
  path.ranges.push_back({std::move(prefix), interval.lower, interval.upper,
                         interval.lower_inclusive, interval.upper_inclusive});
}

std::optional<AccessPath> PathByIndex(const IndexSchema& index, const KeyConstraints& constraints) {
  AccessPath path;
  path.index = index.id;
  std::vector<ExprPtr> prefix;
  for (const IndexKey& key : index.keys) {
    const FieldId field{index.component, key.field};
    const KeyConstraint* best = BestConstraint(
        constraints, [&](const KeyConstraint& each) { return ConstrainsField(each, field); });
    if (best == nullptr) break;
    if (best->is_point()) {
      prefix.push_back(best->bounds.intervals[0].equal);
      UseConstraint(*best, path);
      continue;
    }
    for (const KeyInterval& interval : ClosedIntervals(constraints, field, *best, path)) {
      // A row costs about a hundred times more through an index, so half a table is too much.
      if (prefix.empty() && !interval.equal && !(interval.lower && interval.upper)) {
        return std::nullopt;
      }
      AddIndexRange(prefix, interval, path);
    }
    break;
  }
  if (path.ranges.empty()) {
    if (prefix.empty()) return std::nullopt;
    AddIndexRange(std::move(prefix), {}, path);
  }
  path.unique = index.unique && std::ranges::all_of(path.ranges, [&](const IndexRange& range) {
                  return range.equal.size() == index.keys.size();
                });
  return path;
}

auto RankOfPath(const AccessPath& path) {
  const std::size_t equal_keys = path.ranges.empty() ? 1 : path.ranges[0].equal.size();
  return std::tuple(path.correlated, path.unique, !path.index, equal_keys, path.answered.size());
}

}  // namespace

void AccessPath::Apply(Scan& scan, Predicates& predicates) && {
  scan.entities = std::move(entities);
  scan.index = index;
  scan.ranges = std::move(ranges);
  for (const std::size_t position : answered) predicates[position] = nullptr;
  std::erase(predicates, nullptr);
}

std::optional<AccessPath> FindAccessPath(const OptimizerContext& context,
                                         const FilteredScan& target, const Predicates& predicates) {
  const Scan& scan = *target.scan;
  if (scan.index || !scan.entities.empty()) return std::nullopt;
  KeyConstraints constraints;
  absl::InlinedVector<ComponentId, 2> components;
  for (std::size_t i = 0; i < predicates.size(); ++i) {
    std::optional<KeyBounds> bounds = FindKeyBounds(context.functions, target, *predicates[i]);
    if (!bounds) continue;
    const ScanColumn& column = *bounds->column;
    if (column.kind == ScanColumn::Kind::kField &&
        std::ranges::count(components, column.field.component) == 0) {
      components.push_back(column.field.component);
    }
    constraints.push_back({std::move(*bounds), i});
  }

  std::optional<AccessPath> best = scan.table ? std::nullopt : PathByEntity(constraints);
  if (!context.options.use_indexes) return best;
  for (const ComponentId component : components) {
    for (const IndexId index : context.catalog.IndexesOf(component)) {
      std::optional<AccessPath> path = PathByIndex(context.catalog.index(index), constraints);
      if (path && (!best || RankOfPath(*path) > RankOfPath(*best))) best = std::move(path);
    }
  }
  return best;
}

}  // namespace entable::internal
