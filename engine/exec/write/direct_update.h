// The UPDATE that only sets fixed-width fields of the archetypes that it scans: its kernels write
// straight into pages, and it takes no checkpoint.
//
// If nothing can go wrong once it has begun, it allocates first and then writes in place, and a
// cancellation waits for it. Otherwise it fills new pages, which take the old ones' place at the
// end.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_
#define ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "engine/exec/operator.h"
#include "engine/exec/scan/scan_reader.h"
#include "engine/exec/scan/term_filter.h"
#include "engine/exec/write/check_verifier.h"
#include "engine/exec/write/undo.h"
#include "planner/statement_plan.h"

namespace entable::internal {

class DirectUpdate {
 public:
  // The write must be its statement's only one.
  static bool Suits(const Write& write, const Store& store);
  DirectUpdate(const Write& write, const Scope& scope);

  // False if the scan is better driven from something else than archetypes this time.
  bool Start();
  // Returns how many rows matched.
  std::size_t Run(Undo& undo);

  // The steps of Run, for an UpdateGroup. Only UpdatePages is for several threads.
  Work Prepare(Undo& undo);
  void ReadyWorkers(std::size_t workers);
  void UpdatePages(std::size_t begin, std::size_t end, std::size_t worker);
  std::size_t Finish(std::size_t workers);
  // Once prepared. If so UpdatePages cannot fail, and if not only Finish changes any row.
  bool in_place() const { return in_place_; }

 private:
  struct Local {
    explicit Local(const DirectUpdate& update);

    ScanReader reader;
    Evaluator evaluator;  // the assignments, then the predicate
    std::vector<ColumnBuffer> held;
    std::list<CheckVerifier> checks;
    Array<Bool> mask{kBatchRows};
    std::size_t matched = 0;
  };

  // Whether the expression never fails, allocates once it has reserved, or makes a NULL.
  bool IsTotal(const Expr& expr);
  bool HasNullInput() const;
  void RefreshColumns();

  void UpdatePage(std::size_t morsel, std::size_t worker);
  void PrepareTable(std::size_t match);
  bool ReadsNoNull(const Table& table, const std::uint32_t* positions) const;
  void WriteInPlace(const ScanPage& page, Local& local, const Bool* mask);
  void FillNewPage(std::size_t morsel, std::size_t assignment, Evaluator& evaluator,
                   const Bool* mask);
  [[noreturn]] void FailNull(std::size_t assignment, Entity id) const;
  void Install(std::size_t morsel) noexcept;
  // One for each assignment.
  ColumnWriter* WritersOf(const ScanPage& page) {
    return &writers_[page.table_number * assignment_count_];
  }

  const Write& write_;
  const std::size_t assignment_count_;
  const Scope& scope_;
  Execution& execution_;
  const Plan& scan_plan_;
  const Scan& scan_;
  const Expr* predicate_ = nullptr;
  TermFilter terms_;
  // For each assignment: a later one reads its field, so its kernel may not overwrite that.
  std::vector<Bool> is_read_later_;
  std::vector<FieldId> singleton_fields_;
  bool total_ = true;
  bool independent_ = true;
  std::size_t cost_of_row_ = 1;
  PerWorker<Local> locals_;

  // For each match and assignment: the column to write, or kNoColumn; and its writer.
  std::vector<std::uint32_t> columns_;
  std::uint64_t columns_generation_ = 0;
  std::vector<ColumnWriter> writers_;

  // Of this run.
  Undo* undo_ = nullptr;
  bool in_place_ = false;
  Array<ScanPage> pages_;
  std::size_t rows_ = 0;
  std::vector<PagedArray::Page> new_pages_;  // for each page and assignment, if it has changed
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_
