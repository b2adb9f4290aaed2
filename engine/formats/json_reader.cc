#include "engine/formats/json_reader.h"

#include <deque>
#include <unordered_map>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/column_names.h"
#include "engine/formats/json_document.h"
#include "engine/formats/json_value.h"

namespace entable::internal {
namespace {

// A key at one path of the records.
struct JsonKey {
  std::string_view key;  // its first appearance in the document
  std::string name;      // the whole path
  std::vector<JsonKey*> children;
  std::unordered_map<std::string_view, JsonKey*> child_by_key;
  JsonSurvey survey;         // of the values that are not objects
  std::size_t last_row = 0;  // counted from 1
  bool has_objects = false;
  bool is_component = false;  // its object holds the fields of a wanted component
  bool is_flattened = true;   // else its objects are values like any other
  std::optional<std::size_t> column;
  std::optional<std::size_t> presence_column;
};

class JsonReader {
 public:
  JsonReader(SourceText& source, const FileOptions& options, std::span<const WantedField> wanted)
      : source_(source),
        options_(options),
        wanted_(wanted),
        document_(source, options.format == FileFormat::kJson),
        matcher_(source, wanted) {}

  TableData Read(const FileProgress& progress) {
    const std::vector<simdjson::dom::object>& records = document_.records();
    for (std::size_t row = 0; row < records.size(); ++row) {
      CheckInterrupt();
      SurveyObject(root_, records[row], row);
    }
    PlanColumns(root_);
    matcher_.Finish();
    if (wanted_.empty()) NameColumns();
    AllocateColumns(records.size());
    const std::size_t total = source_.text().size();
    for (std::size_t row = 0; row < records.size(); ++row) {
      CheckInterrupt();
      StoreObject(root_, records[row], row);
      if (progress && row % kBatchRows == 0) progress(total * row / records.size(), total);
    }
    return std::move(data_);
  }

 private:
  [[noreturn]] void FailOnKey(std::string_view key, std::string_view problem) const {
    source_.FailAt(document_.PlaceOfValue(key), Concat("the key ", ShowText(key), problem));
  }

  JsonKey& AddKey(JsonKey& parent, std::string_view key) {
    constexpr std::size_t kLongestName = 1024;
    if (keys_.size() == kMaxColumns) {
      FailOnKey(key, Concat(" is past the limit of ", kMaxColumns, " different keys"));
    }
    JsonKey& child = keys_.emplace_back();
    child.key = key;
    child.name = &parent == &root_ ? std::string(key)
                                   : Concat(parent.name, parent.is_component ? '.' : '_', key);
    if (child.name.size() > kLongestName) {
      FailOnKey(key, Concat(" makes a name of more than ", kLongestName, " bytes"));
    }
    child.is_component = &parent == &root_ && matcher_.IsComponent(key);
    child.is_flattened = child.is_component || !matcher_.Find(child.name);
    parent.children.push_back(&child);
    parent.child_by_key.emplace(key, &child);
    return child;
  }

  // Records mostly repeat one order of keys, so `place` in the object is tried first.
  JsonKey& ChildOf(JsonKey& parent, std::string_view key, std::size_t place) {
    if (place < parent.children.size() && parent.children[place]->key == key) {
      return *parent.children[place];
    }
    const auto found = parent.child_by_key.find(key);
    return found != parent.child_by_key.end() ? *found->second : AddKey(parent, key);
  }

  void SurveyObject(JsonKey& parent, simdjson::dom::object object, std::size_t row) {
    std::size_t place = 0;
    for (const simdjson::dom::key_value_pair member : object) {
      JsonKey& key = ChildOf(parent, member.key, place++);
      if (std::exchange(key.last_row, row + 1) == row + 1) {
        FailOnKey(member.key, " appears twice in one object");
      }
      if (member.value.is_object() && key.is_flattened) {
        key.has_objects = true;
        SurveyObject(key, simdjson::dom::object(member.value), row);
      } else {
        key.survey.Add(member.value);
      }
    }
  }

  void PlanColumns(const JsonKey& parent) {
    for (JsonKey* key : parent.children) {
      if (wanted_.empty()) {
        PlanInferredColumn(*key);
      } else {
        PlanFedColumn(*key);
      }
      PlanColumns(*key);
    }
  }

