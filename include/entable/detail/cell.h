// How a value of one C++ type goes to and from one stored cell. Nothing here is for users.
#ifndef ENTABLE_DETAIL_CELL_H_
#define ENTABLE_DETAIL_CELL_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "entable/codec.h"
#include "entable/detail/calls.h"
#include "entable/detail/conversion.h"
#include "entable/detail/enum_labels.h"
#include "entable/value.h"

namespace entable::detail {

// In these libraries a long string, a vector and a shared pointer hold no address of their own.
#if (defined(__GLIBCXX__) && !defined(_GLIBCXX_DEBUG)) || defined(_LIBCPP_VERSION)
inline constexpr bool kCanLend = true;
#else
inline constexpr bool kCanLend = false;
#endif

// The cell of a text or a BLOB. The library checks this layout.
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

// Where a member's failure goes.
struct Site {
  void Note(const Result<void>& outcome) const {
    if (!outcome && *failure) *failure = InMember(member, outcome.error());
  }

  std::string_view member;
  Result<void>* failure;  // may be nullptr for reading a number or a text
};

template <typename T>
concept HasCodec = requires(const T& value, std::span<const std::byte> bytes) {
  { Codec<T>::encode(value) } -> std::convertible_to<Blob>;
  { Codec<T>::decode(bytes) } -> std::convertible_to<std::optional<T>>;
};

template <typename T>
inline constexpr bool kIsPlainVector = false;
template <typename T>
inline constexpr bool kIsPlainVector<std::vector<T>> =
    std::is_trivially_copyable_v<T> && !std::is_pointer_v<T> && !std::same_as<T, bool>;

template <typename T>
concept StoredAsBlob = HasCodec<T> || kIsPlainVector<T>;

template <typename T>
concept StoredAsNumber = !HasCodec<T> && !std::is_const_v<T> && sizeof(T) <= sizeof(std::int64_t) &&
                         (std::integral<T> || std::is_enum_v<T> || std::same_as<T, float> ||
                          std::same_as<T, double> || std::same_as<T, Entity>);

// Each Cell has kField; Hold, which gives what a call's `cells` has for the value, with the help of
// a Held that lasts as long; and Read, which takes the address of a stored cell.
template <typename T>
struct Cell {};

template <typename T>
constexpr FieldType NumberField() {
  if constexpr (LabelledEnum<T>) {
    return {.type = Type::int32, .bounds = {{0, kEnum<T>.values.size() - 1}}, .is_enum = true};
  } else if constexpr (std::same_as<T, bool>) {
    return {.type = Type::boolean, .has_span = true};
  } else if constexpr (std::is_enum_v<T>) {
    using Integer = std::underlying_type_t<T>;
    return NumberField<std::conditional_t<std::same_as<Integer, bool>, std::uint8_t, Integer>>();
  } else if constexpr (std::integral<T>) {
    using Limits = std::numeric_limits<T>;
    const Type type = Limits::digits <= 31 ? Type::int32 : Type::int64;
    if (Limits::digits == 31 || Limits::digits >= 63) return {.type = type, .has_span = true};
    return {.type = type,
            .bounds = {{static_cast<std::int64_t>(Limits::min()),
                        static_cast<std::int64_t>(Limits::max())}}};
  } else {
    return {.type = std::same_as<T, float>    ? Type::float32
                    : std::same_as<T, double> ? Type::float64
                                              : Type::entity,
            .has_span = true};
  }
}

template <StoredAsNumber T>
struct Cell<T> {
  static constexpr FieldType kField = NumberField<T>();
  using Stored = std::conditional_t<
      kField.has_span, T,
      std::conditional_t<kField.type == Type::int32, std::int32_t, std::int64_t>>;
  struct Nothing {};
  using Held = std::conditional_t<kField.has_span, Nothing, Stored>;

  static Stored ToCell(T value) {
    if constexpr (LabelledEnum<T>) {
      return CodeOf(value);
    } else {
      return static_cast<Stored>(value);  // NOLINT(bugprone-signed-char-misuse): it is a number
    }
  }
  // The library sees to it that the cell is within kField.bounds.
  static T FromCell(Stored cell) {
    if constexpr (LabelledEnum<T>) {
      return EnumeratorOf<T>(cell);
    } else {
      return static_cast<T>(cell);
    }
  }

