// Tells whether Value::as would throw, without calling it. Not for users.
#ifndef ENTABLE_DETAIL_CONVERSION_H_
#define ENTABLE_DETAIL_CONVERSION_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "entable/error.h"
#include "entable/value.h"

namespace entable::detail {

Result<void> WrongType(const Value& value);
Result<void> OutOfRange();
Result<void> UnlistedLabel(std::string_view name, std::string_view labels, std::string_view label);
bool HoldsObject(const Value& value, const void* type);

template <typename T>
constexpr bool IsCellType() {
  if constexpr (requires(T t) { t.has_value(); }) {
    return IsCellType<typename T::value_type>();
  } else {
    return std::is_arithmetic_v<T> || std::is_enum_v<T> || internal::kIsSharedPtr<T> ||
           std::same_as<T, std::string> || std::same_as<T, Entity> ||
           std::same_as<T, std::vector<std::byte>>;
  }
}

template <typename T>
constexpr void RequireCellType() {
  static_assert(IsCellType<T>(),
                "rows takes a type for each column, as in rows<Entity, float>(): a bool, a number, "
                "an enum, a std::string, a Blob, an Entity, a std::shared_ptr or a std::optional");
}

template <typename T>
Result<void> CheckConversion(const Value& value) {
  const Type type = value.type();
  const bool is_integer = type == Type::int32 || type == Type::int64;
  bool fits = false;
  if constexpr (requires(T t) { t.has_value(); }) {
    return value.is_null() ? Result<void>() : CheckConversion<typename T::value_type>(value);
  } else if constexpr (internal::kIsSharedPtr<T>) {
    using Object = typename T::element_type;
    fits = value.is_null() || HoldsObject(value, &internal::object_type_tag<Object>) ||
           HoldsObject(value, &internal::object_type_tag<std::remove_const_t<Object>>);
  } else if constexpr (LabelledEnum<T>) {
    fits = type == Type::text;
    if (fits && PositionOfName(kEnum<T>.labels, value.text()) == kNoCode)
      return UnlistedLabel(kEnum<T>.name, kEnum<T>.labels, value.text());
  } else if constexpr (std::is_enum_v<T>) {
    return CheckConversion<std::underlying_type_t<T>>(value);
  } else if constexpr (std::floating_point<T>) {
    fits = is_integer || type == Type::float32 || type == Type::float64;
  } else if constexpr (std::same_as<T, bool>) {
    fits = type == Type::boolean;
  } else if constexpr (std::integral<T>) {
    if (is_integer && !std::in_range<T>(value.as<std::int64_t>())) return OutOfRange();
    fits = is_integer;
  } else {
    fits = type == Value(T()).type();
  }
  return fits ? Result<void>() : WrongType(value);
}

}  // namespace entable::detail

#endif  // ENTABLE_DETAIL_CONVERSION_H_
