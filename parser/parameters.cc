#include "parser/parameters.h"

#include <charconv>
#include <utility>

#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {

std::uint32_t ParameterTable::IndexOf(std::string_view text, Span span) {
  const bool numbered = text[0] == '$';
  if (!names_.empty() && numbered != numbered_) {
    Fail(ErrorCode::syntax, "$n parameters cannot be mixed with ? or :name", span,
         "use one style for the whole text");
  }
  numbered_ = numbered;
  if (text == "?") return Append(std::to_string(names_.size() + 1), span);

  const std::string_view name = text.substr(1);
  if (!numbered) {
    const auto [entry, is_new] = index_by_folded_name_.try_emplace(FoldCase(name));
    if (is_new) entry->second = Append(std::string(name), span);
    return entry->second;
  }
  std::size_t number = kMaxParameters + 1;  // stays so if the digits do not fit
  std::from_chars(name.data(), name.data() + name.size(), number);
  if (number == 0) Fail(ErrorCode::syntax, "there is no parameter $0", span, "the first is $1");
  while (names_.size() < number) Append(std::to_string(names_.size() + 1), span);
  return static_cast<std::uint32_t>(number - 1);
}

std::uint32_t ParameterTable::Append(std::string name, Span span) {
  if (names_.size() == kMaxParameters) {
    Fail(ErrorCode::limit, Concat("there can be at most ", kMaxParameters, " parameters"), span);
  }
  names_.push_back(std::move(name));
  return static_cast<std::uint32_t>(names_.size() - 1);
}

}  // namespace entable::internal
