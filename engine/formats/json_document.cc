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

JsonDocument::JsonDocument(SourceText& source) : source_(source) {
  constexpr std::size_t kBytesOfParsedByte = 4;  // measured
  memory_.Add(kBytesOfParsedByte * source.text().size());
  values_ = ParseValues();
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

const char* JsonDocument::PlaceOfValue(std::string_view key) const {
  std::size_t ordinal = 0;
  CountJsonKeysBefore(root_, key.data(), ordinal);
  return FindValueOfJsonKey(source_, ordinal);
}

}  // namespace entable::internal
