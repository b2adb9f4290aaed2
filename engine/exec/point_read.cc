#include "engine/exec/point_read.h"

#include <algorithm>
#include <variant>

namespace entable::internal {
namespace {

bool NamesOneRow(const Scan& scan, const Catalog& catalog) {
  if (!scan.index) return scan.entities.size() == 1;
  const IndexSchema& index = catalog.index(*scan.index);
  return index.unique && scan.ranges.size() == 1 &&
         scan.ranges[0].equal.size() == index.keys.size();
}

}  // namespace

bool PointRead::Suits(const StatementPlan& plan, const State& state) {
  if (!plan.writes.empty()) return false;
  const auto* scan = std::get_if<Scan>(&plan.query->node);
  if (scan == nullptr || scan->table || scan->past || !NamesOneRow(*scan, state.catalog()))
    return false;
  const Pattern& pattern = scan->pattern;
  const auto is_sparse = [&](ComponentId component) { return state.HasSideTable(component); };
  const auto is_in_archetype = [&](const ScanColumn& column) {
    return column.kind == ScanColumn::Kind::kId ||
           (column.kind == ScanColumn::Kind::kField && !is_sparse(column.field.component));
  };
  return pattern.any.empty() && pattern.links.empty() && pattern.changes.empty() &&
         std::ranges::none_of(pattern.all, is_sparse) &&
         std::ranges::none_of(pattern.none, is_sparse) &&
         std::ranges::all_of(scan->columns, is_in_archetype);
}

PointRead::PointRead(const StatementPlan& plan, const Scope& scope)
    : execution_(scope.execution()),
      matches_(execution_.matches.Of(std::get<Scan>(plan.query->node))),
      finder_(std::get<Scan>(plan.query->node), scope) {
  const std::vector<ScanColumn>& scanned = std::get<Scan>(plan.query->node).columns;
  for (const ResultColumn& column : plan.result) {
    columns_.push_back(*std::ranges::find(scanned, column.id, &ScanColumn::id));
  }
}

void PointRead::Run(Rows& result) {
  const State& state = *execution_.state;
  finder_.Find(ids_);
  if (ids_.empty()) return;
  const Location location = state.Locate(ids_[0]);
  matches_.Refresh(state);
  if (!matches_.Contains(location.archetype)) return;
  const Archetype& archetype = state.archetype(location.archetype);
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const bool is_id = columns_[i].kind == ScanColumn::Kind::kId;
    const std::uint32_t position = is_id ? kIdColumn : archetype.ColumnOf(columns_[i].field);
    if (position == kNoColumn) {
      result.columns[i].AppendNulls(1);
    } else {
      result.columns[i].Append(archetype.table().column(position).RowVector(location.row), 1);
    }
  }
  ++result.size;
}

}  // namespace entable::internal
