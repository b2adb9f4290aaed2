#include "planner/optimize/access_paths.h"

#include <algorithm>
#include <iterator>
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
  path.used.push_back(constraint.predicate);
  if (constraint.bounds.exact) path.answered.push_back(constraint.predicate);
  path.correlated = path.correlated || constraint.is_correlated();
}

std::optional<AccessPath> PathByEntity(const KeyConstraints& constraints) {
  const KeyConstraint* best = BestConstraint(constraints, [](const KeyConstraint& each) {
    const ScanColumn::Kind kind = each.bounds.column->kind;
    return (kind == ScanColumn::Kind::kId || kind == ScanColumn::Kind::kPastId) && each.is_points();
  });
  if (best == nullptr) return std::nullopt;
  AccessPath path{{RowLookup()}};
  path.unique = true;
  for (const KeyInterval& interval : best->bounds.intervals)
    path.lookups[0].entities.push_back(interval.equal);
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

IndexRange RangeOfKeys(IndexId index, std::vector<ExprPtr> prefix, const KeyInterval& interval) {
  if (interval.equal != nullptr) prefix.push_back(interval.equal);
  return {index,          std::move(prefix),        interval.lower,
          interval.upper, interval.lower_inclusive, interval.upper_inclusive};
}

std::optional<AccessPath> PathByIndex(const IndexSchema& index, const KeyConstraints& constraints) {
  AccessPath path{{RowLookup()}};
  std::vector<IndexRange>& ranges = path.lookups[0].ranges;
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
      ranges.push_back(RangeOfKeys(index.id, prefix, interval));
    }
    break;
  }
  if (ranges.empty()) {
    if (prefix.empty()) return std::nullopt;
    ranges.push_back(RangeOfKeys(index.id, std::move(prefix), {}));
  }
  path.unique = index.unique && std::ranges::all_of(ranges, [&](const IndexRange& range) {
                  return range.equal.size() == index.keys.size();
                });
  return path;
}

// The union of a path for each arm.
std::optional<AccessPath> PathByArms(const OptimizerContext& context, const FilteredScan& target,
                                     const Expr& either, std::size_t position) {
  constexpr std::size_t kMostArms = 256;
  if (either.kind != ExprKind::kOr || either.args.size() > kMostArms) return std::nullopt;
  AccessPath path{{RowLookup()}, {position}};
  for (const ExprPtr& arg : either.args) {
    std::optional<AccessPath> arm = FindAccessPath(context, target, SplitPredicate(arg));
    if (!arm) return std::nullopt;
    RowLookup& all = path.lookups[0];
    std::ranges::move(arm->lookups[0].entities, std::back_inserter(all.entities));
    std::ranges::move(arm->lookups[0].ranges, std::back_inserter(all.ranges));
    path.correlated = path.correlated || arm->correlated;
  }
  return path;
}

auto RankOfPath(const AccessPath& path) {
  const std::vector<IndexRange>& ranges = path.lookups[0].ranges;
  const std::size_t equal_keys = ranges.empty() ? 1 : ranges[0].equal.size();
  return std::tuple(path.correlated, path.unique, ranges.empty(), equal_keys, path.answered.size());
}

// The best of them, with the lookups of others that know something that it does not.
std::optional<AccessPath> MergePaths(std::vector<AccessPath>& paths) {
  constexpr std::size_t kMostLookups = 4;
  if (paths.empty()) return std::nullopt;
  AccessPath& best = *std::ranges::max_element(paths, {}, RankOfPath);
  const auto is_known = [&](std::size_t used) { return std::ranges::count(best.used, used) != 0; };
  for (AccessPath& other : paths) {
    if (!best.unique && best.lookups.size() < kMostLookups &&
        !std::ranges::all_of(other.used, is_known)) {
      best.lookups.push_back(std::move(other.lookups[0]));
    }
  }
  return std::move(best);
}

}  // namespace

void AccessPath::Apply(Scan& scan, Predicates& predicates) && {
  scan.lookups = std::move(lookups);
  scan.must_look_up = unique;
  if (!unique) return;
  for (const std::size_t position : answered) predicates[position] = nullptr;
  std::erase(predicates, nullptr);
}

std::optional<AccessPath> FindAccessPath(const OptimizerContext& context,
                                         const FilteredScan& target, const Predicates& predicates) {
  const Scan& scan = *target.scan;
  if (!scan.lookups.empty()) return std::nullopt;
  std::vector<AccessPath> paths;
  const auto consider = [&](std::optional<AccessPath> path) {
    if (path) paths.push_back(std::move(*path));
  };
  KeyConstraints constraints;
  absl::InlinedVector<ComponentId, 2> components;
  for (std::size_t i = 0; i < predicates.size(); ++i) {
    std::optional<KeyBounds> bounds = FindKeyBounds(context.functions, target, *predicates[i]);
    if (!bounds) {
      consider(PathByArms(context, target, *predicates[i], i));
      continue;
    }
    const ScanColumn& column = *bounds->column;
    if (column.kind == ScanColumn::Kind::kField &&
        std::ranges::count(components, column.field.component) == 0) {
      components.push_back(column.field.component);
    }
    constraints.push_back({std::move(*bounds), i});
  }

  if (!scan.table) consider(PathByEntity(constraints));
  if (!context.options.use_indexes) components.clear();
  for (const ComponentId component : components) {
    for (const IndexId index : context.catalog.IndexesOf(component))
      consider(PathByIndex(context.catalog.index(index), constraints));
  }
  return MergePaths(paths);
}

}  // namespace entable::internal
