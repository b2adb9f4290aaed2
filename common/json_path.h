// A path into a JSON value, as json_extract and the option path take it: $.layers[0]."a name"
//
// The $ and the first dot may be left out. An index below 0 counts from the end.
#ifndef ENTABLE_COMMON_JSON_PATH_H_
#define ENTABLE_COMMON_JSON_PATH_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace entable::internal {

struct JsonStep {
  enum class Kind : std::uint8_t { kKey, kIndex, kEveryKey };

  Kind kind = Kind::kKey;
  std::string key;
  std::int64_t index = 0;
};

// Fails with ErrorCode::invalid_argument.
std::vector<JsonStep> ParseJsonPath(std::string_view path);

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_JSON_PATH_H_
