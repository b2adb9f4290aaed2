// How one member of a struct goes to and from its stored cell. Nothing here is for users.
//
// A loop loads every member of a row and stores it back, around a callback that the compiler can
// see. For a number that the callback leaves alone, optional or not, little remains of that. A text
// is copied and compared, and an object's count goes up and down.
#ifndef ENTABLE_INCLUDE_ENTABLE_DETAIL_MEMBER_H_
#define ENTABLE_INCLUDE_ENTABLE_DETAIL_MEMBER_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "entable/detail/calls.h"
#include "entable/value.h"

namespace entable::detail {

template <typename T>
inline constexpr bool kIsOptional = false;
template <typename T>
inline constexpr bool kIsOptional<std::optional<T>> = true;

template <typename T>
inline constexpr bool kIsObject = internal::kIsSharedPtr<T>;

template <typename T>
inline constexpr bool kIsText =
    std::same_as<T, std::string> || std::same_as<T, std::optional<std::string>>;

// The cell of a text. The library checks this layout.
struct TextCell {
  static constexpr std::size_t kInlineBytes = 12;

  const char* data() const {
    if (size <= kInlineBytes) return bytes;
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes + 4, sizeof pointer);
    return pointer;
  }
  std::string_view view() const { return {data(), size}; }

  std::uint32_t size;
  char bytes[kInlineBytes];
};

inline const TextCell& TextAt(const void* cells, std::size_t row) {
  return static_cast<const TextCell*>(cells)[row];
}

template <typename T>
const void* AddressOf(const T& member, [[maybe_unused]] Value*& objects) {
  if constexpr (kIsOptional<T>) {
    return member ? &*member : nullptr;
  } else if constexpr (kIsObject<T>) {
    return member ? &(*objects++ = member) : nullptr;
  } else {
    return &member;
  }
}

// `cell` is nullptr for NULL.
template <typename T>
void ReadMember(T& member, const void* cell) {
  if constexpr (kIsOptional<T>) {
    cell != nullptr ? ReadMember(member.emplace(), cell) : member.reset();
  } else if constexpr (kIsObject<T>) {
    using Object = typename T::element_type;
    if (cell == nullptr) {
      member = nullptr;
    } else if (const auto* owner =
                   FindOwner(cell, &internal::object_type_tag<std::remove_const_t<Object>>)) {
      member = T(*owner, static_cast<Object*>(const_cast<void*>(owner->get())));
    } else {
      member = LoadObject(cell).as<T>();
    }
  } else if constexpr (std::same_as<T, std::string>) {
    member = TextAt(cell, 0).view();
  } else {
    member = *static_cast<const T*>(cell);
  }
}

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
  MemberAt Member(std::size_t i) const {
    return {columns[first + i], nulls[first + i], row, first + i, loop};
  }

  void* const* columns;
  std::uint8_t* const* nulls;
  std::size_t row;
  std::size_t first;
  internal::LoopRun* loop;
};

// Carries a member through the callback. It lasts from one row to the next.
template <typename T>
struct Carrier {
  static void Load(T& member, MemberAt at) { member = static_cast<const T*>(at.cells)[at.row]; }
  template <bool kWrites>
  static void Store(const T& member, MemberAt at) {
    if constexpr (kWrites) static_cast<T*>(at.cells)[at.row] = member;
  }
};

template <typename T>
  requires(!kIsText<T>)
struct Carrier<std::optional<T>> {
  static void Load(std::optional<T>& member, MemberAt at) {
    member.emplace(static_cast<const T*>(at.cells)[at.row]);
    if (at.nulls[at.row] != 0) member.reset();
  }
  template <bool kWrites>
  static void Store(const std::optional<T>& member, MemberAt at) {
    if constexpr (kWrites) {
      T& cell = static_cast<T*>(at.cells)[at.row];
      cell = member.value_or(T(cell));
      at.nulls[at.row] = member ? 0 : 1;
    }
  }
};

template <typename T>
struct Carrier<std::shared_ptr<T>> {
  void Load(std::shared_ptr<T>& member, MemberAt at) {
    ReadMember(member, at.nulls[at.row] != 0 ? nullptr : &TextAt(at.cells, at.row));
    loaded = member.get();
  }
  template <bool kWrites>
  void Store(const std::shared_ptr<T>& member, MemberAt at) const {
    if (kWrites && member.get() != loaded) StoreObject(*at.loop, at.column, at.row, member);
  }

  const T* loaded = nullptr;
};

// Texts that are too long for a std::string itself take turns in one buffer.
template <typename T>
  requires kIsText<T>
struct Carrier<T> {
  static bool IsNull(MemberAt at) { return kIsOptional<T> && at.nulls[at.row] != 0; }
  static std::string* TextOf(T& member) {
    if constexpr (kIsOptional<T>) {
      return member ? &*member : nullptr;
    } else {
      return &member;
    }
  }

  [[gnu::always_inline]] void Load(T& member, MemberAt at) {
    if constexpr (kIsOptional<T>) {
      if (IsNull(at)) return member.reset();
      member.emplace();
    }
    const TextCell& cell = TextAt(at.cells, at.row);
    std::string& text = *TextOf(member);
    if (cell.size > text.capacity()) text = std::move(buffer);
    text.clear();
    text.append(cell.data(), cell.size);
  }
  template <bool kWrites>
  [[gnu::always_inline]] void Store(T& member, MemberAt at) {
    std::string* text = TextOf(member);
    if constexpr (kWrites) {
      const bool same =
          text == nullptr ? IsNull(at) : !IsNull(at) && *text == TextAt(at.cells, at.row).view();
      if (!same) StoreText(*at.loop, at.column, at.row, text);
    }
    if (text != nullptr && text->capacity() > buffer.capacity()) buffer = std::move(*text);
  }

  std::string buffer;
};

}  // namespace entable::detail

#endif  // ENTABLE_INCLUDE_ENTABLE_DETAIL_MEMBER_H_
