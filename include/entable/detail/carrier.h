// How a loop takes one leaf of a struct from its column and back. Nothing here is for users.
//
// A loop loads every member of a row and stores it back, around a callback that the compiler can
// see. For a number that the callback leaves alone, optional or not, little remains of that. A text
// is copied and compared, and an object's count goes up and down.
#ifndef ENTABLE_DETAIL_CARRIER_H_
#define ENTABLE_DETAIL_CARRIER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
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
template <typename T>
inline constexpr bool kIsOptional = !std::same_as<Unwrapped<T>, T>;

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
  MemberAt First() const { return {columns[first], nulls[first], row, first, loop}; }
  RowAt From(std::size_t column) const { return {columns, nulls, row, first + column, loop}; }

  void* const* columns;
  std::uint8_t* const* nulls;
  std::size_t row;
  std::size_t first;
  internal::LoopRun* loop;
};

// Carries a member through the callback. It lasts from one row to the next. Load gives false,
// having told the loop why, if the cell makes no value.
template <typename T>
struct Carrier {
  using Stored = typename Cell<T>::Stored;

  static bool Load(T& member, MemberAt at) {
    member = Cell<T>::FromCell(static_cast<const Stored*>(at.cells)[at.row]);
    return true;
  }
  template <bool kWrites>
  static void Store(const T& member, MemberAt at) {
    if constexpr (kWrites) static_cast<Stored*>(at.cells)[at.row] = Cell<T>::ToCell(member);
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
  template <bool kWrites>
  static void Store(const std::optional<T>& member, MemberAt at) {
    if constexpr (kWrites) {
      Stored& cell = static_cast<Stored*>(at.cells)[at.row];
      cell = Cell<T>::ToCell(member.value_or(Cell<T>::FromCell(cell)));
      at.nulls[at.row] = member ? 0 : 1;
    }
  }
};

template <typename T>
  requires(Cell<T>::kField.type == Type::object)
struct Carrier<T> {
  bool Load(T& member, MemberAt at) {
    Result<void> failure;
    Cell<T>::Read(member, at.nulls[at.row] != 0 ? nullptr : &TextAt(at.cells, at.row),
                  {{}, failure});
    failure.value();
    loaded = member.get();
    return true;
  }
  template <bool kWrites>
  void Store(const T& member, MemberAt at) const {
    if (kWrites && member.get() != loaded) StoreObject(*at.loop, at.column, at.row, member);
  }

  const typename T::element_type* loaded = nullptr;
};

// What the carriers of texts and BLOBs share.
template <typename T>
struct BytesCarrier {
  static bool IsNull(MemberAt at) { return kIsOptional<T> && at.nulls[at.row] != 0; }
  // nullptr for NULL.
  static Unwrapped<T>* ValueOf(T& member) {
    if constexpr (kIsOptional<T>) {
      return member ? &*member : nullptr;
    } else {
      return &member;
    }
  }
  // The same, once an optional member is as empty or full as its cell.
  static Unwrapped<T>* Open(T& member, [[maybe_unused]] MemberAt at) {
    if constexpr (kIsOptional<T>) {
      member.reset();
      if (!IsNull(at)) member.emplace();
    }
    return ValueOf(member);
  }
  [[gnu::always_inline]] static void StoreIfChanged(std::optional<std::string_view> bytes,
                                                    MemberAt at) {
    const bool same = bytes ? !IsNull(at) && *bytes == TextAt(at.cells, at.row).view() : IsNull(at);
    if (!same) StoreBytes(*at.loop, at.column, at.row, bytes);
  }
};

// Texts that are too long for a std::string itself take turns in one buffer.
template <typename T>
  requires std::same_as<Unwrapped<T>, std::string>
struct Carrier<T> : BytesCarrier<T> {
  [[gnu::always_inline]] bool Load(T& member, MemberAt at) {
    std::string* text = this->Open(member, at);
    if (text == nullptr) return true;
    const TextCell& cell = TextAt(at.cells, at.row);
    if (cell.size > text->capacity()) *text = std::move(buffer);
    text->clear();
    text->append(cell.data(), cell.size);
    return true;
  }
  template <bool kWrites>
  [[gnu::always_inline]] void Store(T& member, MemberAt at) {
    std::string* text = this->ValueOf(member);
    if constexpr (kWrites)
      this->StoreIfChanged(text != nullptr ? std::optional<std::string_view>(*text) : std::nullopt,
                           at);
    if (text != nullptr && text->capacity() > buffer.capacity()) buffer = std::move(*text);
  }

  std::string buffer;
};

// So do vectors.
template <typename T>
  requires(Cell<T>::kField.type == Type::blob)
struct Carrier<T> : BytesCarrier<T> {
  using Inner = Unwrapped<T>;

  bool Load(T& member, MemberAt at) {
    Inner* value = this->Open(member, at);
    if (value == nullptr) return true;
    if constexpr (kIsPlainVector<Inner>) value->swap(buffer);
    return Accept(Cell<Inner>::Decode(TextAt(at.cells, at.row).view(), *value), at);
  }
  template <bool kWrites>
  void Store(T& member, MemberAt at) {
    Inner* value = this->ValueOf(member);
    if (kWrites && value == nullptr) this->StoreIfChanged(std::nullopt, at);
    if (value == nullptr) return;
    if (kWrites && Accept(Cell<Inner>::Encode(*value, held), at))
      this->StoreIfChanged(held.bytes, at);
    if constexpr (kIsPlainVector<Inner>) value->swap(buffer);
  }

  static bool Accept(const Result<void>& outcome, MemberAt at) {
    if (!outcome) RefuseCell(*at.loop, at.column, outcome.error());
    return outcome.has_value();
  }

  typename Cell<Inner>::Held held;
  std::conditional_t<kIsPlainVector<Inner>, Inner, bool> buffer = {};
};

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CARRIER_H_