  void PlanInferredColumn(JsonKey& key) {
    if (!key.children.empty() && key.survey.empty()) return;
    key.is_flattened = !key.children.empty();
    const bool text = options_.all_text || (key.has_objects && !key.is_flattened);
    key.column = data_.columns.size();
    data_.columns.push_back({key.name, text ? Type::text : key.survey.type()});
    if (!text && key.survey.is_mostly_numbers()) {
      source_.Warn(Concat("has the column ", ShowText(key.name),
                          " as TEXT, because no type of number holds all its values"));
    }
  }

  void PlanFedColumn(JsonKey& key) {
    if (key.is_component && key.has_objects) {
      // The other values of the key, such as false, also say whether the component is there.
      key.column = key.presence_column = Feed(key, matcher_.FindComponent(key.key));
      return;
    }
    if (!key.children.empty() && key.survey.empty()) return;
    const std::optional<std::size_t> field = matcher_.Find(key.name);
    if (!field && !(key.is_component && key.survey.empty())) matcher_.Assign(key.name, field);
    key.column = Feed(key, field);
  }

  std::optional<std::size_t> Feed(const JsonKey& key, std::optional<std::size_t> field) {
    if (!field) return std::nullopt;
    matcher_.Assign(key.name, field);
    data_.feeds.push_back(*field);
    data_.columns.push_back({key.name, TypeFeeding(wanted_[*field])});
    return data_.columns.size() - 1;
  }

  void NameColumns() {
    if (data_.columns.empty()) source_.FailWhole("has no keys to make columns of");
    std::vector<std::string> names;
    names.reserve(data_.columns.size());
    for (const Column& column : data_.columns) names.push_back(column.name);
    names = MakeNamesUnique(std::move(names));
    for (std::size_t i = 0; i < names.size(); ++i) data_.columns[i].name = std::move(names[i]);
  }

  void AllocateColumns(std::size_t rows) {
    // Keys that few records share would turn a small file into gigabytes of NULLs.
    constexpr std::size_t kCellsAlwaysAllowed = std::size_t{1} << 25;
    constexpr std::size_t kMostCellsPerByte = 8;
    if (rows * data_.columns.size() >
        kCellsAlwaysAllowed + kMostCellsPerByte * source_.text().size()) {
      Fail(ErrorCode::limit,
           Concat(source_.name(), " would make ", rows, " rows of ", data_.columns.size(),
                  " columns, nearly all NULL"),
           {}, "COPY reads only the keys that match a field");
    }
    data_.rows.size = rows;
    for (const Column& column : data_.columns) {
      CheckInterrupt();
      data_.rows.columns.emplace_back(column.type).AppendNulls(rows);
    }
  }

  void StoreObject(JsonKey& parent, simdjson::dom::object object, std::size_t row) {
    std::size_t place = 0;
    for (const simdjson::dom::key_value_pair member : object) {
      JsonKey& key = ChildOf(parent, member.key, place++);
      if (member.value.is_object() && key.is_flattened) {
        if (key.presence_column) MarkPresent(data_.rows.columns[*key.presence_column], row);
        StoreObject(key, simdjson::dom::object(member.value), row);
      } else if (key.column && !member.value.is_null() &&
                 !StoreJsonValue(member.value, data_.rows.columns[*key.column], row)) {
        FailOnValue(*key.column, member);
      }
    }
  }

  static void MarkPresent(ColumnBuffer& column, std::size_t row) {
    column.cells<Bool>()[row] = 1;
    column.nulls()[row] = 0;
  }

  [[noreturn]] void FailOnValue(std::size_t column, simdjson::dom::key_value_pair member) const {
    const WantedField& field = wanted_[data_.feeds[column]];
    source_.FailAt(document_.PlaceOfValue(member.key),
                   Concat(ShowText(simdjson::minify(member.value)), " does not fit ",
                          DescribeField(field), ", which ",
                          field.field.empty() ? "takes an object, true or false"
                                              : Concat("is ", to_string(field.type))));
  }

  SourceText& source_;
  const FileOptions& options_;
  std::span<const WantedField> wanted_;
  JsonDocument document_;
  FieldMatcher matcher_;
  JsonKey root_;
  std::deque<JsonKey> keys_;
  TableData data_;
};

}  // namespace

TableData ReadJson(SourceText& source, const FileOptions& options,
                   std::span<const WantedField> wanted, const FileProgress& progress) {
  return JsonReader(source, options, wanted).Read(progress);
}

}  // namespace entable::internal
