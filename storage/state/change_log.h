// When each entity gained, changed and lost one tracked component.
//
// Times come from Counters::clock, and a reader asks for what is later than its own. The marks go
// by entity slot, so moving a row costs nothing here; they take 24 bytes a slot on the pages where
// one was made. A search skips each run of slots in which nothing is new. Changes take the two
// steps of PagedArray.
#ifndef ENTABLE_STORAGE_STATE_CHANGE_LOG_H_
#define ENTABLE_STORAGE_STATE_CHANGE_LOG_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "common/memory.h"
#include "entable/value.h"
#include "storage/page/paged_array.h"

namespace entable::internal {

// What is added counts as changed too.
enum class ChangeKind : std::uint8_t { kAdded, kChanged };

class ChangeLog {
 public:
  struct Mark {
    Entity id;
    std::uint64_t added = 0;
    std::uint64_t changed = 0;
  };
  struct Loss {
    Entity id;
    std::uint64_t time = 0;
  };

  explicit ChangeLog(int page_shift = kMaxPageShift)
      : marks_(sizeof(Mark), page_shift),
        latest_(sizeof(std::uint64_t), page_shift),
        losses_(sizeof(Loss), page_shift) {}

  // Of Marks, by slot; and of Losses, oldest first.
  const PagedArray& marks() const { return marks_; }
  const PagedArray& losses() const { return losses_; }

  // The entities that these three find may have lost the component since, or be dead.
  void Test(std::span<const Entity> ids, ChangeKind kind, std::uint64_t since, Bool* out) const;
  // Appends them in order.
  void Find(ChangeKind kind, std::uint64_t since, Array<Entity>& ids) const;
  // How many slots Find would look at.
  std::size_t SlotsToSearch(std::uint64_t since) const;
  // In order, each once.
  Array<Entity> Removed(std::uint64_t since) const;

  void ReserveMarks(std::span<const Entity> ids);
  void ReserveLosses(std::size_t count);
  void SetMarks(std::span<const Entity> ids, ChangeKind kind, std::uint64_t time) noexcept;
  void AddLosses(std::span<const Entity> ids, std::uint64_t time) noexcept;

  // Whether at least half of the losses are no later than `time`, so that dropping them pays.
  bool IsWorthTrimming(std::uint64_t time) const;
  void TrimLosses(std::uint64_t time);

 private:
  static constexpr std::size_t kRunSlots = 256;

  std::size_t FirstLossAfter(std::uint64_t time) const;

  PagedArray marks_;
  PagedArray latest_;  // the latest time in each run of slots
  PagedArray losses_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_STATE_CHANGE_LOG_H_
