#include "tools/explorer/calls/reply.h"

#include <algorithm>
#include <array>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "tools/explorer/calls/limits.h"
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
    json_ += (json_.empty() || json_.back() == '{' ? "" : ",") + JsonString(name) + ":";
    return *this;
  }

  void Text(std::string_view text, std::size_t most = kMaxShownTextBytes) {
    std::size_t end = full() ? 16 : most;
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

  template <typename WriteMembers>
  void Object(const WriteMembers& write_members) {
    json_ += '{';
    write_members();
    json_ += '}';
  }

  void Micros(std::chrono::nanoseconds time) {
    Cell(std::chrono::duration<double, std::micro>(time).count());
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

// Not the first of each share, which would be in step with any pattern in the rows.
std::size_t RowOfShare(std::uint64_t share, std::uint64_t shares, std::uint64_t rows) {
  const std::uint64_t first = share * rows / shares;
  std::uint64_t bits = (share + 1) * 0x9E37'79B9'7F4A'7C15;
  bits = (bits ^ bits >> 32) * 0xD6E8'FEB8'6659'FD93;
  return first + (bits >> 32) % ((share + 1) * rows / shares - first);
}

void WritePlanLine(JsonWriter& json, const internal::PlanLine& line) {
  constexpr std::array<std::string_view, 3> kKinds = {"step", "detail", "summary"};
  const std::string_view text = line.text;
  json.Key("kind").Text(kKinds[static_cast<std::size_t>(line.kind)]);
  json.Key("depth").Cell(line.depth);
  json.Key("name").Text(text.substr(0, line.name_size));
  json.Key("text").Text(text.substr(line.name_size));
  if (!line.profile) return;
  json.Key("starts").Cell(line.profile->starts);
  json.Key("rows").Cell(line.profile->rows);
  json.Key("examined").Cell(line.profile->examined);
  json.Key("micros").Micros(line.profile->time);
}

std::size_t WriteRows(JsonWriter& json, const QueryResult& result, const RowChoice& choice) {
  const std::size_t rest = result.row_count() - std::min(choice.from, result.row_count());
  const std::size_t count = std::min({choice.count, rest, kMaxReplyRows});
  const auto has_row = [&](std::size_t i) { return i < count && (i == 0 || !json.full()); };
  return json.ArrayWhile(has_row, [&](std::size_t i) {
    const std::size_t row = choice.from + (choice.spread ? RowOfShare(i, count, rest) : i);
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
  json.Key("micros").Micros(answer.time);
  json.Key("warnings").Array(warnings.size(), [&](std::size_t i) { json.Text(warnings[i]); });
  json.Key("columns").Array(columns.size(), [&](std::size_t i) { json.Text(columns[i].name); });
  json.Key("types").Array(columns.size(),
                          [&](std::size_t i) { json.Text(to_string(columns[i].type)); });
  const std::span<const internal::PlanLine> plan = internal::PlanOf(answer.result);
  json.Key("plan").Array(std::min(plan.size(), kMaxReplyRows), [&](std::size_t i) {
    json.Object([&] { WritePlanLine(json, plan[i]); });
  });
  const std::size_t rows = WriteRows(json.Key("rows"), answer.result, choice);
  return {json.Take(), rows};
}

std::string WriteCounts(const QueryResult& result, std::size_t column) {
  struct Count {
    std::size_t first_row;
    std::size_t rows = 0;
  };
  std::vector<Count> counts;
  std::unordered_map<std::string, std::size_t> places;
  std::size_t others = 0;
  for (std::size_t row = 0; row < result.row_count(); ++row) {
    std::string key = JsonValue(result.at(row, column));
    if (counts.size() < kMaxReplyRows && places.try_emplace(key, counts.size()).second)
      counts.push_back({row});
    const auto found = places.find(key);
    ++(found != places.end() ? counts[found->second].rows : others);
  }
  JsonWriter json;
  json.Key("others").Cell(others);
  json.Key("values").Array(
      counts.size(), [&](std::size_t i) { json.Cell(result.at(counts[i].first_row, column)); });
  json.Key("counts").Array(counts.size(), [&](std::size_t i) { json.Cell(counts[i].rows); });
  return json.Take();
}

std::string WriteOutline(const Script& script, std::string_view sql) {
  JsonWriter json;
  json.Key("statements")
      .Array(std::min(script.statements().size(), kMaxReplyRows), [&](std::size_t i) {
        const StatementOutline& statement = script.statements()[i];
        json.Object([&] {
          json.Key("offset").Cell(statement.text.data() - sql.data());
          json.Key("length").Cell(statement.text.size());
          json.Key("asks").Cell(statement.asks);
          json.Key("ticks").Cell(statement.ticks);
        });
      });
  return json.Take();
}

std::string WriteProgress(const Script& script) {
  JsonWriter json;
  json.Key("statements").Cell(script.statements().size());
  json.Key("outcomes").Array(script.outcomes().size(), [&](std::size_t i) {
    const Outcome& outcome = script.outcomes()[i];
    json.Object([&] {
      json.Key("statement").Cell(outcome.statement);
      json.Key("text").Text(outcome.text, kMaxOutcomeTextBytes);
      if (outcome.rows) json.Key("rows").Cell(*outcome.rows);
      json.Key("changed").Cell(outcome.changed);
      json.Key("micros").Micros(outcome.time);
    });
  });
  if (const std::optional<ScriptPlace>& rest = script.rest()) {
    json.Key("rest").Object([&] {
      json.Key("statement").Cell(rest->statement);
      json.Key("done").Cell(rest->ticks_done);
      json.Key("ticks").Cell(rest->ticks);
    });
  }
  return json.Take();
}

std::string WriteError(const Error& error) { return R"({"error":{)" + WriteProblem(error) + "}}"; }

std::string WriteProblem(const Error& error) {
  JsonWriter json;
  json.Key("code").Text(to_string(error.code));
  json.Key("message").Text(error.message);
  json.Key("hint").Text(error.hint);
  json.Key("line").Cell(error.line);
  json.Key("offset").Cell(error.offset);
  json.Key("length").Cell(error.length);
  return json.Take();
}

}  // namespace entable::explorer
