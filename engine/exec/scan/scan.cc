// Reads storage. Each time that it starts, it drives from the smallest side: the ids that an
// IdFinder lists, a sparse set, or the pages of the matching archetypes. Small archetypes that
// follow each other make one morsel.
#include <algorithm>
#include <optional>

#include "engine/exec/operators/operators.h"
#include "engine/exec/scan/fetch_ahead.h"
#include "engine/exec/scan/past_scan.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/scan_tables.h"

namespace entable::internal {
namespace {

class ScanOperator final : public Operator {
 public:
  ScanOperator(const Plan& plan, const Scan& scan, const Scope& scope)
      : scan_(scan),
        execution_(scope.execution()),
        profile_(execution_.ProfileOf(plan)),
        tables_(scan, scope),
        readers_(execution_) {}

  Work Open() override {
    pages_.clear();
    morsel_ends_.clear();
    if (tables_.Start()) return ListPages();
    if (tables_.finder().has_more()) return {1, 0, false};
    const std::size_t count = tables_.finder().ids().size();
    execution_.held_bytes += count * sizeof(Entity);
    return {MorselsFor(count), kCostOfFetch * count};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    ScanReader& reader = readers_.Get(worker, scan_, execution_);
    if (pages_.empty()) {
      return tables_.finder().has_more() ? ProduceAsFound(reader, consumer)
                                         : ProduceIds(morsel, reader, consumer);
    }
    const std::span<const ScanPage> pages = PagesOf(morsel);
    for (std::size_t i = 0; profile_ != nullptr && i < pages.size(); ++i)
      profile_->examined += pages[i].rows();
    Batch batch;
    if (pages.size() > 1) {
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

  bool ProduceIds(std::size_t morsel, ScanReader& reader, Consumer consumer) {
    const std::span<const Entity> all = tables_.finder().ids();
    const std::span ids = all.subspan(morsel * kBatchRows, RowsInMorsel(morsel, all.size()));
    if (profile_ != nullptr) profile_->examined += ids.size();
    const TermFilter* terms = tables_.terms();
    const Batch batch =
        reader.Read(ids, terms != nullptr ? terms->Test(ids, {}, reader.scratch) : nullptr);
    return batch.size == 0 || consumer(batch);
  }

  bool ProduceAsFound(ScanReader& reader, Consumer consumer) {
    for (IdFinder& finder = tables_.finder();; finder.FindMore()) {
      execution_.held_bytes += finder.ids().size_bytes();
      for (std::size_t morsel = 0; morsel < MorselsFor(finder.ids().size()); ++morsel) {
        if (!ProduceIds(morsel, reader, consumer)) return false;
      }
      if (!finder.has_more()) return true;
    }
  }

  Work ListPages() {
    if (profile_ != nullptr && !tables_.side_table())
      profile_->archetypes += tables_.terms()->archetypes().size();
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

  const Scan& scan_;
  Execution& execution_;
  NodeProfile* profile_;
  ScanTables tables_;
  PerWorker<ScanReader> readers_;

  // The morsels are runs of the pages, or else of the ids.
  Array<ScanPage> pages_;
  Array<std::size_t> morsel_ends_;
};

}  // namespace

OperatorPtr MakeOperator(const Plan& plan, const Scan& node, const Scope& scope) {
  if (node.past) return MakePastScan(plan, node, scope);
  return std::make_unique<ScanOperator>(plan, node, scope);
}

}  // namespace entable::internal
