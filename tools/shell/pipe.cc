#include "tools/shell/pipe.h"

#include <simdjson.h>

#include <chrono>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "tools/shared/json.h"
#include "tools/shell/streams.h"

namespace entable::shell {
namespace {

using tools::JsonValue;

using JsonElement = simdjson::dom::element;
using JsonType = simdjson::dom::element_type;

struct Request {
  std::string_view sql;  // in the parser's memory
  std::vector<Value> positional;
  NamedValues named;
};

[[noreturn]] void RefuseRequest(std::string message) {
  throw Exception(
      {.code = ErrorCode::invalid_argument,
       .message = std::move(message),
       .hint = R"(a request is one line, such as {"sql": "SELECT :n", "params": {"n": 1}})"});
}

Value ToParameter(JsonElement json, const std::string& name) {
  switch (json.type()) {
    case JsonType::NULL_VALUE:
      return {};
    case JsonType::BOOL:
      return json.get_bool().value();
    case JsonType::INT64: {
      const std::int64_t number = json.get_int64().value();
      return std::in_range<std::int32_t>(number) ? Value(static_cast<std::int32_t>(number))
                                                 : Value(number);
    }
    case JsonType::UINT64:
      throw Exception({.code = ErrorCode::out_of_range,
                       .message = "parameter " + name + " does not fit a BIGINT",
                       .hint = "write it with a decimal point to pass a DOUBLE"});
    case JsonType::DOUBLE:
      return json.get_double().value();
    case JsonType::STRING:
      return json.get_string().value();
    default:
      RefuseRequest("parameter " + name + " must be a number, a string, true, false or null");
  }
}

void ReadParameters(JsonElement json, Request& request) {
  if (simdjson::dom::object object; json.get(object) == simdjson::SUCCESS) {
    for (const auto [key, value] : object) {
      const std::string name(key);
      request.named[name] = ToParameter(value, name);
    }
  } else if (simdjson::dom::array array; json.get(array) == simdjson::SUCCESS) {
    for (const JsonElement value : array) {
      request.positional.push_back(
          ToParameter(value, std::to_string(request.positional.size() + 1)));
    }
  } else if (!json.is_null()) {
    RefuseRequest(R"("params" must be an object or an array)");
  }
}

Request ReadRequest(simdjson::dom::parser& parser, const std::string& line) {
  JsonElement json;
  const simdjson::error_code error = parser.parse(line).get(json);
  if (error == simdjson::NUMBER_ERROR)
    RefuseRequest("a number in the request is malformed or too large");
  if (error != simdjson::SUCCESS) {
    RefuseRequest(std::string("the request is not JSON: ") + simdjson::error_message(error));
  }
  Request request;
  if (json["sql"].get(request.sql) != simdjson::SUCCESS) {
    RefuseRequest(R"(the request must be an object with a string named "sql")");
  }
  if (JsonElement params; json["params"].get(params) == simdjson::SUCCESS)
    ReadParameters(params, request);
  return request;
}

void PrintReply(const QueryResult& result, std::chrono::nanoseconds time) {
  Print("{");
  tools::PrintResultMembers(result, JsonValue, Print);
  Print(R"(, "micros": )" + JsonValue(static_cast<double>(time.count()) / 1000) + "}\n");
}

void PrintErrorReply(const Error& error) { Print(tools::JsonError(error) + "\n"); }

void Answer(World& world, const Request& request) {
  const auto start = std::chrono::steady_clock::now();
  const Result<QueryResult> result =
      request.named.empty() ? world.query(request.sql, std::span<const Value>(request.positional))
                            : world.query(request.sql, request.named);
  if (!result) return PrintErrorReply(result.error());
  PrintReply(*result, std::chrono::steady_clock::now() - start);
}

}  // namespace

bool ServePipe(World& world) {
  simdjson::dom::parser parser;
  LineReader input;
  for (std::string line; input.Next(line); Flush()) {
    try {
      Answer(world, ReadRequest(parser, line));
    } catch (const Exception& refusal) {
      PrintErrorReply(refusal.error());
    }
  }
  if (!input.error().empty()) Report("<stdin>: error: cannot read: " + input.error());
  return input.error().empty();
}

}  // namespace entable::shell
