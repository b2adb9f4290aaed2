// What ENTABLE_ENUM records of an enum. The code of an enumerator is its place in that list.
// Nothing in entable::detail is for users, and all of it may change.
#ifndef ENTABLE_DETAIL_ENUM_LABELS_H_
#define ENTABLE_DETAIL_ENUM_LABELS_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

// As an argument it makes lookup search the global namespace too.
struct EntableGlobalLookup {};

namespace entable::detail {

template <typename T>
struct Lookup : EntableGlobalLookup {};

template <typename E, std::size_t kSize>
struct EnumDescription {
  // Both as the macro was given them: "game::Mood" and "idle, hunt".
  std::string_view name;
  std::string_view labels;
  std::array<E, kSize> values;
};

template <typename E>
concept LabelledEnum = std::is_enum_v<E> && requires { entable_enum(Lookup<E>()); };

template <LabelledEnum E>
inline constexpr auto kEnum = entable_enum(Lookup<E>());

inline constexpr std::int32_t kNoCode = -1;

// For a list of names with commas between them. The first gives an empty name for kNoCode.
std::string_view NameAt(std::string_view names, std::int32_t position);
std::int32_t PositionOfName(std::string_view names, std::string_view name);

template <LabelledEnum E>
constexpr bool CountsFromZero() {
  std::uint64_t next = 0;
  for (const E value : kEnum<E>.values) {
    if (static_cast<std::uint64_t>(value) != next++) return false;
  }
  return true;
}

// kNoCode if it is not listed.
template <LabelledEnum E>
constexpr std::int32_t CodeOf(E value) {
  constexpr std::size_t kSize = kEnum<E>.values.size();
  if constexpr (CountsFromZero<E>()) {
    return static_cast<std::uint64_t>(value) < kSize ? static_cast<std::int32_t>(value) : kNoCode;
  } else {
    for (std::size_t code = 0; code < kSize; ++code) {
      if (kEnum<E>.values[code] == value) return static_cast<std::int32_t>(code);
    }
    return kNoCode;
  }
}

// The cell of a NULL may hold any code.
template <LabelledEnum E>
constexpr E EnumeratorOf(std::int32_t code) {
  const auto position = static_cast<std::uint32_t>(code);
  const std::uint32_t listed = position < kEnum<E>.values.size() ? position : 0;
  if constexpr (CountsFromZero<E>()) {
    return static_cast<E>(listed);
  } else {
    return kEnum<E>.values[listed];
  }
}

// These two throw Exception for what is not listed.
std::string_view RequireLabel(std::string_view name, std::string_view labels, std::int32_t code);
std::int32_t RequireCode(std::string_view name, std::string_view labels, std::string_view label);

template <LabelledEnum E>
std::string_view LabelOf(E value) {
  return RequireLabel(kEnum<E>.name, kEnum<E>.labels, CodeOf(value));
}
template <LabelledEnum E>
E EnumeratorNamed(std::string_view label) {
  return EnumeratorOf<E>(RequireCode(kEnum<E>.name, kEnum<E>.labels, label));
}

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_ENUM_LABELS_H_
