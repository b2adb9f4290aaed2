// Numbers the parameters of one text. `$n` is n - 1; `?` and `:name` count up as they first appear.
// Names ignore case. Each call takes constant time on average.
#ifndef ENTABLE_PARSER_PARAMETERS_H_
#define ENTABLE_PARSER_PARAMETERS_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "common/failure.h"

namespace entable::internal {

class ParameterTable {
 public:
  // `text` is "?", ":name" or "$n". Fails if `$n` meets the other two, or past kMaxParameters.
  std::uint32_t IndexOf(std::string_view text, Span span);
  std::span<const std::string> names() const { return names_; }

 private:
  std::uint32_t Append(std::string name, Span span);

  std::vector<std::string> names_;
  std::unordered_map<std::string, std::uint32_t> index_by_folded_name_;
  bool numbered_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_PARSER_PARAMETERS_H_
