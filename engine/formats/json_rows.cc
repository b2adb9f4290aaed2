#include "engine/formats/json_rows.h"

#include <algorithm>
#include <cstdint>
#include <new>
#include <string>

#include "common/assert.h"
#include "common/cell_text.h"
#include "common/interrupt.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

bool IsIntegerKey(std::string_view key) {
  std::int64_t number = 0;
  return ParseCell(key, number) && std::to_string(number) == key;
}

bool StartsWithObject(simdjson::dom::array items) {
  return items.size() > 0 && (*items.begin()).is_object();
}

bool IsObjectOfObjects(simdjson::dom::object object) {
  for (const simdjson::dom::key_value_pair member : object) {
    if (!member.value.is_object()) return false;
  }
  return object.size() > 0;
}

// Lists the paths below `value` that would give rows, by the first item of each array.
void FindRowPaths(simdjson::dom::element value, std::string& path,
                  std::vector<std::string>& found) {
  if (found.size() == kMostNamesListed) return;
  if (value.is_array()) {
    const simdjson::dom::array items(value);
    if (!StartsWithObject(items)) return;
    found.push_back(ShowText(path));
    return FindRowPaths(*items.begin(), path, found);
  }
  if (!value.is_object()) return;
  const simdjson::dom::object object(value);
  const std::size_t length = path.size();
  const std::string_view dot = path.empty() ? "" : ".";
  const bool is_keyed = object.size() > 1 && IsObjectOfObjects(object);
  if (is_keyed) found.push_back(ShowText(Concat(path, dot, '*')));
  for (const simdjson::dom::key_value_pair member : object) {
    const bool is_plain = member.key.find_first_of(".[*$") == std::string_view::npos;
    path.append(dot).append(is_plain ? std::string(member.key) : Concat('"', member.key, '"'));
    FindRowPaths(member.value, path, found);
    path.resize(length);
  }
}

// Empty if there are none.
std::string ListRowPaths(simdjson::dom::element value) {
  std::string path;
  std::vector<std::string> found;
  if (value.is_array() && StartsWithObject(simdjson::dom::array(value))) {
    value = *simdjson::dom::array(value).begin();
  }
  FindRowPaths(value, path, found);
  return JoinStrings(found, " or ");
}

}  // namespace

JsonRows::JsonRows(SourceText& source, const JsonDocument& document, const FileOptions& options)
    : source_(source) {
  const std::vector<simdjson::dom::element>& values = document.values();
  const bool is_json = options.format == FileFormat::kJson;
  if (values.empty() && is_json) source.FailWhole("is empty");
  for (const simdjson::dom::element value : values) {
    if (options.path) {
      TakeByPath(value, *options.path);
    } else {
      TakeByShape(value, is_json && values.size() == 1);
    }
  }
  if (!options.path || values.empty()) return;
  if (!path_led_somewhere_) {
    const std::string paths = ListRowPaths(values[0]);
    source.FailWhole("has nothing at that path", paths.empty() ? "" : "it has rows at " + paths);
  }
  if (!assembled_.empty()) AddLabelColumn();
}

void JsonRows::WarnOfRowsWithin() const {
  const std::string paths = whole_ ? ListRowPaths(*whole_) : "";
  if (paths.empty()) return;
  source_.Warn(Concat("was read as one row; for the rows inside it, give path = ", paths));
}

void JsonRows::TakeByShape(simdjson::dom::element value, bool is_alone) {
  if (is_alone && value.is_object()) {
    const simdjson::dom::object object(value);
    if (TakeColumns(object)) return;
    const std::optional<simdjson::dom::element> list = FindOnlyList(object);
    if (!list) whole_ = value;
    value = list.value_or(value);
  }
  if (!value.is_array()) return TakeRow(value);
  for (const simdjson::dom::element item : simdjson::dom::array(value)) TakeRow(item);
}

// pandas writes an object for each column, with the numbers of the rows as its keys.
bool JsonRows::TakeColumns(simdjson::dom::object columns) {
  if (!IsObjectOfObjects(columns)) return false;
  std::vector<std::string_view> labels;
  bool counts_from_zero = true;
  for (const simdjson::dom::key_value_pair cell : simdjson::dom::object(columns.begin().value())) {
    if (!IsIntegerKey(cell.key)) return false;
    counts_from_zero = counts_from_zero && cell.key == std::to_string(labels.size());
    labels.push_back(cell.key);
  }
  if (labels.empty()) return false;
  for (const simdjson::dom::key_value_pair column : columns) {
    std::size_t row = 0;
    for (const simdjson::dom::key_value_pair cell : simdjson::dom::object(column.value)) {
      if (row == labels.size() || cell.key != labels[row++]) return false;
    }
    if (row != labels.size()) return false;
  }

  memory_.Add(labels.size() * sizeof(Assembled));
  for (std::size_t row = 0; row < labels.size(); ++row) assembled_.push_back({.label = row});
  for (const simdjson::dom::key_value_pair column : columns) {
    CheckInterrupt();
    auto row = assembled_.begin();
    for (const simdjson::dom::key_value_pair cell : simdjson::dom::object(column.value)) {
      AddMember(*row++, {column.key, cell.value});
    }
  }
  labels_ = std::move(labels);
  if (!counts_from_zero) AddLabelColumn();
  return true;
}

