// Values as JSON. The output is valid UTF-8 on one line, whatever the input.
#ifndef ENTABLE_TOOLS_SHARED_JSON_H_
#define ENTABLE_TOOLS_SHARED_JSON_H_

#include <string>
#include <string_view>

#include "entable/value.h"

namespace entable::tools {

std::string JsonString(std::string_view text);

// Numbers are exact. Entities, NaN and the infinities are strings.
std::string JsonValue(const Value& value);

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_JSON_H_
