// The tables whose pages a scan reads, when it is not driven by ids: a relation or a singleton, the
// smallest sparse set that it requires, or the matching archetypes.
//
// Threads may share one between calls of Start.
#ifndef ENTABLE_ENGINE_EXEC_SCAN_SCAN_TABLES_H_
#define ENTABLE_ENGINE_EXEC_SCAN_SCAN_TABLES_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "engine/exec/scan/fetch_ahead.h"
#include "engine/exec/scan/id_finder.h"
#include "engine/exec/scan/scan_page.h"
#include "engine/exec/scan/term_filter.h"

namespace entable::internal {

class ScanTables {
 public:
  ScanTables(const Scan& scan, const Scope& scope)
      : scan_(scan),
        execution_(scope.execution()),
        terms_(scan.table ? std::nullopt : std::make_optional<TermFilter>(scan, scope)),
        finder_(scan, terms(), scope) {}

  // nullptr for a relation or a singleton.
  const TermFilter* terms() const { return terms_ ? &*terms_ : nullptr; }
  // False if the scan is better driven by the finder's ids this time. The rest is for when it is
  // true.
  bool Start();
  IdFinder& finder() { return finder_; }

  // Nothing for the archetypes.
  std::optional<ComponentId> side_table() const { return side_table_; }
  // Calls visit(const MatchedTable&) for each that has rows.
  template <typename Visit>
  void ForEach(const Visit& visit) const {
    if (side_table_) {
      const Table& table = execution_.state->table(*side_table_);
      if (table.size() != 0) visit(MatchedTable{&table, side_positions_.data(), nullptr, {}, 0});
      return;
    }
    const std::span<const MatchedTable> all = terms_->archetypes();
    for (std::size_t i = 0; i < all.size(); ++i) {
      FetchTablesAhead(all, i);
      if (all[i].table->size() != 0 && terms_->HasWantedLinks(*all[i].archetype)) visit(all[i]);
    }
  }
  // Appends those of the table's pages on which a row may match.
  void ListPages(const MatchedTable& table, Array<ScanPage>& pages) const {
    for (ScanPage page{table, 0}; page.page < table.table->page_count(); ++page.page) {
      if (!terms_ || terms_->MayHaveChanges(OriginOf(page))) pages.push_back(page);
    }
  }

  // Whether every row of every page matches.
  bool gives_whole_pages() const { return !terms_ || (!side_table_ && !terms_->tests_rows()); }
  // A mask of the rows that match, or nullptr if all do.
  const Bool* Test(const ScanPage& page, TermFilter::Scratch& scratch) const {
    return gives_whole_pages() ? nullptr : terms_->Test(page.ids(), OriginOf(page), scratch);
  }

 private:
  IdOrigin OriginOf(const ScanPage& page) const { return {!side_table_, side_table_, &page}; }

  const Scan& scan_;
  const Execution& execution_;
  std::optional<TermFilter> terms_;
  IdFinder finder_;
  std::optional<ComponentId> side_table_;
  std::vector<std::uint32_t> side_positions_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_SCAN_SCAN_TABLES_H_