std::optional<simdjson::dom::element> JsonRows::FindOnlyList(simdjson::dom::object wrapper) {
  std::vector<JsonMember> lists;
  for (const simdjson::dom::key_value_pair member : wrapper) {
    if (!member.value.is_array()) continue;
    const simdjson::dom::array items(member.value);
    if (items.size() == 0 ? wrapper.size() == 1 : StartsWithObject(items)) {
      lists.push_back({member.key, member.value});
    }
  }
  if (lists.size() != 1) return std::nullopt;
  if (wrapper.size() > 1) {
    source_.Warn(Concat("has its rows under ", ShowText(lists[0].key),
                        ", and the keys beside that were left out; the option path says where the "
                        "rows are, and format = 'jsonl' reads the whole object as one row"));
  }
  return lists[0].value;
}

void JsonRows::TakeByPath(simdjson::dom::element value, std::span<const JsonStep> steps) {
  CheckInterrupt();
  path_led_somewhere_ |= steps.empty();
  const bool wants_index = !steps.empty() && steps[0].kind == JsonStep::Kind::kIndex;
  if (value.is_array()) {
    const simdjson::dom::array items(value);
    std::int64_t place = 0;
    if (wants_index && steps[0].index < 0) place -= static_cast<std::int64_t>(items.size());
    for (const simdjson::dom::element item : items) {
      if (!wants_index) TakeByPath(item, steps);
      if (wants_index && place++ == steps[0].index) return TakeByPath(item, steps.subspan(1));
    }
  } else if (steps.empty()) {
    if (!value.is_null()) TakeRow(value);
  } else if (value.is_object() && !wants_index) {
    const bool takes_all = steps[0].kind == JsonStep::Kind::kEveryKey;
    for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
      if (takes_all) labels_.push_back(member.key);
      if (takes_all || member.key == steps[0].key) TakeByPath(member.value, steps.subspan(1));
    }
  }
}

// A row that a * led to gets the key that this last stood for.
void JsonRows::TakeRow(simdjson::dom::element value) {
  if (labels_.empty()) {
    if (!value.is_object()) {
      source_.FailWhole(Concat("has ", ShowText(simdjson::minify(value)), " as row ", size() + 1,
                               ", which is not an object"),
                        R"(rows look like {"x": 1, "y": 2})");
    }
    objects_.emplace_back(value);
    return;
  }
  ENTABLE_ASSERT(objects_.empty());
  memory_.Add(sizeof(Assembled));
  assembled_.push_back({.label = labels_.size() - 1});
  if (!value.is_object()) return AddMember(assembled_.back(), {"value", value});
  for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
    AddMember(assembled_.back(), {member.key, member.value});
  }
}

void JsonRows::AddMember(Assembled& row, JsonMember member) {
  memory_.Add(sizeof member);
  row.members.push_back(member);
}

// A key is no value of the document, so the keys become a document of their own.
void JsonRows::AddLabelColumn() {
  const bool are_numbers = std::ranges::all_of(labels_, IsIntegerKey);
  std::string json = "[";
  for (const std::string_view label : labels_) {
    if (json.size() > 1) json += ',';
    if (are_numbers) {
      json += label;
    } else {
      AppendJsonString(json, label);
    }
  }
  json += ']';
  simdjson::dom::array parsed;
  if (label_parser_.parse(json).get(parsed) != simdjson::SUCCESS) throw std::bad_alloc();
  std::vector<simdjson::dom::element> values;
  for (const simdjson::dom::element label : parsed) values.push_back(label);

  const bool is_taken = std::ranges::any_of(assembled_, [](const Assembled& row) {
    return std::ranges::count(row.members, "key", &JsonMember::key) > 0;
  });
  memory_.Add(assembled_.size() * sizeof(JsonMember));
  for (Assembled& row : assembled_) {
    row.members.insert(row.members.begin(), {is_taken ? "_key" : "key", values[row.label]});
  }
}

}  // namespace entable::internal
