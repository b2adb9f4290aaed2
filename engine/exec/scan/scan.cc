// Reads storage. Each time that it starts, it drives from the smallest side: the ids that the plan
// names, a change log, the sources of links to one target, a sparse set, or the pages of the
// matching archetypes. Small archetypes that follow each other make one morsel.
#include <algorithm>
#include <optional>

#include "engine/exec/operators/operators.h"
#include "engine/exec/scan/fetch_ahead.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/exec/scan/past_scan.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/term_filter.h"

namespace entable::internal {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(const Scan& scan, const Scope& scope)
      : scan_(scan), execution_(scope.execution()), readers_(execution_) {
    if (!scan.table) terms_.emplace(scan, scope);
    if (NamesItsRows(scan)) finder_.emplace(scan, scope);
  }

  Work Open() override {
    if (terms_) terms_->Start();
    origin_ = {};
    pages_.clear();
    morsel_ends_.clear();
    ids_.clear();
    if (finder_ && !ArchetypesBeatChangeLog()) {
      finder_->Find(ids_);
    } else if (scan_.table) {
      return ListSideTable(*scan_.table);
    } else if (!FindLinkSources()) {
      const std::optional<ComponentId> sparse = terms_->SmallerSparseSet();
      return sparse ? ListSideTable(*sparse) : ListArchetypes();
    }
    execution_.held_bytes += ids_.size() * sizeof(Entity);
    return {MorselsFor(ids_.size()), kCostOfFetch * ids_.size()};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    ScanReader& reader = readers_.Get(worker, scan_, execution_);
    Batch batch;
    if (pages_.empty()) {
      const std::span<const Entity> ids(&ids_[morsel * kBatchRows],
                                        RowsInMorsel(morsel, ids_.size()));
      batch = reader.Read(ids, terms_ ? terms_->Test(ids, origin_, reader.scratch) : nullptr);
    } else if (const std::span<const ScanPage> pages = PagesOf(morsel); pages.size() > 1) {
      batch = reader.ReadTogether(pages);
    } else {
      FetchPagesAhead(pages_, pages.data() - pages_.data(), scan_.columns.size());
      batch = IsWholePages()
                  ? reader.Read(pages[0])
                  : reader.Read(pages[0], terms_->Test(pages[0].ids(), origin_, reader.scratch));
    }
    return batch.size == 0 || consumer(batch);
  }

  bool Identify(std::size_t morsel, PageIdentity& identity) const override {
    if (pages_.empty()) return false;
    if (!IsWholePages() && !terms_->IsJustSparseSet()) return false;
    execution_.state->seal().Break();
    identity.table = PagesOf(morsel)[0].table_number;
    identity.page = PagesOf(morsel)[0].page;
    for (const auto& [table, positions, page, table_number] : PagesOf(morsel)) {
      identity.versions.push_back(table->ids().PageVersion(page));
      for (const std::uint32_t position : std::span(positions, scan_.columns.size())) {
        if (position == kFetchedColumn) return false;
        identity.versions.push_back(
            position < kFetchedColumn ? table->column(position).PageVersion(page) : position);
      }
    }
    return true;
  }

 private:
  static constexpr std::size_t kCostOfFetch = 10;

  std::span<const ScanPage> PagesOf(std::size_t morsel) const {
    return {pages_.data() + (morsel == 0 ? 0 : morsel_ends_[morsel - 1]),
            pages_.data() + morsel_ends_[morsel]};
  }

  bool IsWholePages() const {
    return !terms_ || (origin_.matching_archetype && !terms_->tests_rows());
  }

  bool ArchetypesBeatChangeLog() const {
    const std::size_t slots = finder_->SlotsToSearch();
    return slots != 0 && !terms_->MatchesMoreThan(slots / kCostOfFetch);
  }

  Work ListArchetypes() {
    origin_.matching_archetype = true;
    const Matches& matches = terms_->matches();
    const State& state = *execution_.state;
    // Up to this size, copying a table's cells costs less than a batch of its own.
    const std::size_t small = CanReadTogether() ? (std::size_t{1} << state.page_shift()) / 32 : 0;
    std::size_t rows = 0;
    std::size_t rows_together = 0;  // in the last morsel, if it is of small tables
    for (std::size_t match = 0; match < matches.archetypes().size(); ++match) {
      FetchTablesAhead(state, matches, match, 0);
      const Archetype& archetype = state.archetype(matches.archetypes()[match]);
      const std::size_t size = archetype.table().size();
      if (size == 0 || !terms_->HasWantedLinks(archetype)) continue;
      const bool joins = size <= small && rows_together != 0 && rows_together + size <= kBatchRows;
      if (joins) morsel_ends_.resize(morsel_ends_.size() - 1);
      rows_together = joins ? rows_together + size : size <= small ? size : 0;
      rows += ListPages(archetype.table(), matches.positions(match), match + 1);
    }
    return {morsel_ends_.size(), terms_->tests_rows() ? kCostOfFetch * rows : rows};
  }

  bool CanReadTogether() const {
    const Matches& matches = terms_->matches();
    if (terms_->tests_rows() || matches.archetypes().size() < 2) return false;
    const std::span positions(matches.positions(0), scan_.columns.size());
    return std::ranges::count(positions, kFetchedColumn) == 0;
  }

  Work ListSideTable(ComponentId component) {
    origin_.sparse_set = component;
    side_positions_.clear();
    for (const ScanColumn& column : scan_.columns) {
      if (column.kind == ScanColumn::Kind::kId) {
        side_positions_.push_back(kIdColumn);
      } else if (column.field.component != component) {
        side_positions_.push_back(kFetchedColumn);
      } else if (column.kind == ScanColumn::Kind::kPresence) {
        side_positions_.push_back(kPresentColumn);
      } else {
        side_positions_.push_back(kFirstFieldColumn + column.field.position);
      }
    }
    const std::size_t rows =
        ListPages(execution_.state->table(component), side_positions_.data(), 0);
    return {pages_.size(), rows};
  }

  std::size_t ListPages(const Table& table, const std::uint32_t* positions,
                        std::size_t table_number) {
    const std::size_t pages = table.page_count();
    for (std::size_t page = 0; page < pages; ++page) {
      pages_.push_back({&table, positions, page, table_number});
      morsel_ends_.push_back(pages_.size());
    }
    return table.size();
  }

  bool FindLinkSources() {
    const TermFilter::Link* link = terms_->LinkToOneTarget();
    if (link == nullptr) return false;
    const State& state = *execution_.state;
    const ComponentId relation = link->term->relation;
    const Vector target{&link->target, nullptr, Type::entity};
    state.index(state.TargetIndex(relation)).Lookup({{&target, 1}}, ids_);
    const auto sources =
        state.table(relation).column(kFirstFieldColumn + kSourceField).cells<Entity>();
    for (Entity& id : ids_) id = sources[state.RowOf(relation, id)];
    return true;
  }

  const Scan& scan_;
  Execution& execution_;
  std::optional<TermFilter> terms_;
  std::optional<IdFinder> finder_;
  PerWorker<ScanReader> readers_;

  IdOrigin origin_;
  // The morsels are runs of the pages, or else of the ids.
  Array<ScanPage> pages_;
  Array<std::size_t> morsel_ends_;
  Array<Entity> ids_;
  std::vector<std::uint32_t> side_positions_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Scan& node, const Scope& scope) {
  if (node.past) return MakePastScan(plan, node, scope);
  return std::make_unique<ScanOperator>(node, scope);
}

}  // namespace entable::internal
