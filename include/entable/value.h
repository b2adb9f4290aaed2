// SQL types, entity ids and single values. All are plain values that any thread may copy.
//
// An OBJECT value shares the ownership of a host object with the rows, snapshots and results that
// hold it. The last of them to go releases it, on the thread where that happens. A destructor
// that uses the world while a statement is still running gets ErrorCode::misuse.
#ifndef ENTABLE_VALUE_H_
#define ENTABLE_VALUE_H_

#include <compare>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "entable/detail/enum_labels.h"
#include "entable/detail/object_ref.h"
#include "entable/error.h"

namespace entable {

// `null` is the type of a NULL that nothing gives another type.
enum class Type : std::uint8_t {
  null,
  boolean,
  int32,
  int64,
  float32,
  float64,
  text,
  entity,
  object,
  blob
};

// The name in SQL, such as "BIGINT".
std::string_view to_string(Type type);

// The bytes of a BLOB.
using Blob = std::vector<std::byte>;

// A slot and the number of times that it has been reused. An id never names a later entity, unless
// a rollback or a restore has undone its making, and Entity{} names none. Ids order by slot, then
// generation.
class Entity {
 public:
  constexpr Entity() = default;
  constexpr Entity(std::uint32_t slot, std::uint32_t generation)
      : bits_(std::uint64_t{slot} << 32 | generation) {}

  constexpr std::uint32_t slot() const { return static_cast<std::uint32_t>(bits_ >> 32); }
  constexpr std::uint32_t generation() const { return static_cast<std::uint32_t>(bits_); }
  constexpr std::uint64_t bits() const { return bits_; }

  friend constexpr auto operator<=>(Entity, Entity) = default;

 private:
  std::uint64_t bits_ = 0;
};

// "#12", or "#12v3" once the slot has been reused.
std::string to_string(Entity entity);

namespace internal {
struct ValueAccess;
}  // namespace internal

class Value {
 public:
  Value() = default;  // NULL
  Value(std::nullopt_t) {}
  Value(std::nullptr_t) {}
  Value(float value) : data_(value) {}
  Value(double value) : data_(value) {}
  Value(std::string value) : data_(std::move(value)) {}
  Value(std::string_view value) : data_(std::string(value)) {}
  Value(const char* value) {
    if (value != nullptr) data_ = std::string(value);
  }
  Value(Entity value) : data_(value) {}
  Value(Blob value) : data_(std::move(value)) {}
  Value(std::span<const std::byte> value) : data_(Blob(value.begin(), value.end())) {}

  // An OBJECT, or NULL for a null pointer.
  template <typename T>
  Value(std::shared_ptr<T> object) {
    if (object != nullptr) {
      data_ = internal::ObjectRef(std::move(object), &internal::object_type_tag<T>);
    }
  }

  // An unsigned value above the largest BIGINT throws Exception.
  template <std::integral T>
  Value(T value) {
    if constexpr (std::same_as<T, bool>) {
      data_ = value;
    } else if constexpr (std::numeric_limits<T>::digits <= 31) {
      data_ = static_cast<std::int32_t>(value);
    } else {
      if (!std::in_range<std::int64_t>(value)) throw_out_of_range();
      data_ = static_cast<std::int64_t>(value);
    }
  }

  // An integer; with ENTABLE_ENUM, its label. A value that has none throws Exception.
  template <typename T>
    requires std::is_enum_v<T>
  Value(T value) {
    if constexpr (detail::LabelledEnum<T>) {
      data_ = std::string(detail::LabelOf(value));
    } else {
      *this = Value(static_cast<std::underlying_type_t<T>>(value));
    }
  }

  template <typename T>
  Value(const std::optional<T>& value) : Value(value ? Value(*value) : Value()) {}

  Type type() const noexcept { return static_cast<Type>(data_.index()); }
  bool is_null() const noexcept { return type() == Type::null; }

  // The value as bool, an integer, an enum, float, double, std::string, Blob or Entity, or as a
  // std::optional of one, which is empty for NULL. Integers convert to any number that holds them,
  // and float and double to each other. An OBJECT comes out as the std::shared_ptr<T> that went in,
  // or one to const T, and NULL as a null pointer. Anything else throws Exception.
  template <typename T>
  T as() const {
    if constexpr (requires(T t) { t.has_value(); }) {
      return is_null() ? T() : T(as<typename T::value_type>());
    } else if constexpr (internal::kIsSharedPtr<T>) {
      return is_null() ? nullptr : object<typename T::element_type>();
    } else if constexpr (detail::LabelledEnum<T>) {
      return detail::EnumeratorNamed<T>(text());
    } else if constexpr (std::is_enum_v<T>) {
      return static_cast<T>(as<std::underlying_type_t<T>>());
    } else if constexpr (std::floating_point<T>) {
      if (const auto* value = std::get_if<float>(&data_)) return *value;
      if (const auto* value = std::get_if<double>(&data_)) return static_cast<T>(*value);
      return static_cast<T>(as<std::int64_t>());
    } else if constexpr (std::integral<T> && !std::same_as<T, bool>) {
      const std::int64_t value = type() == Type::int32 ? get<std::int32_t>() : get<std::int64_t>();
      if (!std::in_range<T>(value)) throw_out_of_range();
      return static_cast<T>(value);
    } else {
      static_assert(!std::same_as<T, std::string_view>,
                    "text() gives a view; a row's would dangle");
      return get<T>();
    }
  }

  // The text of a TEXT value, valid while this Value is unchanged. Throws Exception otherwise.
  std::string_view text() const { return get<std::string>(); }
  // The same for a BLOB.
  std::span<const std::byte> blob() const { return get<Blob>(); }

  // Same type and same value, as C++ compares them.
  friend bool operator==(const Value&, const Value&) = default;

 private:
  friend struct internal::ValueAccess;

  template <typename T>
  std::shared_ptr<T> object() const {
    const auto& held = get<internal::ObjectRef>();
    auto found = held.get(&internal::object_type_tag<std::remove_const_t<T>>);
    if (found == nullptr) found = held.get(&internal::object_type_tag<T>);
    if (found == nullptr) throw_wrong_type();
    return std::const_pointer_cast<T>(std::static_pointer_cast<const T>(std::move(found)));
  }
  template <typename T>
  const T& get() const {
    const T* value = std::get_if<T>(&data_);
    if (value == nullptr) throw_wrong_type();
    return *value;
  }
  [[noreturn]] void throw_wrong_type() const;
  [[noreturn]] static void throw_out_of_range();

  std::variant<std::monostate, bool, std::int32_t, std::int64_t, float, double, std::string, Entity,
               internal::ObjectRef, Blob>
      data_;
};

// As CAST(value AS TEXT) gives it, and "NULL" for NULL. Floats take the shortest form that reads
// back exactly, or are "NaN", "Infinity" or "-Infinity". An OBJECT is "<object>", and a BLOB
// \x and two hexadecimal digits a byte.
std::string to_string(const Value& value);

}  // namespace entable

template <>
struct std::hash<entable::Entity> {
  std::size_t operator()(entable::Entity entity) const noexcept {
    return entity.bits() >> 32 ^ entity.bits() << 32;
  }
};

#endif  // ENTABLE_VALUE_H_
