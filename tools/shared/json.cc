#include "tools/shared/json.h"

#include <cmath>

#include "entable/detail/strings.h"

namespace entable::tools {

std::string JsonString(std::string_view text) {
  std::string json;
  internal::AppendJsonString(json, text);
  return json;
}

std::string JsonValue(const Value& value) {
  if (value.is_null()) return "null";
  const Type type = value.type();
  const bool is_float = type == Type::float32 || type == Type::float64;
  const bool is_string = type == Type::text || type == Type::blob || type == Type::entity ||
                         (is_float && !std::isfinite(value.as<double>()));
  return is_string ? JsonString(to_string(value)) : to_string(value);
}

}  // namespace entable::tools
