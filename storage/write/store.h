// The live State and its schema. Its rows change through a WriteTransaction, and each call here
// that changes the schema is one, with a checkpoint: it happens wholly or not at all.
#ifndef ENTABLE_STORAGE_WRITE_STORE_H_
#define ENTABLE_STORAGE_WRITE_STORE_H_

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "common/memory_account.h"
#include "storage/state/state.h"
#include "storage/write/change_plan.h"
#include "storage/write/index_update.h"
#include "storage/write/undo_log.h"

namespace entable::internal {

class Store {
 public:
  // Fails unless the component's CHECKs hold for these rows. Storage itself runs no SQL.
  using VerifyChecks = std::function<void(ComponentId, std::span<const Entity>)>;

  // `verify_checks` is for copies, and the rows that ON DELETE SET NULL changes. Other writes are
  // the caller's.
  explicit Store(
      int page_shift = kMaxPageShift, VerifyChecks verify_checks = [](auto, auto) {})
      : state_(page_shift), verify_checks_(std::move(verify_checks)) {}

  // Always the same object.
  const State& state() const { return state_; }
  const Catalog& catalog() const { return state_.catalog(); }
  // Takes a State of this Store or of any other.
  void Restore(State state) noexcept {
    ENTABLE_ASSERT(!HasUndoRecords(nullptr));
    state_ = std::move(state);
    touched_ = Touched::All();
  }
  Counters& counters() { return state_.mutable_counters(); }
  // Someone is to hear of such writes.
  void Watch(const Touched& watched) { watched_ = watched; }
  bool IsWatched(const Touched& touched) const { return touched.Meets(watched_); }
  bool HasWatchedWrites() const { return IsWatched(touched_); }
  // What may have been written since the last call. What was not watched may be missing.
  Touched TakeTouched() { return std::exchange(touched_, {}); }
  // For work that only frees memory in the end, so that a full world can be emptied.
  Overdraft OverdraftToFree(bool is_wanted = true) const {
    constexpr std::size_t kBytesPerEntity = 64;
    return Overdraft(is_wanted ? (std::size_t{1} << 20) + kBytesPerEntity * state_.entity_count()
                               : 0);
  }

  // Schema. A name that is taken fails with ErrorCode::duplicate_name. SQL text in the catalogue
  // that names a changed field is the caller's to rewrite.

  // Creates a component, a relation or a singleton, and chooses its id. A relation's first two
  // fields are its ENTITY ends, which become NOT NULL; give it StorageKind::kSparse unless it is to
  // make archetypes. `row` has a value of the right type, or NULL, for each field of a singleton.
  ComponentId CreateComponent(Component component, std::span<const Value> row = {});
  // Drops any of the three, with its indexes. Destroys the entities that had no other component.
  void DropComponent(ComponentId id);
  // The field is NULL in every row and so nullable, whatever it says: fill it, then SetNotNull.
  FieldId AddField(ComponentId id, Field field);
  // Fails if a row holds NULL.
  void SetNotNull(FieldId field);
  void DropNotNull(FieldId field);
  void SetDefault(FieldId field, std::string default_sql);
  // Like AddField, but before the field at `place`, which moves down with all after it.
  void InsertField(FieldId place, Field field);
  void RenameComponent(ComponentId id, std::string name);
  // Drops the indexes that have it as a key. Later fields move up. Refuses the ends of a link.
  void DropField(FieldId field);
  // The leaves of a composite that has lost some become plain fields.
  void DissolveBrokenComposites(ComponentId id);
  void RenameField(FieldId field, std::string name);
  void SetChecks(ComponentId id, std::vector<std::string> checks_sql);
  // Converts a component or a relation in place.
  void SetStorage(ComponentId id, StorageKind storage);
  void SetTracked(ComponentId id);
  // Chooses the id, and a name if it has none. A unique one fails if two rows conflict.
  IndexId CreateIndex(IndexSchema index);
  // Refuses an implicit one, with ErrorCode::dependency.
  void DropIndex(IndexId id);
  void CreateView(View view);
  void SetViewQuery(std::string_view name, std::string query_sql);
  void DropView(std::string_view name);
  void CreateBundle(Bundle bundle);
  void SetBundlePattern(std::string_view name, std::string pattern_sql);
  void DropBundle(std::string_view name);
  void PutFunction(Function function);
  void DropFunction(std::string_view name);
  // See Catalog::AddType.
  void CreateType(UserType type);
  void AddLabel(std::string_view enumeration, std::string label);
  void DropType(std::string_view name);
  // See Catalog::PutSystem. One that is new, or newly enabled, has seen every change so far.
  void PutSystem(System system, std::size_t position);
  void DropSystem(SystemId id);

  // Change tracking.

  // Good until the State is copied.
  SystemState& system_state(SystemId id) { return state_.mutable_system_state(id); }
  // Gives a time that only writes still to come are later than.
  std::uint64_t CatchUp() {
    if (!state_.tracked_components().empty()) state_.layout().CloseVersion();
    return counters().clock++;
  }
  // Says that nobody will ask which entities lost the tracked component at `time` or before.
  void ForgetLosses(ComponentId id, std::uint64_t time) {
    if (state_.removal_log(id).IsWorthTrimming(time))
      state_.mutable_removal_log(id).Trim(time, state_.BeginWrite());
  }

 private:
  friend class WriteTransaction;

  // What a transaction takes when it first needs it, so that a steady workload allocates nothing.
  struct Scratch {
    UndoLog undo;
    IndexUpdate indexes;
    std::optional<State> indexed;  // as it was when indexes were deferred
    std::vector<StoredTexts> texts;
    std::vector<const void*> cells;
  };

  // Of any transaction but the one that holds `own`.
  bool HasUndoRecords(const Scratch* own) const;
  // For the changes that storage makes of itself: to the rows of a table, or else to entities. An
  // update sets `field`, if there is one.
  ChangePlan& OwnPlan(ChangePlan::Kind kind, std::optional<ComponentId> table = std::nullopt,
                      std::optional<FieldId> field = std::nullopt);

  State state_;
  Touched touched_;
  Touched watched_;
  VerifyChecks verify_checks_;
  std::vector<std::unique_ptr<Scratch>> scratches_;
  std::size_t scratches_in_use_ = 0;
  std::map<std::tuple<ChangePlan::Kind, std::optional<ComponentId>, std::optional<FieldId>>,
           ChangePlan>
      plans_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_STORE_H_
