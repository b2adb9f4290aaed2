// One run of each or each_page. The callback is always lent the world's own pages, a run of rows at
// a time: as many as lie side by side in every source. Nothing else may move or write them
// meanwhile.
#ifndef ENTABLE_ENGINE_API_TYPED_LOOP_RUN_H_
#define ENTABLE_ENGINE_API_TYPED_LOOP_RUN_H_

#include <cstddef>
#include <cstdint>
#include <exception>
#include <optional>
#include <span>

#include "absl/container/inlined_vector.h"
#include "engine/api/typed/loop_plan.h"
#include "engine/session/session.h"
#include "storage/write/run_writer.h"

namespace entable::internal {

class LoopRun {
 public:
  LoopRun(Session& session, LoopPlan& plan);

  // Returns what the callback threw, if it did.
  std::exception_ptr Visit(detail::LoopBody body);
  // Keeps what was written, unless that is refused. Without this call, a loop whose writes may be
  // refused keeps none.
  void Commit();

  // For the callback: see entable/detail/calls.h.
  void Store(std::size_t column, std::size_t row, const void* cell) noexcept;
  const void* Borrow(std::size_t column, std::size_t row) noexcept {
    loans_ = detail::Loans::kSome;
    return lenders_[column]->Lend(row);
  }
  void EndLoan(std::size_t column, std::size_t row, bool is_returned) noexcept {
    lenders_[column]->End(row, is_returned);
  }
  void SettleLoans() noexcept;
  void Refuse(std::size_t column, const Error& error) noexcept;
  const Catalog& catalog() const { return session_.catalog(); }

 private:
  // Where the run is in one source.
  struct Cursor {
    bool writes() const { return place != nullptr && place->edge != nullptr; }

    const LoopPlan::Place* place = nullptr;  // nullptr if the source lends nothing
    PagedRow at{0, 0};
    RunWriter writer;
    // For each row of the driving page, its row in this source, or kNoRow.
    Array<std::uint32_t> rows;
  };

  // These call visit(ids) with the cursors set, until it returns false.
  template <typename Visitor>
  void ForEachRun(const Visitor& visit);
  template <typename Visitor>
  bool ForEachRunIn(std::span<const Entity> ids, std::size_t driver, Location first,
                    const Visitor& visit);
  std::size_t ChooseDriver() const;
  // Fills the cursors' rows, archetypes_ and marks_.
  void LocateRows(std::span<const Entity> ids, std::size_t driver, Location first);

  Cursor& CursorOf(const LoopPlan::Column& column) {
    return cursors_[plan_.terms()[column.term].source];
  }
  // nullptr if the run lacks the term.
  const PagedArray* ColumnsOf(std::size_t term) const {
    const LoopPlan::Place* place = cursors_[plan_.terms()[term].source].place;
    return place != nullptr ? place->columns[term] : nullptr;
  }
  // Of the rows at the cursors, in one of LoopPlan::handle_columns.
  void Survey(std::size_t handle, std::size_t rows);
  [[noreturn]] void FailInColumn(std::size_t column, const Error& error) const;
  void Rehearse(std::span<const Entity> ids);
  void Open(std::size_t count);
  void Lend();
  void LendOptional();
  void Close(std::span<const Entity> ids);
  void Verify(std::span<const Entity> ids);
  // Only the first counts, and it waits for the loop's end.
  template <typename Step>
  void KeepRefusal(const Step& step) noexcept {
    try {
      if (!refusal_) step();
    } catch (...) {
      refusal_ = std::current_exception();
    }
  }

  Session& session_;
  LoopPlan& plan_;
  WriteTransaction transaction_;
  absl::InlinedVector<Cursor, 2> cursors_;
  absl::InlinedVector<void*, 16> columns_;
  absl::InlinedVector<std::uint8_t*, 16> nulls_;
  std::span<const std::unique_ptr<Lender>> lenders_;
  absl::InlinedVector<bool, 8> present_;
  Array<ArchetypeId> archetypes_;
  Array<std::uint8_t> marks_;
  detail::Loans loans_ = detail::Loans::kNone;
  std::exception_ptr refusal_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_LOOP_RUN_H_
