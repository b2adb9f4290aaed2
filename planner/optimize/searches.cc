#include "planner/optimize/searches.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "common/cell.h"
#include "planner/make.h"
#include "planner/optimize/proximity.h"
#include "planner/walk.h"
#include "storage/schema/catalog.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostAxes = 3;
constexpr std::size_t kMostKeys = 8;

bool ReadsOnlyItsRow(const Expr& expr) {
  using enum ExprKind;
  if (expr.is_variable || expr.subquery != nullptr || expr.kind == kFollow || expr.kind == kHas ||
      expr.kind == kAlive || (expr.kind == kCall && expr.function->is_volatile)) {
    return false;
  }
  return std::ranges::all_of(expr.args, [](const ExprPtr& arg) { return ReadsOnlyItsRow(*arg); });
}

bool IsOwn(const Expr& expr, const ColumnSet& columns) {
  return ReadsOnlyItsRow(expr) && ReadsOnly(expr, columns);
}

bool IsFixed(const Expr& expr, const ColumnSet& columns) {
  return !Reads(expr, columns) && !IsVolatile(expr);
}

bool MayRunTwice(const Expr& expr) { return IsSmall(expr) && !IsVolatile(expr); }

bool IsNarrow(const Expr& expr) {
  const Type type = Unwidened(expr).type;
  return !IsFloat(expr.type) && (type == Type::int32 || type == Type::boolean);
}

// False, changing nothing, unless the points are of use.
bool TakePoints(Search& search, const Proximity& points, const ColumnSet& own,
                const ColumnSet& later) {
  const auto is_own = [&](const ExprPtr& each) { return each == nullptr || IsOwn(*each, own); };
  const auto is_fixed = [&](const ExprPtr& each) {
    return each == nullptr || IsFixed(*each, later);
  };
  if (!std::ranges::all_of(points.right.axes, is_own) || !is_own(points.right.reach) ||
      !std::ranges::all_of(points.left.axes, is_fixed) || !is_fixed(points.left.reach) ||
      !std::ranges::all_of(points.sizes, is_own)) {
    return false;
  }
  search.axes.clear();
  for (std::size_t i = 0; i < points.right.axes.size(); ++i) {
    const Search::End end = {points.left.axes[i], points.left.reach};
    search.axes.push_back({points.right.axes[i], end, end, points.sizes[i]});
  }
  search.is_ball = points.shape == Proximity::Shape::kBall;
  search.own_reach = points.right.reach;
  return true;
}

class SearchChooser {
 public:
  SearchChooser(const Catalog& catalog, const Plan& plan, Predicates& predicates)
      : catalog_(catalog),
        scan_(std::get<Scan>(plan.node)),
        columns_(ProducedColumns(plan)),
        predicates_(predicates),
        is_decided_(predicates.size()) {}

  std::shared_ptr<Search> Choose(const FunctionSignatures& functions) && {
    if (!FindEntity()) {
      FindKeys();
      FindAxes(functions);
    }
    Predicates decided;
    Predicates rest;
    // Without the index, a condition that can fail must come after those written before it.
    std::size_t guards = 0;
    for (std::size_t i = 0; i < predicates_.size(); ++i) {
      if (is_decided_[i] && !IsHarmless(*predicates_[i])) {
        for (; guards < rest.size() && MayRunTwice(*rest[guards]); ++guards)
          decided.push_back(rest[guards]);
        is_decided_[i] = guards == rest.size();
      }
      (is_decided_[i] ? decided : rest).push_back(predicates_[i]);
    }
    predicates_ = std::move(rest);
    search_.decided = MakeAnd(std::move(decided));
    return std::make_shared<Search>(std::move(search_));
  }

 private:
  struct Band {
    Search::Axis axis;
    std::vector<std::size_t> predicates;
  };

  const ScanColumn* ColumnOf(const Expr& expr) const {
    const Expr& bare = Unwidened(expr);
    const auto found = std::ranges::find(scan_.columns, bare.column, &ScanColumn::id);
    return bare.kind == ExprKind::kColumn && found != scan_.columns.end() ? &*found : nullptr;
  }

  // ON DELETE SET NULL changes such a field behind an index's back.
  bool ReadsClearedField(const Expr& expr) const {
    const ColumnSet read = ColumnsRead(expr);
    return std::ranges::any_of(scan_.columns, [&](const ScanColumn& column) {
      return column.kind == ScanColumn::Kind::kField && read.Contains(column.id) &&
             catalog_.field(column.field).on_delete == DeleteRule::kSetNull;
    });
  }

  // Which argument of the comparison is of the row, if the other is fixed.
  std::optional<std::size_t> OwnSide(const Expr& comparison) const {
    for (std::size_t side = 0; side < 2; ++side) {
      const Expr& own = *comparison.args[side];
      if (Reads(own, columns_) && IsOwn(own, columns_) &&
          own.type == comparison.args[1 - side]->type &&
          IsFixed(*comparison.args[1 - side], columns_) &&
          (ColumnOf(own) != nullptr || !ReadsClearedField(own))) {
        return side;
      }
    }
    return std::nullopt;
  }

  bool FindEntity() {
    for (std::size_t i = 0; i < predicates_.size() && !scan_.table; ++i) {
      const Expr& each = *predicates_[i];
      const std::optional<std::size_t> side = IsCall(each, "=") ? OwnSide(each) : std::nullopt;
      const ScanColumn* column = side ? ColumnOf(*each.args[*side]) : nullptr;
      if (column == nullptr || column->kind != ScanColumn::Kind::kId) continue;
      search_.entity = each.args[1 - *side];
      is_decided_[i] = true;
      return true;
    }
    return false;
  }

