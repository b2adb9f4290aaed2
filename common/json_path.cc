#include "common/json_path.h"

#include <algorithm>

#include "common/cell_text.h"
#include "common/failure.h"
#include "common/limits.h"
#include "common/strings.h"

namespace entable::internal {
namespace {

[[noreturn]] void FailJsonPath(std::string_view path, std::string_view problem) {
  Fail(ErrorCode::invalid_argument,
       Concat("the JSON path ", Quote(Abbreviate(path), '\''), ' ', problem), {},
       R"(a path looks like '$.layers[0].name'; a key with a dot goes in double quotes)");
}

// Takes an opening mark, the text that it gives, and `close`.
std::string_view TakeEnclosed(std::string_view path, std::string_view& rest, char close) {
  const std::size_t end = rest.find(close, 1);
  if (end == std::string_view::npos) FailJsonPath(path, Concat("lacks a closing ", close));
  const std::string_view inside = rest.substr(1, end - 1);
  rest.remove_prefix(end + 1);
  return inside;
}

JsonStep TakeJsonIndex(std::string_view path, std::string_view& rest) {
  JsonStep step{.kind = JsonStep::Kind::kIndex};
  if (!ParseCell(TakeEnclosed(path, rest, ']'), step.index)) {
    FailJsonPath(path, "has an index that is not an integer");
  }
  return step;
}

JsonStep TakeJsonKey(std::string_view path, std::string_view& rest) {
  if (rest.starts_with('"')) return {.key = std::string(TakeEnclosed(path, rest, '"'))};
  const std::string_view key = rest.substr(0, rest.find_first_of(".["));
  if (key.empty()) FailJsonPath(path, "has an empty key");
  rest.remove_prefix(key.size());
  return {key == "*" ? JsonStep::Kind::kEveryKey : JsonStep::Kind::kKey, std::string(key)};
}

}  // namespace

std::vector<JsonStep> ParseJsonPath(std::string_view path) {
  std::vector<JsonStep> steps;
  std::string_view rest = path;
  if (rest == "$" || rest.starts_with("$.") || rest.starts_with("$[")) {
    rest.remove_prefix(1);
  } else if (!rest.starts_with('[')) {
    steps.push_back(TakeJsonKey(path, rest));
  }
  while (!rest.empty()) {
    if (std::ssize(steps) == kMaxNesting) {
      FailJsonPath(path, Concat("has more than ", kMaxNesting, " steps"));
    }
    if (rest[0] == '[') {
      steps.push_back(TakeJsonIndex(path, rest));
      continue;
    }
    if (rest[0] != '.') FailJsonPath(path, "lacks a dot between two steps");
    rest.remove_prefix(1);
    steps.push_back(TakeJsonKey(path, rest));
  }
  return steps;
}

}  // namespace entable::internal
