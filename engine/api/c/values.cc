#include "engine/api/c/values.h"

#include <bit>

#include "common/limits.h"
#include "engine/api/c/status.h"

namespace entable::internal {
namespace {

static_assert(static_cast<int>(Type::object) == ENTABLE_OBJECT &&
                  static_cast<int>(Type::blob) == ENTABLE_BLOB,
              "the types' numbers are shared");

Value ValueFromC(const entable_value& value, std::size_t index) {
  switch (value.type) {
    case ENTABLE_NULL:
      return {};
    case ENTABLE_BOOL:
      return value.as.boolean;
    case ENTABLE_INT:
      return value.as.int32;
    case ENTABLE_BIGINT:
      return value.as.int64;
    case ENTABLE_FLOAT:
      return value.as.float32;
    case ENTABLE_DOUBLE:
      return value.as.float64;
    case ENTABLE_TEXT:
      return BytesFromC(value.as.text, Concat("values[", index, ']'));
    case ENTABLE_BLOB: {
      const std::string_view bytes = BytesFromC(value.as.blob, Concat("values[", index, ']'));
      return std::as_bytes(std::span(bytes));
    }
    case ENTABLE_ENTITY:
      return std::bit_cast<Entity>(value.as.entity);
    case ENTABLE_OBJECT:
      Fail(ErrorCode::unsupported,
           Concat("values[", index, "] is an OBJECT, which only C++ can give"));
  }
  Fail(ErrorCode::invalid_argument,
       Concat("values[", index, "] has the unknown type ", value.type));
}

}  // namespace

std::string_view BytesFromC(entable_text bytes, std::string_view what) {
  if (bytes.size == 0) return "";
  if (bytes.size > kMaxTextBytes)
    Fail(ErrorCode::limit, Concat(what, " is longer than ", kMaxTextBytes, " bytes"));
  return {NotNull(bytes.data, "text.data"), bytes.size};
}

std::vector<Value> ValuesFromC(const entable_value* values, std::size_t count) {
  if (count > kMaxParameters) {
    Fail(ErrorCode::limit, Concat("there are more than ", kMaxParameters, " parameter values"));
  }
  std::vector<Value> converted;
  converted.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    converted.push_back(ValueFromC(NotNull(values, "values")[i], i));
  }
  return converted;
}

entable_value CellToC(const Vector& column, std::size_t row) {
  const Type type = column.is_null(row) ? Type::null : column.type;
  const auto code = static_cast<entable_type>(type);
  switch (type) {
    case Type::null:
    case Type::object:
      return {code, {.text = {}}};
    case Type::boolean:
      return {code, {.boolean = column.cells<Bool>()[row] != 0}};
    case Type::int32:
      return {code, {.int32 = column.cells<std::int32_t>()[row]}};
    case Type::int64:
      return {code, {.int64 = column.cells<std::int64_t>()[row]}};
    case Type::float32:
      return {code, {.float32 = column.cells<float>()[row]}};
    case Type::float64:
      return {code, {.float64 = column.cells<double>()[row]}};
    case Type::text:
    case Type::blob:
      return {code, {.text = {column.cells<Text>()[row].data(), column.cells<Text>()[row].size()}}};
    case Type::entity:
      return {code, {.entity = column.cells<Entity>()[row].bits()}};
  }
  Fail(ErrorCode::unsupported, Concat("the C API cannot give a value of type ", to_string(type)));
}

}  // namespace entable::internal
