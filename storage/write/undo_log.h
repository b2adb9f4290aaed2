// The before-images of one write transaction, newest last. Each takes time and memory in proportion
// to what it saves, and putting them back allocates nothing.
//
// The records point into the State. So while there are any, only Checkpoint may copy it, and what
// would free memory that they need waits for the end: trimming a table, and rebalancing an index.
#ifndef ENTABLE_STORAGE_WRITE_UNDO_LOG_H_
#define ENTABLE_STORAGE_WRITE_UNDO_LOG_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "storage/state/state.h"

namespace entable::internal {

class UndoLog {
 public:
  bool has_records() const { return !records_.empty(); }
  bool has_checkpoint() const { return checkpoint_.has_value(); }

  // The whole State, which makes later records needless.
  const State& Checkpoint(const State& state) {
    return checkpoint_ ? *checkpoint_ : checkpoint_.emplace(state);
  }
  // The array's size, and these of its rows, which it reserves.
  void SaveCells(PagedArray& array, Selection rows, const WriteStamp& stamp);
  // By sharing it. REQUIRES: it is shared already, or is about to be replaced.
  void SavePage(PagedArray& array, std::size_t page, const WriteStamp& stamp);
  // The size of a table that is about to have `new_size`.
  void SaveSize(Table& table, std::size_t new_size);
  void SaveHead(Directory& directory);
  // By sharing it.
  void SaveIndex(Index& index);
  // These make the change too.
  void Insert(Index& index, EntryView entry);
  void Erase(Index& index, EntryView entry);

  // Either empties the log.
  void Undo(State& state) noexcept;
  void Forget() noexcept;

 private:
  enum class Kind : std::uint8_t { kCells, kPage, kSize, kHead, kIndex, kInserted, kErased };
  struct Record {
    Kind kind;
    // For kCells, whether NULL flags follow the cells. For an entry, whether to rebalance.
    bool flag = false;
    std::uint32_t size = 0;
    void* object;
    Selection rows = {};
    std::byte* data = nullptr;
    std::uint32_t handles = 0;  // how many `data` begins with, each of which the log holds
  };

  // Both make sure that Push cannot fail.
  std::byte* Allocate(std::size_t bytes);
  Record EntryRecord(Kind kind, Index& index, EntryView entry);
  void Push(const Record& record) noexcept;
  static EntryView EntryOf(const Record& record);
  static std::span<const Text> HandlesOf(const Record& record);
  static void RestoreCells(const Record& record) noexcept;

  Array<Record> records_;
  std::vector<Array<std::byte>> chunks_;
  std::vector<PagedArray::Page> pages_;
  std::vector<Index> indexes_;
  std::optional<State> checkpoint_;
};

}  // namespace entable::internal

#endif  // ENTABLE_STORAGE_WRITE_UNDO_LOG_H_
