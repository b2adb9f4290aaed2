// The one way in which the rows of a live State change. SQL, typed calls, loops and the schema are
// its clients. It alone opens pages, and so it sees to undo, versions, indexes and change stamps.
//
// A *step* is one call that writes. It first *reserves*, which may fail and changes no row, and
// then *writes*, which cannot fail. The life of a page:
//
//                  the State is copied
//          +-------------------------------------+-----------------------------+
//          v                                     |                             |
//     +--------+      the other copies go    +--------+    OpenPage        +------+
//     | shared | --------------------------> | closed | -----------------> | open |
//     +--------+                             +--------+ <----------------- +------+
//          |                                             a version is read,    ^
//          |                                             or the clock moves    |
//          +-------------------------------------------------------------------+
//            OpenPage, which clones it; or ReplacePages, from a page made aside
//
// The invariants, each of which is asserted where it is relied on:
//
//  1. Only a page that no other State shares is written. An open page is never shared.
//  2. A page whose rows change has the open version, and so has its column. No reader has seen it.
//  3. An Edge is followed only in the layout epoch in which it was resolved, or later in the same
//     step, and only under its plan's version of the catalogue.
//  4. A step after which anything may fail leaves before-images in the undo log, unless the
//     transaction holds a checkpoint. So a transaction whose step left none is not rolled back,
//     and a client that may fail later says so first.
//  5. While the undo log has records, no other transaction copies or replaces the State.
//  6. After each step, every index has exactly the entries of its component's rows, unless they are
//     deferred. NOT NULL and UNIQUE then hold too. CHECK is the client's to verify, after
//     EnableUndo, since storage knows no expressions.
//  7. No change stamp is later than the time of its page, and none is set by a write of the value
//     that was there.
//
// A feature adds its own cost to a step. Many rows are copied a column at a time, and one a cell at
// a time, without reserving if its pages are open. Ids and values must not lie in the live State's
// own pages, unless a checkpoint is held. Failure::row is a position among the step's ids.
#ifndef ENTABLE_STORAGE_WRITE_WRITE_TRANSACTION_H_
#define ENTABLE_STORAGE_WRITE_WRITE_TRANSACTION_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "storage/write/change_plan.h"
#include "storage/write/row_step.h"
#include "storage/write/store.h"

namespace entable::internal {

class SlotSet;

class WriteTransaction {
 public:
  // New pages for one page of an edge's table: one for each field of its plan, or none.
  struct PageDraft {
    const Edge* edge;
    std::size_t page;
    PagedArray::Page* fields;
  };

  explicit WriteTransaction(Store& store) : store_(store), state_(store.state_) {}
  WriteTransaction(const WriteTransaction&) = delete;
  WriteTransaction& operator=(const WriteTransaction&) = delete;
  // Rolls back, unless it has committed.
  ~WriteTransaction() {
    if (scratch_ != nullptr) Rollback();
  }

  const State& state() const { return state_; }
  // For a client that may fail after its next step. Costs a copy of each cell that is overwritten.
  void EnableUndo() { undoable_ = true; }
  // Likewise, and gives the world as it now is, to be read until the end. Costs a copy of each page
  // that is written. A second call gives the same one.
  const State& Checkpoint();
  void Commit() noexcept {
    if (scratch_ != nullptr || churn_ != 0) Finish();
  }

  // Rows by id. `values` has a Vector for each field of the plan, with a row for each id.

  // Creates an entity or a link for each element of `ids`, and puts its id there.
  void Insert(ChangePlan& plan, std::span<const Vector> values, std::span<Entity> ids) {
    WriteRows(plan, ids, values, ids, nullptr);
  }
  // Moves each row at most once. REQUIRES: the ids are alive and distinct.
  void Update(ChangePlan& plan, std::span<const Entity> ids, std::span<const Vector> values) {
    WriteRows(plan, ids, values, {}, nullptr);
  }
  // Either, for one row. Gives whether the first table that it is in took a value. REQUIRES: any
  // ends of a link live.
  bool WriteOne(ChangePlan& plan, Entity& id, RowCells cells);
  // That as a whole transaction, which needs no memory account. These do nothing, and give Entity()
  // or false, unless the id lives, and its edge is infallible, has its pages open, frees none,
  // changes no entry of an index, and is not watched. The plan may be of an older catalogue.
  static Entity TryInsertRow(Store& store, RecentEdge& recent, RowCells cells) noexcept;
  static bool TryUpdateRow(Store& store, RecentEdge& recent, Entity id, RowCells cells) noexcept;
  // Ids may repeat or be dead; these return how many were not. Destroy applies delete rules, and
  // removes links at either end. RESTRICT refuses only for a referrer that survives.
  std::size_t Destroy(std::span<const Entity> ids);
  std::size_t DeleteLinks(ComponentId relation, std::span<const Entity> ids);
  Array<Entity> SourcesOf(ComponentId relation, std::span<const Entity> links) const;
  // Moves each living source to the archetype that its links in the relation now call for.
  void Regroup(ComponentId relation, Array<Entity> sources);
  // For storage's own clients. Fails unless the component's CHECKs hold for these rows.
  void VerifyChecks(ComponentId component, std::span<const Entity> ids) const {
    if (!state_.catalog().component(component).checks_sql.empty())
      store_.verify_checks_(component, ids);
  }
  // Until ResumeIndexes, steps leave indexes alone, since one takes many rows best all at once.
  // Does nothing if the plan has none, or reads them. REQUIRES: there is a checkpoint, and the
  // steps, which are all of this plan, only give rows components that they lacked.
  void DeferIndexes(const ChangePlan& plan);
  bool defers_indexes() const { return scratch_ != nullptr && scratch_->indexed.has_value(); }
  // Takes the slots of those steps' ids, in order.
  void ResumeIndexes(const ChangePlan& plan, Selection slots);
  // Ends a step of RunWriters.
  void ApplyIndexChanges(std::span<const Entity> ids = {}) {
    if (scratch_ != nullptr && scratch_->indexes.has_pending()) ApplyPending(ids);
  }
  // Allocates ahead for inserting `count` entities. A table that shrinks gives the room back.
  void MakeRoom(ChangePlan& plan, std::size_t count);

