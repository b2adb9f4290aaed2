#include "engine/formats/json_document.h"

#include <new>
#include <utility>

#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/json_text.h"

namespace entable::internal {
namespace {

static_assert(SourceText::kPadding >= simdjson::SIMDJSON_PADDING);

// Counts the keys in `value` up to `key`, and returns whether that was reached.
bool CountJsonKeysBefore(simdjson::dom::element value, const char* key, std::size_t& count) {
  if (value.is_array()) {
    for (const simdjson::dom::element item : simdjson::dom::array(value)) {
      if (CountJsonKeysBefore(item, key, count)) return true;
    }
  } else if (value.is_object()) {
    for (const simdjson::dom::key_value_pair member : simdjson::dom::object(value)) {
      if (member.key.data() == key) return true;
      ++count;
      if (CountJsonKeysBefore(member.value, key, count)) return true;
    }
  }
  return false;
}

}  // namespace

JsonDocument::JsonDocument(SourceText& source, bool unwrap) : source_(source) {
  constexpr std::size_t kBytesOfParsedByte = 4;  // measured
  memory_.Add(kBytesOfParsedByte * source.text().size());
  const std::vector<simdjson::dom::element> values = ParseValues();
  if (values.empty() && unwrap) source.FailWhole("is empty");
  for (simdjson::dom::element value : values) {
    if (unwrap && values.size() == 1 && value.is_object()) value = Unwrap(value);
    if (!value.is_array()) {
      AddRecord(value);
      continue;
    }
    for (const simdjson::dom::element item : simdjson::dom::array(value)) AddRecord(item);
  }
}

bool JsonDocument::TryParse(std::string_view text) {
  constexpr std::size_t kLevelsAdded = 2;  // by the document itself, and by the array of its values
  simdjson::error_code error = parser_.allocate(text.size(), kMaxNesting + kLevelsAdded);
  if (error == simdjson::SUCCESS) error = parser_.parse(text.data(), text.size(), false).get(root_);
  if (error == simdjson::MEMALLOC) throw std::bad_alloc();
  if (error == simdjson::CAPACITY) {
    Fail(ErrorCode::limit, Concat(source_.name(), " is over 4 GB, the limit for JSON"), {},
         "split it into several files");
  }
  return error == simdjson::SUCCESS;
}

bool JsonDocument::TryParsePadding(std::string text) {
  const std::size_t size = text.size();
  text.append(simdjson::SIMDJSON_PADDING, ' ');
  return TryParse({text.data(), size});
}

std::vector<simdjson::dom::element> JsonDocument::ParseValues() {
  std::optional<std::string> lines = JoinJsonLines(source_);
  if (!lines && TryParse(source_.text())) return {root_};
  if (!(lines && TryParsePadding(std::move(*lines))) && !TryParsePadding(RepairJson(source_))) {
    source_.FailWhole("is not valid JSON");
  }
  std::vector<simdjson::dom::element> values;
  for (const simdjson::dom::element value : simdjson::dom::array(root_)) values.push_back(value);
  return values;
}

simdjson::dom::element JsonDocument::Unwrap(simdjson::dom::element value) {
  const simdjson::dom::object wrapper(value);
  std::vector<simdjson::dom::key_value_pair> lists;
  for (const simdjson::dom::key_value_pair member : wrapper) {
    if (!member.value.is_array()) continue;
    const simdjson::dom::array items(member.value);
    if (items.size() == 0 ? wrapper.size() == 1 : (*items.begin()).is_object()) {
      lists.push_back(member);
    }
  }
  if (lists.size() != 1) return value;
  if (wrapper.size() > 1) {
    source_.Warn(Concat("has its rows under ", ShowText(lists[0].key),
                        ", and the keys beside that were left out; format = 'jsonl' reads the "
                        "whole object as one row"));
  }
  return lists[0].value;
}

void JsonDocument::AddRecord(simdjson::dom::element value) {
  if (!value.is_object()) {
    source_.FailWhole(Concat("has ", ShowText(simdjson::minify(value)), " as row ",
                             records_.size() + 1, ", which is not an object"),
                      R"(rows look like {"x": 1, "y": 2})");
  }
  records_.emplace_back(value);
}

const char* JsonDocument::PlaceOfValue(std::string_view key) const {
  std::size_t ordinal = 0;
  CountJsonKeysBefore(root_, key.data(), ordinal);
  return FindValueOfJsonKey(source_, ordinal);
}

}  // namespace entable::internal
