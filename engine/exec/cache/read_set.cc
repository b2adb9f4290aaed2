#include "engine/exec/cache/read_set.h"

#include <algorithm>
#include <variant>

#include "planner/walk.h"

namespace entable::internal {

ReadSet::ReadSet(const StatementPlan& plan, const State& state, MatchCache& matches) {
  ForEachNode(*plan.query, [&](const Plan& node) {
    if (const auto* scan = std::get_if<Scan>(&node.node)) Add(*scan, state, matches);
    if (std::holds_alternative<ExternalScan>(node.node)) determines_result_ = false;
    if (std::holds_alternative<Range>(node.node) || std::holds_alternative<Recursion>(node.node)) {
      is_point_read_ = false;
    }
    ForEachExpr(node, [&](const ExprPtr& expr) { Add(*expr, state); });
  });
}

void ReadSet::Add(const Scan& scan, const State& state, MatchCache& matches) {
  if (scan.past) {
    determines_result_ = false;
    return;
  }
  for (const ChangeTerm& change : scan.pattern.changes) change_logs_.insert(change.component);
  bool names_few_rows = !scan.entities.empty();
  if (scan.index) {
    const IndexSchema& index = state.catalog().index(*scan.index);
    for (const IndexKey& key : index.keys) fields_.insert({index.component, key.field});
    names_few_rows = index.unique && std::ranges::all_of(scan.ranges, [&](const IndexRange& range) {
                       return range.equal.size() == index.keys.size();
                     });
  }
  is_point_read_ = is_point_read_ && names_few_rows;

  const auto add_if_sparse = [&](ComponentId component) {
    if (state.HasSideTable(component)) memberships_.insert(component);
  };
  for (const ScanColumn& column : scan.columns) {
    if (column.kind == ScanColumn::Kind::kId || !state.HasSideTable(column.field.component))
      continue;
    memberships_.insert(column.field.component);
    if (column.kind == ScanColumn::Kind::kField) fields_.insert(column.field);
  }
  if (scan.table) {
    memberships_.insert(*scan.table);
    return;
  }
  scans_.push_back({&scan, &matches.Of(scan)});
  std::ranges::for_each(scan.pattern.all, add_if_sparse);
  std::ranges::for_each(scan.pattern.none, add_if_sparse);
  for (const std::vector<ComponentId>& any : scan.pattern.any)
    std::ranges::for_each(any, add_if_sparse);
  for (const LinkTerm& link : scan.pattern.links) AddMembership(link.relation, state);
}

void ReadSet::Add(const Expr& expr, const State& state) {
  for (const ExprPtr& arg : expr.args) Add(*arg, state);
  switch (expr.kind) {
    case ExprKind::kCall:
      determines_result_ = determines_result_ && !expr.function->is_volatile;
      break;
    case ExprKind::kFollow:
    case ExprKind::kSingleton:
      fields_.insert(expr.field);
      [[fallthrough]];
    case ExprKind::kHas:
      AddMembership(expr.field.component, state);
      break;
    case ExprKind::kAlive:
      reads_directory_ = true;
      break;
    case ExprKind::kCurrentTick:
      reads_tick_ = true;
      break;
    default:
      break;
  }
}

void ReadSet::AddMembership(ComponentId component, const State& state) {
  memberships_.insert(component);
  if (state.catalog().component(component).kind == ComponentKind::kRelation) {
    fields_.insert({component, kSourceField});
    fields_.insert({component, kTargetField});
  }
}

// Each run of versions ends with a 0, which no version is.
void ReadSet::ListVersions(const State& state, std::vector<std::uint64_t>& versions) const {
  state.seal().Break();
  versions.clear();
  const auto list = [&](const Table& table, std::uint32_t column) {
    if (table.size() > 0) versions.push_back(table.column(column).version());
  };
  const auto list_everywhere = [&](ComponentId component, auto column_from_first) {
    if (state.HasSideTable(component)) {
      list(state.table(component), column_from_first(kFirstFieldColumn));
    } else {
      for (const ArchetypeId id : state.archetypes().With(component)) {
        list(state.archetype(id).table(),
             column_from_first(state.archetype(id).FirstColumn(component)));
      }
    }
    versions.push_back(0);
  };

  for (const auto& [scan, matches] : scans_) {
    matches->Refresh(state);
    for (std::size_t match = 0; match < matches->archetypes().size(); ++match) {
      const Archetype& archetype = state.archetype(matches->archetypes()[match]);
      if (archetype.table().size() == 0) continue;
      // A table that moves whole keeps its versions.
      versions.push_back(archetype.serial());
      list(archetype.table(), kIdColumn);
      for (const std::uint32_t position :
           std::span(matches->positions(match), scan->columns.size())) {
        if (position < kFetchedColumn) list(archetype.table(), position);
      }
    }
    versions.push_back(0);
  }
  for (const ComponentId component : memberships_) {
    list_everywhere(component, [](std::uint32_t) { return kIdColumn; });
  }
  for (const FieldId field : fields_) {
    list_everywhere(field.component, [&](std::uint32_t first) { return first + field.position; });
  }
  for (const ComponentId component : change_logs_) {
    versions.push_back(state.change_log(component).marks().version());
    versions.push_back(state.counters().tick_began);
  }
  if (reads_directory_) versions.push_back(state.directory().version());
  if (reads_tick_) versions.push_back(state.counters().tick);
}

}  // namespace entable::internal
