#include "tools/explorer/reply.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "tools/explorer/limits.h"
#include "tools/shared/json.h"

namespace entable::explorer {
namespace {

using tools::JsonString;
using tools::JsonValue;

class JsonWriter {
 public:
  bool full() const { return json_.size() >= kReplyBytes; }
  std::string Take() { return std::move(json_); }

  JsonWriter& Key(std::string_view name) {
    json_ += (json_.empty() ? "" : ",") + JsonString(name) + ":";
    return *this;
  }

  void Text(std::string_view text) {
    std::size_t end = full() ? 16 : kMaxShownTextBytes;
    if (text.size() <= end) return void(json_ += JsonString(text));
    while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
    json_ += JsonString(std::string(text.substr(0, end)) + "…");
  }

  void Cell(const Value& value) {
    if (value.type() == Type::text) return Text(value.text());
    if (value.type() == Type::blob) {
      return Text(
          to_string(Value(value.blob().first(std::min(value.blob().size(), kMaxShownTextBytes)))));
    }
    constexpr std::int64_t kExact = std::int64_t{1} << 53;  // JavaScript rounds beyond it
    const std::int64_t number = value.type() == Type::int64 ? value.as<std::int64_t>() : 0;
    json_ += number > kExact || number < -kExact ? JsonString(to_string(value)) : JsonValue(value);
  }

  template <typename WriteItem>
  void Array(std::size_t size, const WriteItem& write_item) {
    ArrayWhile([&](std::size_t i) { return i < size; }, write_item);
  }

  // Returns the number of items.
  template <typename HasItem, typename WriteItem>
  std::size_t ArrayWhile(const HasItem& has_item, const WriteItem& write_item) {
    json_ += '[';
    std::size_t i = 0;
    for (; has_item(i); ++i) {
      if (i > 0) json_ += ',';
      write_item(i);
    }
    json_ += ']';
    return i;
  }

 private:
  std::string json_;
};

std::size_t WriteRows(JsonWriter& json, const QueryResult& result, const RowChoice& choice) {
  const std::size_t rest = result.row_count() - std::min(choice.from, result.row_count());
  const std::size_t count = std::min({choice.count, rest, kMaxReplyRows});
  const auto has_row = [&](std::size_t i) { return i < count && (i == 0 || !json.full()); };
  return json.ArrayWhile(has_row, [&](std::size_t i) {
    const std::size_t row = choice.from + (choice.spread ? i * rest / count : i);
    json.Array(result.columns().size(),
               [&](std::size_t column) { json.Cell(result.at(row, column)); });
  });
}

}  // namespace

TableReply WriteTable(const Answer& answer, const RowChoice& choice) {
  const std::vector<Column>& columns = answer.result.columns();
  const std::vector<std::string>& warnings = answer.warnings;
  JsonWriter json;
  json.Key("total").Cell(answer.result.row_count());
  json.Key("changed").Cell(answer.result.changed());
  json.Key("micros").Cell(std::chrono::duration<double, std::micro>(answer.time).count());
  json.Key("warnings").Array(warnings.size(), [&](std::size_t i) { json.Text(warnings[i]); });
  json.Key("columns").Array(columns.size(), [&](std::size_t i) { json.Text(columns[i].name); });
  json.Key("types").Array(columns.size(),
                          [&](std::size_t i) { json.Text(to_string(columns[i].type)); });
  const std::size_t rows = WriteRows(json.Key("rows"), answer.result, choice);
  return {json.Take(), rows};
}

std::string WriteError(const Error& error) {
  JsonWriter json;
  json.Key("code").Text(to_string(error.code));
  json.Key("message").Text(error.message);
  json.Key("hint").Text(error.hint);
  json.Key("line").Cell(error.line);
  json.Key("offset").Cell(error.offset);
  json.Key("length").Cell(error.length);
  return R"({"error":{)" + json.Take() + "}}";
}

}  // namespace entable::explorer
