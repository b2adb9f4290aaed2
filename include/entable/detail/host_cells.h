// How the host's C++ types pass to and from the engine's columns. Nothing here is for direct use.
//
//   bool                                    BOOL
//   integers and enums that fit 32 bits     INT
//   other integers and enums                BIGINT
//   float, double                           FLOAT, DOUBLE
//   std::string, string_view, const char*   TEXT
//   an enum with ENTABLE_ENUM               TEXT
//   Blob, std::span<const std::byte>        BLOB
//   Entity                                  ENTITY
//   std::shared_ptr<T>                      OBJECT
//   std::optional of one                    the same, and empty for NULL
#ifndef ENTABLE_DETAIL_HOST_CELLS_H_
#define ENTABLE_DETAIL_HOST_CELLS_H_

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "entable/value.h"

namespace entable::internal {

class TextArena;

template <typename T>
inline constexpr bool kIsHostOptional = false;
template <typename T>
inline constexpr bool kIsHostOptional<std::optional<T>> = true;

template <typename T>
concept HostBytes = std::same_as<T, Blob> || std::same_as<T, std::span<const std::byte>>;

template <typename T>
constexpr Type host_type() {
  if constexpr (kIsHostOptional<T>) {
    return host_type<typename T::value_type>();
  } else if constexpr (detail::LabelledEnum<T>) {
    return Type::text;
  } else if constexpr (HostBytes<T>) {
    return Type::blob;
  } else if constexpr (std::is_enum_v<T>) {
    return host_type<std::underlying_type_t<T>>();
  } else if constexpr (std::same_as<T, bool>) {
    return Type::boolean;
  } else if constexpr (std::integral<T>) {
    return std::numeric_limits<T>::digits <= 31 ? Type::int32 : Type::int64;
  } else if constexpr (std::same_as<T, float>) {
    return Type::float32;
  } else if constexpr (std::same_as<T, double>) {
    return Type::float64;
  } else if constexpr (std::same_as<T, Entity>) {
    return Type::entity;
  } else if constexpr (kIsSharedPtr<T>) {
    return Type::object;
  } else {
    static_assert(std::same_as<T, std::string> || std::same_as<T, std::string_view> ||
                      std::same_as<T, const char*>,
                  "no SQL type matches this C++ type; see entable/detail/host_cells.h");
    return Type::text;
  }
}

// The cell of an integer type.
template <typename T>
using HostInteger = std::conditional_t<host_type<T>() == Type::int32, std::int32_t, std::int64_t>;

// Whether an array of T is a column as it stands.
template <typename T>
inline constexpr bool kIsHostCell =
    std::same_as<T, bool> || std::same_as<T, std::int32_t> || std::same_as<T, std::int64_t> ||
    std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Entity>;

// A column of a batch that the engine lends.
struct HostInput {
  bool is_null(std::size_t row) const { return nulls != nullptr && nulls[row] != 0; }

  template <typename T>
  T get(std::size_t row) const {
    if constexpr (kIsHostOptional<T>) {
      return is_null(row) ? T() : T(get<typename T::value_type>(row));
    } else if constexpr (detail::LabelledEnum<T>) {
      return detail::EnumeratorNamed<T>(text(row));
    } else if constexpr (HostBytes<T>) {
      const std::string_view cell = text(row);
      const std::span<const std::byte> bytes = std::as_bytes(std::span(cell));
      return T(bytes.begin(), bytes.end());
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(get<std::underlying_type_t<T>>(row));
    } else if constexpr (std::same_as<T, bool>) {
      return static_cast<const std::uint8_t*>(cells)[row] != 0;
    } else if constexpr (kIsHostCell<T>) {
      return static_cast<const T*>(cells)[row];
    } else if constexpr (std::integral<T>) {
      const auto cell = get<HostInteger<T>>(row);
      const bool fits = static_cast<HostInteger<T>>(static_cast<T>(cell)) == cell;
      if (!fits || (std::is_unsigned_v<T> && cell < 0)) throw_out_of_range(cell);
      return static_cast<T>(cell);
    } else if constexpr (kIsSharedPtr<T>) {
      return object(row).as<T>();
    } else {
      static_assert(!std::is_pointer_v<T>, "take TEXT as std::string_view or std::string");
      return T(text(row));
    }
  }

  std::string_view text(std::size_t row) const;
  Value object(std::size_t row) const;
  [[noreturn]] static void throw_out_of_range(std::int64_t number);

  const void* cells = nullptr;
  const std::uint8_t* nulls = nullptr;
};

// A column of a batch for the host to fill. It starts with no NULL.
struct HostOutput {
  template <typename T>
  void set(std::size_t row, const T& value) const {
    if constexpr (kIsHostOptional<T>) {
      value.has_value() ? set<typename T::value_type>(row, *value) : set_null(row);
    } else if constexpr (detail::LabelledEnum<T>) {
      set_text(row, detail::LabelOf(value));
    } else if constexpr (HostBytes<T>) {
      set_text(row, {reinterpret_cast<const char*>(value.data()), value.size()});
    } else if constexpr (std::is_enum_v<T>) {
      set(row, static_cast<std::underlying_type_t<T>>(value));
    } else if constexpr (kIsHostCell<T>) {
      static_cast<T*>(cells)[row] = value;
    } else if constexpr (std::integral<T> && std::numeric_limits<T>::digits > 63) {
      set(row, Value(value).as<std::int64_t>());
    } else if constexpr (std::integral<T>) {
      set(row, static_cast<HostInteger<T>>(value));
    } else if constexpr (kIsSharedPtr<T>) {
      value != nullptr ? set_object(row, value) : set_null(row);
    } else if constexpr (std::is_pointer_v<T>) {
      value != nullptr ? set_text(row, value) : set_null(row);
    } else {
      set_text(row, value);
    }
  }

  void set_null(std::size_t row) const;
  // Copies the text, which must be UTF-8 unless the column is of BLOBs.
  void set_text(std::size_t row, std::string_view text) const;
  void set_object(std::size_t row, const Value& object) const;

  Type type = Type::null;
  void* cells = nullptr;
  std::uint8_t* nulls = nullptr;
  TextArena* arena = nullptr;
};

}  // namespace entable::internal

#endif  // ENTABLE_DETAIL_HOST_CELLS_H_
