// How a loop takes one leaf of a struct from its column and back. Nothing here is for users.
//
// A loop loads every member of a row and stores it back, around a callback that the compiler can
// see. For a member that the callback leaves alone, little remains of that.
#ifndef ENTABLE_DETAIL_CARRIER_H_
#define ENTABLE_DETAIL_CARRIER_H_

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/detail/cell.h"
#include "entable/value.h"

namespace entable::detail {

template <typename T>
struct Unwrap {
  using Type = T;
};
template <typename T>
  requires(!HasCodec<std::optional<T>>)
struct Unwrap<std::optional<T>> {
  using Type = T;
};
template <typename T>
using Unwrapped = typename Unwrap<T>::Type;

// One member of one row of a loop.
struct MemberAt {
  void* cells;
  std::uint8_t* nulls;
  std::size_t row;
  std::size_t column;
  internal::LoopRun* loop;
};

// One row of a component whose columns begin at `first`.
struct RowAt {
  [[gnu::always_inline]] MemberAt First() const {
    return {columns[first], nulls[first], row, first, loop};
  }
  [[gnu::always_inline]] RowAt From(std::size_t column) const {
    return {columns, nulls, row, first + column, loop};
  }

  void* const* columns;
  std::uint8_t* const* nulls;
  std::size_t row;
  std::size_t first;
  internal::LoopRun* loop;
};

// What becomes of a row. It is abandoned if anything throws, or the callback is not called.
enum class Ending : std::uint8_t { kLeave, kWrite, kAbandon };

// Carries a member through one call of the callback. Load gives false,
// having told the loop why, if the cell makes no value.
template <typename T>
struct Carrier {
  using Stored = typename Cell<T>::Stored;

  static bool Load(T& member, MemberAt at) {
    member = Cell<T>::FromCell(static_cast<const Stored*>(at.cells)[at.row]);
    return true;
  }
  template <Ending kEnding>
  static void Store(const T& member, MemberAt at) {
    if constexpr (kEnding == Ending::kWrite)
      static_cast<Stored*>(at.cells)[at.row] = Cell<T>::ToCell(member);
  }
};

template <StoredAsNumber T>
struct Carrier<std::optional<T>> {
  using Stored = typename Cell<T>::Stored;

  static bool Load(std::optional<T>& member, MemberAt at) {
    member.emplace(Cell<T>::FromCell(static_cast<const Stored*>(at.cells)[at.row]));
    if (at.nulls[at.row] != 0) member.reset();
    return true;
  }
  template <Ending kEnding>
  static void Store(const std::optional<T>& member, MemberAt at) {
    if constexpr (kEnding == Ending::kWrite) {
      Stored& cell = static_cast<Stored*>(at.cells)[at.row];
      cell = Cell<T>::ToCell(member.value_or(Cell<T>::FromCell(cell)));
      at.nulls[at.row] = member ? 0 : 1;
    }
  }
};

[[gnu::always_inline]] inline bool Accept(const Result<void>& outcome, internal::LoopRun& loop,
                                          std::size_t column) {
  if (!outcome) RefuseCell(loop, column, outcome.error());
  return outcome.has_value();
}

// For a text, a BLOB or an object.
template <typename T>
[[gnu::noinline]] void StoreMember(const T& member, internal::LoopRun& loop, std::size_t column,
                                   std::size_t row) {
  typename Cell<T>::Held held;
  Result<void> failure;
  const void* cell = Cell<T>::Hold(member, held, {{}, &failure});
  if (Accept(failure, loop, column)) StoreCell(loop, column, row, cell);
}

template <typename T>
  requires(!StoredAsNumber<Unwrapped<T>> && !Cell<T>::kField.is_lent)
struct Carrier<T> {
  static bool Load(T& member, MemberAt at) {
    Result<void> failure;
    const bool is_null = Cell<T>::kField.optional && at.nulls[at.row] != 0;
    Cell<T>::Read(member, is_null ? nullptr : &TextAt(at.cells, at.row), {{}, &failure});
    return Accept(failure, *at.loop, at.column);
  }
  template <Ending kEnding>
  static void Store(const T& member, MemberAt at) {
    if constexpr (kEnding == Ending::kWrite) StoreMember(member, *at.loop, at.column, at.row);
  }
};

// A std::string, a std::vector or a std::shared_ptr, optional or not, is not built here. The member
// takes the bits of one that the library lends, from a pure function. So if nothing uses them, the
// compiler drops the call, sees that they come back the same, and nothing is left.
//
// If they come back the same, the library compares what they point at. Otherwise the callback has
// made the value its own, to be stored and destroyed here.
template <typename T>
  requires(Cell<T>::kField.is_lent)
class Carrier<T> {
 public:
  [[gnu::always_inline]] bool Load(T& member, MemberAt at) {
    std::destroy_at(&member);
    Take(BorrowCell(*at.loop, at.column, at.row), &member, kWords);
    return is_loaded_ = true;
  }
  template <Ending kEnding>
  [[gnu::always_inline]] void Store(T& member, MemberAt at) {
    if (kEnding == Ending::kAbandon && !is_loaded_) return;
    is_loaded_ = false;
    const bool is_returned = HasWords(&member, kWords);
    if (is_returned) [[likely]] {
      std::construct_at(&member);
      if (kEnding != Ending::kAbandon) return;
    }
    EndLoan(*at.loop, at.column, at.row, is_returned);
    // Moved, so that the struct's address stays here.
    if constexpr (kEnding == Ending::kWrite)
      StoreMember(T(std::move(member)), *at.loop, at.column, at.row);
  }

 private:
  using Word = std::uintptr_t;
  static constexpr std::make_index_sequence<sizeof(T) / sizeof(Word)> kWords{};

  // A word at a time, since a compiler loses sight of the words in a larger copy.
  [[gnu::always_inline]] static Word WordOf(const void* value, std::size_t i) {
    Word word = 0;
    std::memcpy(&word, static_cast<const std::byte*>(value) + i * sizeof word, sizeof word);
    return word;
  }
  template <std::size_t... Is>
  [[gnu::always_inline]] void Take(const void* lent, void* value,
                                   std::index_sequence<Is...> /*words*/) {
    ((words_[Is] = WordOf(lent, Is)), ...);
    (std::memcpy(static_cast<std::byte*>(value) + Is * sizeof(Word), &words_[Is], sizeof(Word)),
     ...);
  }
  template <std::size_t... Is>
  [[gnu::always_inline]] bool HasWords(const void* value,
                                       std::index_sequence<Is...> /*words*/) const {
    return ((WordOf(value, Is) ^ words_[Is]) | ...) == 0;
  }

  Word words_[kWords.size()] = {};
  bool is_loaded_ = false;
};

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CARRIER_H_
