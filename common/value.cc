#include "entable/value.h"

#include <array>

#include "common/cell_text.h"
#include "common/strings.h"

namespace entable {

std::string_view to_string(Type type) {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"NULL", "BOOL", "INT", "BIGINT", "FLOAT", "DOUBLE", "TEXT", "ENTITY", "OBJECT", "BLOB"});
  const auto index = static_cast<std::size_t>(type);
  return index < kNames.size() ? kNames[index] : "?";
}

std::string to_string(Entity entity) { return to_string(Value(entity)); }

std::string to_string(const Value& value) {
  if (value.is_null()) return "NULL";
  if (value.type() == Type::object) return "<object>";
  std::string text;
  internal::VisitCell(value.type(), [&]<typename T>(T) {
    if constexpr (std::same_as<T, internal::Text>) {
      if (value.type() == Type::text) {
        text = value.text();
      } else {
        internal::AppendBlobText(text, internal::BytesOf(value));
      }
    } else if constexpr (std::same_as<T, internal::Bool>) {
      internal::AppendCell(text, static_cast<internal::Bool>(value.as<bool>()));
    } else {
      internal::AppendCell(text, value.as<T>());
    }
  });
  return text;
}

void Value::throw_wrong_type() const {
  if (is_null()) {
    throw Exception({.code = ErrorCode::type_mismatch,
                     .message = "the value is NULL",
                     .hint = "read it as a std::optional"});
  }
  if (type() == Type::object) {
    throw Exception({.code = ErrorCode::type_mismatch,
                     .message = "the OBJECT holds another C++ type than the one asked for",
                     .hint = "it comes out as the std::shared_ptr<T> that went in"});
  }
  throw Exception({.code = ErrorCode::type_mismatch,
                   .message = internal::Concat("the ", to_string(type()), " value ",
                                               internal::DescribeValue(*this),
                                               " does not convert to the C++ type asked for")});
}

void Value::throw_out_of_range() {
  throw Exception(
      {.code = ErrorCode::out_of_range, .message = "the integer does not fit its type"});
}

}  // namespace entable
