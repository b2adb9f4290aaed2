// The strings, vectors or shared pointers that a loop lends for one column: see Carrier, in
// entable/detail/carrier.h. Each row of a run has a slot, which is filled only if it is asked for.
//
// Lending cannot fail. The cells are surveyed first, for the longest value and for any that the
// member cannot hold, and the slots are given room. They take up to 100 bytes a row of a page, or
// 1 MB for long values, and last as long as the loop's plan.
#ifndef ENTABLE_ENGINE_API_TYPED_LENDER_H_
#define ENTABLE_ENGINE_API_TYPED_LENDER_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/assert.h"
#include "common/limits.h"
#include "common/vector.h"
#include "entable/detail/calls.h"

namespace entable::internal {

struct CellSurvey {
  std::optional<std::uint64_t> version;
  std::size_t longest = 0;
  // The first that the member cannot hold, if any.
  Result<void> fit;
};

CellSurvey SurveyCells(const detail::FieldType& member, const Vector& cells, std::size_t count);

class Lender {
 public:
  explicit Lender(const detail::FieldType& member) : member_(member) {}

  void Expect(std::size_t longest);
  // Gives how many rows the next run may have, which is `rows` at most.
  std::size_t MakeRoom(std::size_t rows);
  // Begins that run. `nulls` may be nullptr.
  void Open(const Text* cells, const Bool* nulls) {
    cells_ = cells;
    nulls_ = nulls;
  }
  const void* Lend(std::size_t row) noexcept {
    if (nulls_ != nullptr && nulls_[row] != 0) return LendNull();
    is_lent_[row] = 1;
    first_lent_ = std::min(first_lent_, row);
    end_lent_ = std::max(end_lent_, row + 1);
    if (member_.type == Type::text) return Fill(texts_[row], cells_[row]);
    return member_.type == Type::blob ? Fill(blobs_[row], cells_[row]) : LendObject(row);
  }
  void End(std::size_t row, bool is_returned) noexcept;
  // Ends all loans. If `compares`, calls store(row, bytes) for those that differ from their cells.
  template <typename Store>
  void Settle(bool compares, const Store& store) noexcept {
    const auto compare = [&](std::size_t row, const auto& value) {
      const std::string_view bytes(reinterpret_cast<const char*>(value.data()), value.size());
      if (bytes != cells_[row].view()) store(row, bytes);
    };
    const std::size_t end = std::exchange(end_lent_, 0);
    for (std::size_t row = std::exchange(first_lent_, kMostSlots); row < end; ++row) {
      if (std::exchange(is_lent_[row], 0) == 0) continue;
      if (member_.type == Type::object) {
        objects_[row].reset();
      } else if (compares) {
        member_.type == Type::text ? compare(row, *texts_[row]) : compare(row, *blobs_[row]);
      }
    }
  }
  // For the end of a loop.
  void Shrink() noexcept;

 private:
  static constexpr std::size_t kMostSlots = kBatchRows;
  // A shorter string might keep its text inside itself.
  static constexpr std::size_t kLeastRoom = sizeof(std::string);

  template <typename Bytes>
  const void* Fill(std::optional<Bytes>& slot, const Text& cell) noexcept {
    ENTABLE_ASSERT(slot->capacity() >= std::max(cell.size(), kLeastRoom));
    if (slot->size() != cell.size()) slot->resize(cell.size());
    std::memcpy(slot->data(), cell.data(), cell.size());
    return member_.optional ? static_cast<const void*>(&slot) : &*slot;
  }
  const void* LendNull() const noexcept;
  [[gnu::noinline]] const void* LendObject(std::size_t row) noexcept;
  // Calls visit(slots).
  template <typename Visit>
  void VisitSlots(const Visit& visit);

  detail::FieldType member_;
  std::size_t room_ = 0;   // in bytes
  std::size_t ready_ = 0;  // how many slots, from the first, are known to have it
  // One of these has the slots.
  std::vector<std::optional<std::string>> texts_;
  std::vector<std::optional<Blob>> blobs_;
  std::vector<std::shared_ptr<const void>> objects_;
  const Text* cells_ = nullptr;
  const Bool* nulls_ = nullptr;
  Array<Bool> is_lent_;
  // None outside these is.
  std::size_t first_lent_ = kMostSlots;
  std::size_t end_lent_ = 0;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_API_TYPED_LENDER_H_
