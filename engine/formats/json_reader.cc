#include "engine/formats/json_reader.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <unordered_map>
#include <utility>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/column_names.h"
#include "engine/formats/json_document.h"
#include "engine/formats/json_rows.h"
#include "engine/formats/json_value.h"

namespace entable::internal {
namespace {

// A key at one path of the records.
struct JsonKey {
  std::string_view key;  // its first appearance in the document
  std::string name;      // the whole path
  int depth = 0;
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
        document_(source),
        rows_(source, document_, options),
        matcher_(source, wanted) {}

  TableData Read(const FileProgress& progress) {
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      CheckInterrupt();
      rows_.VisitRow(row, [&](auto members) { SurveyObject(root_, members, row); });
    }
    PlanColumns(root_);
    matcher_.Finish();
    if (wanted_.empty()) {
      rows_.WarnOfRowsWithin();
      InferColumns();
    }
    AllocateColumns(rows_.size());
    const std::size_t total = source_.text().size();
    for (std::size_t row = 0; row < rows_.size(); ++row) {
      CheckInterrupt();
      rows_.VisitRow(row, [&](auto members) { StoreObject(root_, members, row); });
      if (progress && row % kBatchRows == 0) progress(total * row / rows_.size(), total);
    }
    return std::move(data_);
  }

 private:
  [[noreturn]] void FailOnKey(std::string_view key, std::string_view problem,
                              std::string hint = {}) const {
    source_.FailAt(document_.PlaceOfValue(key), Concat("the key ", ShowText(key), problem),
                   std::move(hint));
  }

  JsonKey& AddKey(JsonKey& parent, std::string_view key) {
    constexpr std::size_t kLongestName = 1024;
    if (keys_.size() == kMaxColumns) {
      FailOnKey(key, Concat(" is past the limit of ", kMaxColumns, " different keys"),
                "if each key stands for a row, give path = '*'");
    }
    JsonKey& child = keys_.emplace_back();
    child.key = key;
    child.depth = parent.depth + 1;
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

  template <typename Members>
  void SurveyObject(JsonKey& parent, Members object, std::size_t row) {
    std::size_t place = 0;
    for (const auto& member : object) {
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
        PlanFedColumn(parent, *key);
      }
      PlanColumns(*key);
    }
  }

  void PlanInferredColumn(JsonKey& key) {
    if (!key.children.empty() && key.survey.empty()) return;
    key.is_flattened = !key.children.empty();
    key.column = inferred_.size();
    inferred_.push_back(&key);
  }

  void PlanFedColumn(const JsonKey& parent, JsonKey& key) {
    if (key.is_component && key.has_objects) {
      // The other values of the key, such as false, also say whether the component is there.
      key.column = key.presence_column = Feed(key, matcher_.FindComponent(key.key));
      return;
    }
    if (!key.children.empty() && key.survey.empty()) return;
    const std::optional<std::size_t> field = matcher_.Find(key.name);
    if (field && key.depth > 1 && !parent.is_component && root_.child_by_key.contains(key.name)) {
      return source_.Warn(Concat("has a key ", ShowText(key.name), ", so the key ",
                                 ShowText(key.key), " in ", ShowText(parent.name),
                                 " was left out"));
    }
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

  // A key has a better claim to its own name than a deeper one that is flattened to it.
  void InferColumns() {
    if (inferred_.empty()) source_.FailWhole("has no keys to make columns of");
    std::vector<std::string> names;
    for (const JsonKey* key : inferred_) names.push_back(key->name);
    std::vector<std::size_t> order(names.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair(inferred_[i]->depth, i); });
    data_.columns = NameFileColumns(source_, names, options_.types, order);
    for (const JsonKey* key : inferred_) {
      Column& column = data_.columns[*key->column];
      if (column.type == Type::null) column.type = InferType(*key, column.name);
    }
  }

  Type InferType(const JsonKey& key, std::string_view name) {
    if (options_.all_text || (key.has_objects && !key.is_flattened)) return Type::text;
    const Type unquoted = key.survey.type_without_quotes();
    if (unquoted != key.survey.type()) {
      source_.Warn(
          Concat("has the column ", ShowText(name),
                 " as TEXT, because its numbers are in quotes; if they are not text, give ",
                 SpellTypesOption(name, unquoted)));
    } else if (key.survey.is_mostly_numbers()) {
      source_.Warn(Concat("has the column ", ShowText(name),
                          " as TEXT, because no type of number holds all its values"));
    }
    return key.survey.type();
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

  template <typename Members>
  void StoreObject(JsonKey& parent, Members object, std::size_t row) {
    std::size_t place = 0;
    for (const auto& member : object) {
      JsonKey& key = ChildOf(parent, member.key, place++);
      if (member.value.is_object() && key.is_flattened) {
        if (key.presence_column) MarkPresent(data_.rows.columns[*key.presence_column], row);
        StoreObject(key, simdjson::dom::object(member.value), row);
      } else if (key.column && !member.value.is_null() &&
                 !StoreJsonValue(member.value, data_.rows.columns[*key.column], row)) {
        FailOnValue(*key.column, {member.key, member.value});
      }
    }
  }

  static void MarkPresent(ColumnBuffer& column, std::size_t row) {
    column.cells<Bool>()[row] = 1;
    column.nulls()[row] = 0;
  }

  [[noreturn]] void FailOnValue(std::size_t column, JsonMember member) const {
    const auto& [name, type] = data_.columns[column];
    const WantedField field =
        wanted_.empty() ? WantedField{.field = name, .type = type} : wanted_[data_.feeds[column]];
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
  JsonRows rows_;
  FieldMatcher matcher_;
  JsonKey root_;
  std::deque<JsonKey> keys_;
  std::vector<const JsonKey*> inferred_;  // by column, if no fields are wanted
  TableData data_;
};

}  // namespace

TableData ReadJson(SourceText& source, const FileOptions& options,
                   std::span<const WantedField> wanted, const FileProgress& progress) {
  return JsonReader(source, options, wanted).Read(progress);
}

}  // namespace entable::internal
