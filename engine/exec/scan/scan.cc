// Reads storage. Each time that it starts, it drives from the smallest side: the ids that the plan
// names, the sources of links to one target, a sparse set, or the pages of the
// matching archetypes. Small archetypes that follow each other make one morsel.
#include <algorithm>
#include <optional>

#include "engine/exec/operators/operators.h"
#include "engine/exec/scan/fetch_ahead.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/exec/scan/past_scan.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/scan_tables.h"

namespace entable::internal {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(const Scan& scan, const Scope& scope)
      : scan_(scan), execution_(scope.execution()), tables_(scan, scope), readers_(execution_) {
    if (NamesItsRows(scan)) finder_.emplace(scan, scope);
  }

  Work Open() override {
    pages_.clear();
    morsel_ends_.clear();
    ids_.clear();
    if (tables_.Start()) return ListPages();
    finder_ ? finder_->Find(ids_) : FindLinkSources();
    execution_.held_bytes += ids_.size() * sizeof(Entity);
    return {MorselsFor(ids_.size()), kCostOfFetch * ids_.size()};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    ScanReader& reader = readers_.Get(worker, scan_, execution_);
    Batch batch;
    if (pages_.empty()) {
      const std::span<const Entity> ids(&ids_[morsel * kBatchRows],
                                        RowsInMorsel(morsel, ids_.size()));
      const TermFilter* terms = tables_.terms();
      batch = reader.Read(ids, terms != nullptr ? terms->Test(ids, {}, reader.scratch) : nullptr);
    } else if (const std::span<const ScanPage> pages = PagesOf(morsel); pages.size() > 1) {
      batch = reader.ReadTogether(pages);
    } else {
      FetchPagesAhead(pages_, pages.data() - pages_.data(), scan_.columns.size());
      batch = reader.Read(pages[0], tables_.Test(pages[0], reader.scratch));
    }
    return batch.size == 0 || consumer(batch);
  }

  bool Identify(std::size_t morsel, PageIdentity& identity) const override {
    if (pages_.empty()) return false;
    if (!tables_.gives_whole_pages() && !tables_.terms()->IsJustSparseSet()) return false;
    execution_.state->layout().CloseVersion();
    identity.table = PagesOf(morsel)[0].number;
    identity.page = PagesOf(morsel)[0].page;
    for (const ScanPage& page : PagesOf(morsel)) {
      if (page.archetype != nullptr) identity.versions.push_back(page.archetype->serial());
      identity.versions.push_back(page.table->ids().PageVersion(page.page));
      for (const std::uint32_t position : std::span(page.positions, scan_.columns.size())) {
        if (position == kFetchedColumn) return false;
        identity.versions.push_back(position < kFetchedColumn
                                        ? page.table->column(position).PageVersion(page.page)
                                        : position);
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

  Work ListPages() {
    // Up to this size, copying a table's cells costs less than a batch of its own.
    std::optional<std::size_t> small;
    std::size_t rows = 0;
    std::size_t rows_together = 0;  // in the last morsel, if it is of small tables
    tables_.ForEach([&](const MatchedTable& match) {
      if (!small) small = CanReadTogether(match) ? match.table->ids().page_rows() / 32 : 0;
      const std::size_t size = match.table->size();
      const bool joins = size <= *small && rows_together != 0 && rows_together + size <= kBatchRows;
      rows_together = joins ? rows_together + size : size <= *small ? size : 0;
      const std::size_t first = pages_.size();
      tables_.ListPages(match, pages_);
      if (joins) morsel_ends_.resize(morsel_ends_.size() - 1);
      for (std::size_t i = first; i < pages_.size(); ++i) morsel_ends_.push_back(i + 1);
      rows += std::min(size, (pages_.size() - first) * kBatchRows);
    });
    const bool tests_rows = !tables_.side_table() && !tables_.gives_whole_pages();
    return {morsel_ends_.size(), tests_rows ? kCostOfFetch * rows : rows};
  }

  bool CanReadTogether(const MatchedTable& any) const {
    const std::span positions(any.positions, scan_.columns.size());
    return tables_.gives_whole_pages() && std::ranges::count(positions, kFetchedColumn) == 0;
  }

  void FindLinkSources() {
    const TermFilter::Link& link = *tables_.terms()->LinkToOneTarget();
    const State& state = *execution_.state;
    const ComponentId relation = link.term->relation;
    const Vector target{&link.target, nullptr, Type::entity};
    state.Lookup(state.TargetIndex(relation), {{&target, 1}}, ids_);
    const auto sources =
        state.table(relation).column(kFirstFieldColumn + kSourceField).cells<Entity>();
    for (Entity& id : ids_) id = sources[state.RowOf(relation, id)];
  }

  const Scan& scan_;
  Execution& execution_;
  ScanTables tables_;
  std::optional<IdFinder> finder_;
  PerWorker<ScanReader> readers_;

  // The morsels are runs of the pages, or else of the ids.
  Array<ScanPage> pages_;
  Array<std::size_t> morsel_ends_;
  Array<Entity> ids_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Scan& node, const Scope& scope) {
  if (node.past) return MakePastScan(plan, node, scope);
  return std::make_unique<ScanOperator>(node, scope);
}

}  // namespace entable::internal
