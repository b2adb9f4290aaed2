// Values as JSON. The output is valid UTF-8 on one line, whatever the input.
#ifndef ENTABLE_TOOLS_SHARED_JSON_H_
#define ENTABLE_TOOLS_SHARED_JSON_H_

#include <functional>
#include <string>
#include <string_view>

#include "entable/error.h"
#include "entable/query_result.h"
#include "entable/value.h"

namespace entable::tools {

std::string JsonString(std::string_view text);

// Numbers are exact. Entities, NaN and the infinities are strings.
std::string JsonValue(const Value& value);

// The members of a reply of the pipe protocol, without its braces.
void PrintResultMembers(const QueryResult& result, std::string (*json_of)(const Value&),
                        const std::function<void(std::string_view)>& print);
// A whole reply.
std::string JsonError(const Error& error);

}  // namespace entable::tools

#endif  // ENTABLE_TOOLS_SHARED_JSON_H_