  void NoteStoredIndex(const Expr& own) {
    const ScanColumn* column = ColumnOf(own);
    if (column == nullptr || column->kind != ScanColumn::Kind::kField) return;
    for (const IndexId id : catalog_.IndexesOf(column->field.component))
      search_.has_stored_index |= catalog_.index(id).keys[0].field == column->field.position;
  }

  void FindKeys() {
    std::vector<std::size_t> taken;
    std::size_t bits = 0;
    for (std::size_t i = 0; i < predicates_.size() && taken.size() < kMostKeys; ++i) {
      const Expr& each = *predicates_[i];
      const std::optional<std::size_t> side = IsCall(each, "=") ? OwnSide(each) : std::nullopt;
      if (!side) continue;
      const ExprPtr& own = each.args[*side];
      search_.keys.push_back({own, each.args[1 - *side], IsNarrow(*own)});
      bits += IsNarrow(*own) ? 32 : IsFloat(own->type) || HasTextCells(own->type) ? 128 : 64;
      taken.push_back(i);
      NoteStoredIndex(*own);
    }
    search_.keys_are_exact = bits <= 64;
    for (const std::size_t i : taken)
      is_decided_[i] = search_.keys_are_exact && !ReadsClearedField(*predicates_[i]);
  }

  void FindAxes(const FunctionSignatures& functions) {
    for (std::size_t i = 0; i < predicates_.size(); ++i) AddToBands(i);
    std::erase_if(bands_, [](const Band& band) {
      return band.axis.low.value == nullptr || band.axis.high.value == nullptr;
    });
    if (bands_.size() > kMostAxes) bands_.resize(kMostAxes);
    const std::optional<Proximity> points = FindProximity(functions, predicates_, columns_);
    const auto varies = [&](const ExprPtr& axis) { return Reads(*axis, columns_); };
    if (points &&
        std::cmp_greater(std::ranges::count_if(points->right.axes, varies), bands_.size()) &&
        TakePoints(search_, *points, columns_, columns_)) {
      return;
    }
    for (Band& band : bands_) {
      Search::Axis& axis = search_.axes.emplace_back(std::move(band.axis));
      axis.is_exact = IsNarrow(*axis.own) && IsInteger(axis.low.value->type) &&
                      IsInteger(axis.high.value->type);
      for (const std::size_t i : band.predicates) is_decided_[i] = axis.is_exact;
      NoteStoredIndex(*axis.own);
    }
  }

  void AddToBands(std::size_t i) {
    const Expr& each = *predicates_[i];
    const bool is_less = IsCall(each, "<") || IsCall(each, "<=");
    if ((!is_less && !IsCall(each, ">") && !IsCall(each, ">=")) || !IsNumeric(each.args[0]->type))
      return;
    const bool is_strict = each.function->name.size() == 1;
    const ExprPtr& lesser = each.args[is_less ? 0 : 1];
    const ExprPtr& greater = each.args[is_less ? 1 : 0];
    if (IsCall(*lesser, "abs") && IsInteger(lesser->type) && IsInteger(greater->type) &&
        IsFixed(*greater, columns_)) {
      const Expr& gap = *lesser->args[0];
      const bool is_gap = IsCall(gap, "-") && gap.args.size() == 2;
      if (const std::optional<std::size_t> side = is_gap ? OwnSide(gap) : std::nullopt) {
        const Search::End end = {gap.args[1 - *side], greater, is_strict};
        return AddEnds(i, gap.args[*side], end, end);
      }
    }
    const std::optional<std::size_t> side = OwnSide(each);
    if (!side) return;
    const Search::End end = {each.args[1 - *side], nullptr, is_strict};
    const bool is_high = (*side == 0) == is_less;
    AddEnds(i, each.args[*side], is_high ? Search::End() : end, is_high ? end : Search::End());
  }

  void AddEnds(std::size_t i, const ExprPtr& own, const Search::End& low, const Search::End& high) {
    auto band = std::ranges::find_if(bands_, [&](const Band& each) {
      return SameExpr(Unwidened(*each.axis.own), Unwidened(*own));
    });
    if (band == bands_.end() && bands_.size() == kMostKeys) return;
    if (band == bands_.end()) band = bands_.insert(band, {.axis = {.own = own}});
    Search::Axis& axis = band->axis;
    if ((low.value && axis.low.value) || (high.value && axis.high.value)) return;
    if (low.value != nullptr) axis.low = low;
    if (high.value != nullptr) axis.high = high;
    band->predicates.push_back(i);
  }

  const Catalog& catalog_;
  const Scan& scan_;
  ColumnSet columns_;
  Predicates& predicates_;
  std::vector<bool> is_decided_;
  std::vector<Band> bands_;
  Search search_;
};

}  // namespace

[[gnu::noinline]] std::shared_ptr<Search> ChooseSearch(const Catalog& catalog,
                                                       const FunctionSignatures& functions,
                                                       const Plan& scan, Predicates& predicates) {
  return SearchChooser(catalog, scan, predicates).Choose(functions);
}

void SearchNearest(const Plan& scan, const ColumnSet& later, const Proximity& points) {
  Search& search = *std::get<Scan>(scan.node).search;
  if (search.axes.empty() && TakePoints(search, points, ProducedColumns(scan), later))
    search.order = Search::Order::kNearest;
}

}  // namespace entable::internal
