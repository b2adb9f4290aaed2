#include "engine/exec/scan/id_finder.h"

#include <algorithm>

#include "common/interrupt.h"
#include "storage/state/state.h"

namespace entable::internal {
namespace {

// So many are found at once, however small the tables.
constexpr std::size_t kFewIds = 64;
constexpr std::size_t kGrowth = 4;

}  // namespace

IdFinder::IdFinder(const Scan& scan, const TermFilter* terms, const Scope& scope)
    : scan_(scan), terms_(terms), execution_(scope.execution()) {
  for (const RowLookup& rows : scan.lookups) {
    Lookup lookup{&rows};
    for (const ExprPtr& entity : rows.entities) lookup.values.emplace_back(*entity, scope);
    for (const IndexRange& range : rows.ranges) {
      for (const ExprPtr& key : range.equal) lookup.values.emplace_back(*key, scope);
      if (range.lower != nullptr) lookup.values.emplace_back(*range.lower, scope);
      if (range.upper != nullptr) lookup.values.emplace_back(*range.upper, scope);
    }
    lookup.evaluated.resize(lookup.values.size());
    ways_.emplace_back(std::move(lookup));
  }
  if (terms == nullptr || scan.must_look_up) return;
  for (const TermFilter::Link& link : terms->links()) {
    if (link.value && !link.term->negated) ways_.emplace_back(&link);
  }
  const auto is_sparse = [&](ComponentId id) { return execution_.state->HasSideTable(id); };
  for (const SparseSets sets : scan.pattern.any) {
    if (std::ranges::all_of(sets, is_sparse)) ways_.emplace_back(sets);
  }
}

bool IdFinder::Choose() {
  for (Way& way : ways_) {
    auto* lookup = std::get_if<Lookup>(&way);
    for (std::size_t i = 0; lookup != nullptr && i < lookup->values.size(); ++i)
      lookup->evaluated[i] = lookup->values[i].Evaluate();
  }
  has_more_ = false;
  rows_in_tables_.reset();
  if (scan_.must_look_up) return Find(ways_[0], kMaxRows);
  if (scan_.stops_early && ways_.size() == 1 && BudgetOf(ways_[0]) >= kFewIds) {
    given_.clear();
    asked_ = execution_.eager ? 1 : kFewIds / kGrowth;
    has_more_ = !Find(ways_[0], asked_);
    return true;
  }
  for (std::size_t tried = 0, most = kFewIds;; tried = most, most *= kGrowth) {
    bool goes_on = false;
    for (const Way& way : ways_) {
      const bool is_quick = tried == 0 && std::holds_alternative<Lookup>(way);
      const std::size_t budget = is_quick ? kMaxRows : BudgetOf(way);
      if (budget <= tried) continue;
      const bool runs_alone = ways_.size() == 1 && !is_quick;
      if (Find(way, runs_alone ? budget : std::min(most, budget))) return true;
      goes_on = goes_on || (!runs_alone && budget > most);
    }
    if (!goes_on) return false;
  }
}

void IdFinder::FindMore() {
  given_.append(ids_);
  std::ranges::sort(given_);
  asked_ *= kGrowth;
  has_more_ = !Find(ways_[0], asked_);
  const auto was_given = [&](Entity id) { return std::ranges::binary_search(given_, id); };
  ids_.resize(std::remove_if(ids_.begin(), ids_.end(), was_given) - ids_.begin());
}

std::size_t IdFinder::BudgetOf(const Way& way) {
  // What finding a row by id costs, in rows of a page, and in those that are tested for a term.
  constexpr std::size_t kRowsWorthLookup = 32;
  constexpr std::size_t kTestsWorthLookup = 8;
  if (std::holds_alternative<Lookup>(way))
    return scan_.stops_early && ways_.size() == 1 ? kMaxRows : RowsInTables() / kRowsWorthLookup;
  if (std::holds_alternative<SparseSets>(way)) return RowsInTables() / kTestsWorthLookup;
  if (!std::get<const TermFilter::Link*>(way)->in_archetype) return kMaxRows;
  const std::size_t archetypes = terms_->archetypes().size();
  return archetypes > kFewIds || execution_.eager ? archetypes / 2 : 0;
}

std::size_t IdFinder::RowsInTables() {
  if (rows_in_tables_) return *rows_in_tables_;
  const State& state = *execution_.state;
  if (scan_.table) return state.RowCount(*scan_.table);
  std::size_t rows = 0;
  for (const MatchedTable& match : terms_->archetypes()) rows += match.table->size();
  for (const ComponentId component : scan_.pattern.all) {
    if (state.HasSideTable(component)) rows = std::min(rows, state.RowCount(component));
  }
  return rows_in_tables_.emplace(rows);
}

bool IdFinder::Find(const Way& way, std::size_t most) {
  ids_.clear();
  return std::visit([&](const auto& each) { return Append(each, most); }, way);
}

bool IdFinder::Append(const Lookup& lookup, std::size_t most) {
  const Vector* next = lookup.evaluated.data();
  for (std::size_t i = 0; i < lookup.rows->entities.size(); ++i, ++next) {
    if (!next->is_null(0)) ids_.push_back(next->cells<Entity>()[0]);
  }
  const State& state = *execution_.state;
  bool complete = true;
  std::size_t distinct = ids_.size();
  for (const IndexRange& range : lookup.rows->ranges) {
    KeyRange keys{
        {next, range.equal.size()}, nullptr, nullptr, range.lower_inclusive, range.upper_inclusive};
    next += range.equal.size();
    if (range.lower != nullptr) keys.lower = next++;
    if (range.upper != nullptr) keys.upper = next++;
    complete = state.Lookup(range.index, keys, ids_, most - std::min(most, ids_.size()));
    CheckInterrupt();
    if (!complete) break;
    if (ids_.size() > 2 * (distinct + state.index(range.index).size())) {
      DropRepeats();
      distinct = ids_.size();
    }
  }
  if (lookup.rows->entities.size() + lookup.rows->ranges.size() > 1) DropRepeats();
  return complete;
}

bool IdFinder::Append(const TermFilter::Link* link, std::size_t most) {
  const State& state = *execution_.state;
  const ComponentId relation = link->term->relation;
  const Vector target{&link->target, nullptr, Type::entity};
  const bool complete = state.Lookup(state.TargetIndex(relation), {{&target, 1}}, ids_, most);
  const auto sources =
      state.table(relation).column(kFirstFieldColumn + kSourceField).cells<Entity>();
  for (Entity& id : ids_) id = sources[state.RowOf(relation, id)];
  return complete;
}

bool IdFinder::Append(SparseSets sets, std::size_t most) {
  bool complete = true;
  for (const ComponentId component : sets) {
    const Table& table = execution_.state->table(component);
    const std::size_t count = std::min(table.size(), most - ids_.size());
    for (std::uint32_t row = 0; row < count; ++row) ids_.push_back(table.IdAt(row));
    complete = complete && count == table.size();
  }
  DropRepeats();
  return complete;
}

void IdFinder::DropRepeats() {
  std::ranges::sort(ids_);
  ids_.resize(std::unique(ids_.begin(), ids_.end()) - ids_.begin());
}

}  // namespace entable::internal
