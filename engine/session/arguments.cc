#include "engine/session/arguments.h"

#include <algorithm>

#include "common/cell.h"
#include "common/cell_text.h"
#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

std::string SpellParameter(const std::string& name) {
  return Concat(name[0] >= '0' && name[0] <= '9' ? "" : ":", name);
}

void CheckTextArgument(const std::string& name, const Value& value) {
  const std::string_view text = BytesOf(value);
  if (text.size() > kMaxTextBytes) {
    Fail(ErrorCode::limit,
         Concat("parameter ", SpellParameter(name), " is longer than ", kMaxTextBytes, " bytes"));
  }
  if (value.type() == Type::blob) return;
  if (const std::size_t at = FindInvalidUtf8(text); at != std::string_view::npos) {
    Fail(ErrorCode::invalid_argument,
         Concat("parameter ", SpellParameter(name), " is not valid UTF-8 at byte ", at));
  }
}

}  // namespace

std::span<const Value> Arrange(std::span<const std::string> names, std::span<const Value> values) {
  if (values.size() < names.size()) {
    Fail(ErrorCode::invalid_argument,
         Concat("parameter ", SpellParameter(names[values.size()]), " has no value: the SQL takes ",
                names.size(), " and was given ", values.size()));
  }
  if (values.size() > names.size()) {
    Fail(ErrorCode::invalid_argument, Concat("too many parameter values: the SQL takes ",
                                             names.size(), " and was given ", values.size()));
  }
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (HoldsBytes(values[i].type())) CheckTextArgument(names[i], values[i]);
  }
  return values;
}

std::vector<Value> Arrange(std::span<const std::string> names, const NamedValues& values) {
  std::vector<Value> arranged;
  arranged.reserve(names.size());
  for (const std::string& name : names) {
    auto found = values.find(name);
    if (found == values.end()) {
      found = std::ranges::find_if(values,
                                   [&](const auto& given) { return SameName(given.first, name); });
    }
    if (found == values.end()) {
      std::vector<std::string> given;
      for (const auto& [key, value] : values) given.push_back(key);
      Fail(ErrorCode::invalid_argument, Concat("parameter ", SpellParameter(name), " has no value"),
           {}, SuggestName(name, given));
    }
    arranged.push_back(found->second);
  }
  Arrange(names, arranged);
  return arranged;
}

}  // namespace entable::internal
