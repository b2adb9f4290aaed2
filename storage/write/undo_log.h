// The before-images of one write transaction. Each takes time and memory in proportion to what it
// saves, and putting them back allocates nothing.
//
// They point into the State. So while there are any, only Checkpoint may copy it, and a table is
// trimmed only at the end. IndexUpdate has those of indexes.
#ifndef ENTABLE_STORAGE_WRITE_UNDO_LOG_H_
#define ENTABLE_STORAGE_WRITE_UNDO_LOG_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

class UndoLog {
 public:
  bool has_records() const { return undos_ != nullptr; }
  bool has_checkpoint() const { return checkpoint_.has_value(); }

  // The whole State, which makes later records needless.
  const State& Checkpoint(const State& state) {
    return checkpoint_ ? *checkpoint_ : checkpoint_.emplace(state);
  }
  // Of a value that is cheap to copy.
  template <typename T>
  void Save(T& value) {
    Defer(undos_, [&value, old = value]() mutable { value = std::move(old); });
  }
  // The array's size, and these of its rows, which it reserves.
  void SaveCells(PagedArray& array, Selection rows, const WriteStamp& stamp);
  // By sharing it. REQUIRES: it is shared already, or is about to be replaced.
  void SavePage(PagedArray& array, std::size_t page, const WriteStamp& stamp);
  // The size of a table that is about to have `new_size`.
  void SaveSize(Table& table, std::size_t new_size);
  // For rows that are to be saved. It lasts as long as the records.
  std::span<std::uint32_t> NewList(std::size_t rows) {
    return {Allocate<std::uint32_t>(rows), rows};
  }

  // Either empties the log.
  void Undo(State& state) noexcept;
  void Forget() noexcept;

 private:
  // A function that waits in the log's own memory. `end` destroys it, having called it or not.
  struct Action {
    Action* earlier;
    void (*end)(Action* action, bool calls);
  };

  template <typename Function>
  void Defer(Action*& list, Function function) {
    struct Held : Action {
      Function function;
    };
    const auto end = [](Action* action, bool calls) {
      if (calls) static_cast<Held*>(action)->function();
      static_cast<Held*>(action)->~Held();
    };
    list = new (Allocate<Held>(1)) Held{{list, end}, std::move(function)};
  }
  static void EndAll(Action*& list, bool calls) noexcept {
    while (Action* action = list) {
      list = action->earlier;
      action->end(action, calls);
    }
  }
  template <typename T>
  T* Allocate(std::size_t count) {
    ENTABLE_ASSERT(!checkpoint_);
    const std::size_t bytes = (count * sizeof(T) + 7) / 8 * 8;
    if (bytes > room_.size()) AddChunk(bytes);
    return reinterpret_cast<T*>(std::exchange(room_, room_.subspan(bytes)).data());
  }
  void AddChunk(std::size_t bytes);

  Action* undos_ = nullptr;
  Action* cleanups_ = nullptr;
  std::vector<Array<std::byte>> chunks_;
  std::span<std::byte> room_;  // in the last of them
  StoredTexts handles_;        // a reference to each that was saved
  std::optional<State> checkpoint_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_UNDO_LOG_H_