  // Rows by page, where they are. The plan adds and removes nothing, and writes no end of a link.

  const Edge& EdgeFrom(ChangePlan& plan, ArchetypeId from) {
    const Edge* cached = plan.CachedEdge(state_, from);
    return cached != nullptr ? *cached : Resolve(plan, from);
  }
  const Edge& EdgeIn(ChangePlan& plan, ChangePlan::SparsePart& part) {
    return plan.EdgeIn(state_, part, true);
  }
  // After this, threads may write different pages of the edge at once.
  void OpenColumns(const Edge& edge);
  // For a client that has just overwritten cells of one page of the edge, and set their change
  // stamps. REQUIRES: the State owns the pages, no field is a key, and there is no undo.
  void NotePageWritten(const Edge& edge, std::size_t page) noexcept {
    ENTABLE_ASSERT(!undoable_ && edge.indexes.empty());
    const WriteStamp stamp = state_.BeginWrite();
    for (const Edge::ColumnWrite& write : edge.writes) {
      ENTABLE_ASSERT(!write.column->IsShared(page));
      write.column->OpenPage(page, stamp);
      if (write.changed != nullptr) write.changed->OpenPage(page, stamp);
    }
  }
  // Takes the pages. It can fail only through indexes and change stamps, once the columns are open.
  void ReplacePages(std::span<const PageDraft> drafts);
  // For the edges of NotePageWritten.
  void Touch(const Touched& touched) { store_.touched_ |= touched; }

 private:
  friend class RunWriter;
  class BatchStep;
  struct RowOnEdge {
    const Edge* edge;
    std::uint32_t row;
  };
  using Scratch = Store::Scratch;

  Scratch& scratch() { return scratch_ != nullptr ? *scratch_ : TakeScratch(); }
  Scratch& TakeScratch();
  bool has_checkpoint() const { return scratch_ != nullptr && scratch_->undo.has_checkpoint(); }
  // nullptr if a step needs to leave no before-images.
  UndoLog* LogIf(bool may_fail_later) {
    return (undoable_ || may_fail_later) && !has_checkpoint() ? &scratch().undo : nullptr;
  }
  void NoteWrite(const UndoLog* log) {
    if (kAssertions && log == nullptr && !has_checkpoint()) is_irrevocable_ = true;
  }
  void Rollback() noexcept;
  void Finish() noexcept;
  void ReturnScratch() noexcept;
  [[gnu::noinline]] const Edge& Resolve(ChangePlan& plan, ArchetypeId from);

  // Copies the long texts among them. The copies last until the next call for that field of a plan.
  Vector Stored(std::size_t field, Vector values, std::size_t count);

  void ApplyPending(std::span<const Entity> ids);
  void NoteDeparture(const Edge& edge) {
    if (edge.source->size() == 0 && edge.directory == &state_.directory()) ++churn_;
  }

  // write_batch.cc. `new_ids` are the same if it inserts, and `as_set`, if given, has them too.
  void WriteRows(ChangePlan& plan, std::span<const Entity> ids, std::span<const Vector> values,
                 std::span<Entity> new_ids, const SlotSet* as_set);
  // write_one.cc
  void Follow(std::span<const RowOnEdge> rows, Entity id, RowCells cells);

  // write_links.cc. Runs a step, and regroups the sources of any links that it changes.
  template <typename Step>
  void KeepingGroups(const ChangePlan& plan, std::span<const Entity> ids, const Step& step) {
    plan.makes_archetypes() ? RunAndRegroup(plan, ids, step) : step();
  }
  void RunAndRegroup(const ChangePlan& plan, std::span<const Entity> ids,
                     absl::FunctionRef<void()> step);
  void RequireLivingEnds(const ChangePlan& plan, std::span<const Vector> values,
                         std::size_t count) const;

  // write_pages.cc. For rows of one page, with `values` and `is_written` as in IndexUpdate::List.
  void OpenStamps(const Edge& edge, PagedRow at, std::size_t count, UndoLog* log);
  void NoteChanges(const Edge& edge, PagedRow at, std::size_t count, Edge::Values values,
                   bool is_written);

  Store& store_;
  State& state_;
  Scratch* scratch_ = nullptr;
  std::size_t churn_ = 0;
  bool undoable_ = false;
  bool is_irrevocable_ = false;  // kept for assertions only
};

// Runs `change`, which may use other transactions, and undoes all that it did if it throws.
template <typename Change>
auto Atomically(Store& store, const Change& change) {
  WriteTransaction whole(store);
  whole.Checkpoint();
  if constexpr (std::is_void_v<decltype(change())>) {
    change();
    whole.Commit();
  } else {
    auto result = change();
    whole.Commit();
    return result;
  }
}

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_WRITE_TRANSACTION_H_