  static const void* Hold(const T& value, [[maybe_unused]] Held& held, [[maybe_unused]] Site site) {
    if constexpr (kField.has_span) {
      return &value;
    } else {
      held = ToCell(value);
      if constexpr (LabelledEnum<T>) {
        if (held == kNoCode) site.Note(UnlistedEnumerator(kEnum<T>.name, kEnum<T>.labels));
      }
      return &held;
    }
  }
  static void Read(T& value, const void* cell, Site /*site*/) {
    value = FromCell(*static_cast<const Stored*>(cell));
  }
};

template <>
struct Cell<std::string> {
  static constexpr FieldType kField = {.type = Type::text, .is_lent = kCanLend};
  using Held = std::string_view;

  static const void* Hold(const std::string& value, Held& held, Site /*site*/) {
    return &(held = value);
  }
  static void Read(std::string& value, const void* cell, Site /*site*/) {
    value = TextAt(cell, 0).view();
  }
};

template <StoredAsBlob T>
struct Cell<T> {
  static constexpr FieldType kField = [] {
    if constexpr (HasCodec<T>) {
      return FieldType{.type = Type::blob};
    } else {
      using Element = typename T::value_type;
      return FieldType{.type = Type::blob,
                       .is_lent = kCanLend && alignof(Element) <= __STDCPP_DEFAULT_NEW_ALIGNMENT__,
                       .element_bytes = sizeof(Element)};
    }
  }();
  struct Held {
    std::string_view bytes;
    Blob encoded;
  };

  static Result<void> Encode(const T& value, Held& held) {
    const auto point_at = [&](const auto& elements) {
      held.bytes = {reinterpret_cast<const char*>(elements.data()),
                    std::span(elements).size_bytes()};
      return true;
    };
    if constexpr (HasCodec<T>) {
      return RunCodec([&] { return point_at(held.encoded = Codec<T>::encode(value)); });
    } else {
      point_at(value);
      return {};
    }
  }
  static Result<void> Decode(std::string_view bytes, T& value) {
    if constexpr (HasCodec<T>) {
      return RunCodec([&] {
        std::optional<T> decoded = Codec<T>::decode(std::as_bytes(std::span(bytes)));
        if (!decoded) return false;
        value = *std::move(decoded);
        return true;
      });
    } else {
      constexpr std::size_t kElementBytes = sizeof(typename T::value_type);
      if (bytes.size() % kElementBytes != 0) return PartialElement(bytes.size(), kElementBytes);
      value.resize(bytes.size() / kElementBytes);
      if (!bytes.empty()) std::memcpy(static_cast<void*>(value.data()), bytes.data(), bytes.size());
      return {};
    }
  }

  static const void* Hold(const T& value, Held& held, Site site) {
    site.Note(Encode(value, held));
    return &held.bytes;
  }
  static void Read(T& value, const void* cell, Site site) {
    site.Note(Decode(TextAt(cell, 0).view(), value));
  }

 private:
  template <typename Step>
  static Result<void> RunCodec(Step step) {
    return CallCodec([](void* function) { return (*static_cast<Step*>(function))(); }, &step);
  }
};

template <typename T>
  requires(!HasCodec<std::shared_ptr<T>>)
struct Cell<std::shared_ptr<T>> {
  static constexpr FieldType kField = {
      .type = Type::object,
      .optional = true,
      .is_lent = kCanLend,
      .object_types = {&internal::object_type_tag<std::remove_const_t<T>>,
                       &internal::object_type_tag<T>}};
  using Held = Value;

  static const void* Hold(const std::shared_ptr<T>& value, Held& held, Site /*site*/) {
    return value ? &(held = value) : nullptr;
  }
  static void Read(std::shared_ptr<T>& value, const void* cell, Site site) {
    if (cell == nullptr) return value.reset();
    const auto* owner = FindOwner(cell, kField);
    if (owner == nullptr) return site.Note(WrongType(LoadObject(cell)));
    value = std::const_pointer_cast<T>(std::static_pointer_cast<const T>(*owner));
  }
};

template <typename T>
concept HasCell = requires { Cell<T>::kField; };

template <HasCell T>
  requires(!Cell<T>::kField.optional && !HasCodec<std::optional<T>>)
struct Cell<std::optional<T>> {
  static constexpr FieldType kField = [] {
    FieldType field = Cell<T>::kField;
    field.optional = true;
    field.has_span = false;
    return field;
  }();
  using Held = typename Cell<T>::Held;

  static const void* Hold(const std::optional<T>& value, Held& held, Site site) {
    return value ? Cell<T>::Hold(*value, held, site) : nullptr;
  }
  static void Read(std::optional<T>& value, const void* cell, Site site) {
    cell != nullptr ? Cell<T>::Read(value.emplace(), cell, site) : value.reset();
  }
};

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CELL_H_
