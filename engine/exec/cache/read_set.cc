#include "engine/exec/cache/read_set.h"

#include <algorithm>
#include <variant>

#include "planner/walk.h"

namespace entable::internal {
namespace {

// Whether the same rows in another order could give other rows.
bool DependsOnOrder(const Plan& node, const StatementPlan& plan) {
  const auto is_exact = [&](const AggregateCall& call) {
    const std::string_view name = call.function->name;
    return IsInteger(plan.TypeOf(call.id)) &&
           (name == "count" || name == "sum" || name == "min" || name == "max");
  };
  const auto* aggregate = std::get_if<Aggregate>(&node.node);
  const auto* sort = std::get_if<Sort>(&node.node);
  return std::holds_alternative<Limit>(node.node) || std::holds_alternative<Window>(node.node) ||
         (sort != nullptr && sort->limit != nullptr) ||
         (aggregate != nullptr && !std::ranges::all_of(aggregate->calls, is_exact));
}

}  // namespace

ReadSet::ReadSet(const StatementPlan& plan, const State& state, MatchCache& matches) {
  bool order_matters = false;
  ForEachNode(*plan.query, [&](const Plan& node) {
    order_matters = order_matters || DependsOnOrder(node, plan);
    if (const auto* scan = std::get_if<Scan>(&node.node)) Add(*scan, state, matches);
    if (std::holds_alternative<ExternalScan>(node.node)) determines_result_ = false;
    if (std::holds_alternative<Range>(node.node) || std::holds_alternative<Recursion>(node.node)) {
      is_point_read_ = false;
    }
    ForEachExpr(node, [&](const ExprPtr& expr) { Add(*expr, state); });
  });
  FindInterest(order_matters);
}

void ReadSet::FindInterest(bool order_matters) {
  bool all = !determines_result_ || reads_directory_ || reads_tick_ || reads_changes_;
  const auto add = [&](ComponentId component) { interest_.changed |= Touched::BitOf(component); };
  std::ranges::for_each(memberships_, add);
  std::ranges::for_each(fields_, add, &FieldId::component);
  for (const Scanned& scanned : scans_) {
    const Pattern& pattern = scanned.scan->pattern;
    // Such a pattern matches an entity for what it lacks.
    all = all || pattern.all.empty() || pattern.only;
    std::ranges::for_each(pattern.all, add);
    std::ranges::for_each(pattern.none, add);
    for (const std::vector<ComponentId>& any : pattern.any) std::ranges::for_each(any, add);
    for (const ScanColumn& column : scanned.scan->columns) {
      if (column.kind != ScanColumn::Kind::kId) add(column.field.component);
    }
  }
  interest_.reordered = order_matters;
  if (all) interest_ = Touched::All();
}

void ReadSet::Add(const Scan& scan, const State& state, MatchCache& matches) {
  if (scan.past) {
    determines_result_ = false;
    return;
  }
  for (const ChangeTerm& change : scan.pattern.changes) {
    const Component& component = state.catalog().component(change.component);
    fields_.insert({component.id, component.StampPosition(ChangeKind::kChanged)});
    reads_changes_ = true;
  }
  for (const RowLookup& lookup : scan.lookups) {
    for (const IndexRange& range : lookup.ranges) {
      const IndexSchema& index = state.catalog().index(range.index);
      for (const IndexKey& key : index.keys) fields_.insert({index.component, key.field});
    }
  }
  is_point_read_ = is_point_read_ && scan.must_look_up;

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

// Each run of versions ends with a 0, which no version is. Tables that are written together have
// one version, so an archetype's come after its serial.
void ReadSet::ListVersions(const State& state, std::vector<std::uint64_t>& versions) const {
  state.layout().CloseVersion();
  versions.clear();
  const auto list_everywhere = [&](ComponentId component, auto column_from_first) {
    if (state.HasSideTable(component)) {
      versions.push_back(
          state.table(component).column(column_from_first(kFirstFieldColumn)).version());
      return;
    }
    for (const ArchetypeId id : state.archetypes().With(component)) {
      const Archetype& archetype = state.archetype(id);
      if (archetype.table().size() == 0) continue;
      versions.push_back(archetype.serial());
      versions.push_back(
          archetype.table().column(column_from_first(archetype.FirstColumn(component))).version());
    }
    versions.push_back(0);
  };

  for (const auto& [scan, matches] : scans_) {
    matches->Refresh(state);
    for (const MatchedTable& match : matches->Occupied(state)) {
      if (match.table->size() == 0) continue;
      versions.push_back(match.archetype->serial());
      versions.push_back(match.table->version());
      for (const std::uint32_t position : std::span(match.positions, scan->columns.size())) {
        if (position < kFetchedColumn) versions.push_back(match.table->column(position).version());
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
  if (reads_changes_) versions.push_back(state.counters().tick_began);
  if (reads_directory_) versions.push_back(state.directory().version());
  if (reads_tick_) versions.push_back(state.counters().tick);
}

}  // namespace entable::internal
