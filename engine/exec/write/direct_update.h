// The UPDATE that only sets fixed-width fields of the archetypes that it scans: its kernels write
// straight into the pages.
//
// If nothing can go wrong once it has begun, it allocates first and then writes in place, with no
// checkpoint, and a cancellation waits for it. Otherwise it reads a checkpoint and fills new pages.
#ifndef ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_
#define ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_

#include <cstddef>
#include <cstdint>
#include <list>
#include <optional>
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
  static bool Suits(const Write& write, const Store& store);
  DirectUpdate(const Write& write, const Scope& scope);

  // False if the scan is better driven from something else than archetypes this time.
  bool Start();
  // Returns how many rows matched.
  std::size_t Run(Undo& undo);

 private:
  struct Target {
    // No later assignment reads the field, so its kernel may overwrite it.
    bool is_last_use;
  };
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
  // These list the pages. The first gives up if it finds that it would need to allocate later.
  bool PrepareInPlace(Store& store);
  void PrepareWithCheckpoint(Store& store);
  void TakeWriters(Store& store, std::size_t match);
  void ListPages(const Table& table, std::size_t match);
  void UpdatePage(const ScanPage& page, Local& local, const State& live, bool in_place);
  void Put(std::size_t assignment, const ScanPage& page, const Vector& value, const Bool* mask);
  void PutNulls(std::size_t assignment, const ScanPage& page, const Bool* nulls, const Bool* mask);
  std::optional<ColumnWriter>& WriterOf(const ScanPage& page, std::size_t assignment) {
    return writers_[page.table_number * targets_.size() + assignment];
  }
  void RecordProfile(std::size_t matched) const;

  const Write& write_;
  const Scope& scope_;
  Execution& execution_;
  const Plan& scan_plan_;
  const Scan& scan_;
  const Expr* predicate_ = nullptr;
  TermFilter terms_;
  std::vector<Target> targets_;
  std::vector<FieldId> singleton_fields_;
  bool total_ = true;
  bool independent_ = true;
  std::size_t cost_of_row_ = 1;
  PerWorker<Local> locals_;

  // For each match and assignment: the column to write, or kNoColumn; and its writer.
  std::vector<std::uint32_t> columns_;
  std::uint64_t columns_generation_ = 0;
  std::vector<std::optional<ColumnWriter>> writers_;
  Array<ScanPage> pages_;
  std::size_t rows_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_WRITE_DIRECT_UPDATE_H_
