// The UPDATE that sets fixed-width fields of the tables that it scans: it writes a page at a time,
// and no ids are held.
//
// If its UpdateLoop cannot go wrong once it has begun, it writes in place, and a cancellation waits
// for it. Otherwise it computes from each old page into a new one, and the transaction takes those
// at the end. There the evaluator does whichever pages the loop cannot.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_PAGE_UPDATE_H_
#define ENTABLE_ENGINE_EXEC_WRITE_PAGE_UPDATE_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
#include <span>
#include <vector>

#include "engine/exec/operator.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/scan_tables.h"
#include "engine/exec/write/check_verifier.h"
#include "engine/exec/write/update_loop.h"
#include "planner/statement_plan.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

class PageUpdate {
 public:
  static bool ScansWhatItWrites(const Write& write, const ChangePlan& plan,
                                const Execution& execution);
  PageUpdate(const Write& write, const Scope& scope, ChangePlan& plan);

  // False if the scan is driven from other tables than those that are written, this time.
  bool Start();
  // Returns how many rows matched.
  std::size_t Run(WriteTransaction& transaction);

  // The steps of Run, for an UpdateGroup. Only UpdatePages is for several threads.
  Work Prepare(WriteTransaction& transaction);
  // `pending` is what earlier updates will write to each page before this one comes to it.
  void ChooseMethod(std::span<const PendingRange> pending);
  void ReadyWorkers(std::size_t workers);
  void UpdatePages(std::size_t begin, std::size_t end, std::size_t worker);
  std::size_t Finish(std::size_t workers);
  // Once chosen. If so UpdatePages cannot fail, and if not only Finish changes any row.
  bool in_place() const { return in_place_; }
  // For one that is in place.
  void AppendPending(std::vector<PendingRange>& pending) {
    if (uses_loop_) first_loop().AppendPending(pending);
  }
  // A page has the same place in every update, and the morsels are in order of place.
  std::uint64_t PlaceOf(std::size_t morsel) const;
  std::size_t FirstMorselFrom(std::uint64_t place) const;
  std::size_t rows() const { return rows_; }
  // Whether it neither reads nor sets change stamps, and keeps no index. Then Finish cannot fail.
  bool is_timeless() const { return is_timeless_; }

 private:
  struct Local {
    explicit Local(const PageUpdate& update);

    ScanReader reader;
    Evaluator evaluator;  // the assignments, the terms, and then the predicate
    std::vector<Vector> columns;
    std::optional<UpdateLoop> loop;
    std::list<CheckVerifier> checks;
    std::size_t matched = 0;
  };

  UpdateLoop& LoopOf(std::size_t worker);
  UpdateLoop& first_loop() { return LoopOf(0); }
  // Calls visit(edge, positions) once for each table of this run.
  template <typename Visit>
  void ForEachTable(const Visit& visit) const;
  bool CanWriteInPlace(const Edge& edge, const std::uint32_t* positions) const;
  void RecordBounds(std::size_t workers);

  void UpdatePage(std::size_t morsel, Local& local);
  void DraftPage(std::size_t morsel, const Batch& rows, Local& local);
  void ComputeTerms(std::size_t begin, std::size_t end, Local& local, const Bool* mask) const;
  void FillNewPage(std::size_t morsel, const Edge::ColumnWrite& write, Evaluator& evaluator,
                   const Bool* mask);
  void VerifyNewPages(std::size_t morsel, Local& local, const Bool* mask) const;

  const Write& write_;
  const std::size_t assignment_count_;
  const Scope& scope_;
  Execution& execution_;
  ChangePlan& plan_;
  const Plan& scan_plan_;
  // The columns of the scan, and then of the terms that are computed for its rows.
  std::vector<ColumnId> layout_;
  std::vector<const Expr*> terms_;
  std::size_t terms_before_filter_ = 0;
  const Scan& scan_;
  const Expr* predicate_ = nullptr;
  ScanTables tables_;
  bool suits_loop_ = false;
  Warmth warmth_;
  bool independent_ = true;
  bool is_timeless_ = true;
  std::size_t cost_of_row_ = 1;
  PerWorker<Local> locals_;
  // While the layout is this, the loop knows which columns have NULLs, and every table can be
  // written in place.
  std::uint64_t fit_epoch_ = 0;
  std::uint64_t fit_fills_ = 0;

  // Of this run.
  WriteTransaction* transaction_ = nullptr;
  bool is_masked_ = false;
  bool uses_loop_ = false;
  bool in_place_ = false;
  Array<ScanPage> pages_;
  Array<const Edge*> edges_;  // of each page
  std::size_t rows_ = 0;
  Touched touched_;
  std::vector<PagedArray::Page> new_pages_;  // for each page and assignment, if it has changed
  Array<WriteTransaction::PageDraft> drafts_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_PAGE_UPDATE_H_
