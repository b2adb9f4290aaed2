// What simdjson leaves undone: it names no places, takes one value at a time, and refuses the bare
// NaN and the integers beyond 64 bits that other programs write. Each function is one pass.
#ifndef ENTABLE_ENGINE_FORMATS_JSON_TEXT_H_
#define ENTABLE_ENGINE_FORMATS_JSON_TEXT_H_

#include <cstddef>
#include <optional>
#include <string>

#include "engine/formats/source_text.h"

namespace entable::internal {

// If every line that is not blank looks like an object: a JSON array of them.
std::optional<std::string> JoinJsonLines(const SourceText& source);

// A JSON array of the values in `source`, with NaN, the infinities and long integers as strings.
// Fails at the first place that is not JSON otherwise. Slow, so for text that simdjson refused.
std::string RepairJson(const SourceText& source);

// The value of the key that has `ordinal` keys before it, in well-formed text.
const char* FindValueOfJsonKey(const SourceText& source, std::size_t ordinal);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_JSON_TEXT_H_
