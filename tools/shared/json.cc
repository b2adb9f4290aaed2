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

void PrintResultMembers(const QueryResult& result, std::string (*json_of)(const Value&),
                        const std::function<void(std::string_view)>& print) {
  const auto print_array = [&](std::size_t size, const auto& print_item) {
    print("[");
    for (std::size_t i = 0; i < size; ++i) {
      if (i > 0) print(", ");
      print_item(i);
    }
    print("]");
  };
  const std::vector<Column>& columns = result.columns();
  print(R"("columns": )");
  print_array(columns.size(), [&](std::size_t i) { print(JsonString(columns[i].name)); });
  print(R"(, "types": )");
  print_array(columns.size(),
              [&](std::size_t i) { print(JsonString(to_string(columns[i].type))); });
  print(R"(, "rows": )");
  print_array(result.row_count(), [&](std::size_t row) {
    print_array(columns.size(), [&](std::size_t i) { print(json_of(result.at(row, i))); });
  });
  print(R"(, "changed": )" + std::to_string(result.changed()) + R"(, "warnings": )");
  print_array(result.warnings().size(),
              [&](std::size_t i) { print(JsonString(result.warnings()[i])); });
}

std::string JsonError(const Error& error) {
  return R"({"error": {"code": )" + JsonString(to_string(error.code)) + R"(, "message": )" +
         JsonString(error.message) + R"(, "hint": )" + JsonString(error.hint) + R"(, "line": )" +
         std::to_string(error.line) + R"(, "column": )" + std::to_string(error.column) + "}}";
}

}  // namespace entable::tools
