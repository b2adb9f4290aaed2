// A JSON or JSON Lines file, parsed whole: its values, and the way back from a key to its place.
//
// Nesting is bounded by kMaxNesting, so values may be walked by recursion.
#ifndef ENTABLE_ENGINE_FORMATS_JSON_DOCUMENT_H_
#define ENTABLE_ENGINE_FORMATS_JSON_DOCUMENT_H_

#include <simdjson.h>

#include <string_view>
#include <vector>

#include "common/reservation.h"
#include "engine/formats/source_text.h"

namespace entable::internal {

class JsonDocument {
 public:
  explicit JsonDocument(SourceText& source);

  // One, unless they follow one another as in JSON Lines.
  const std::vector<simdjson::dom::element>& values() const { return values_; }

  // Where in the source the value of `key`, a view that this document gave out, starts. Takes time
  // in proportion to the text before it.
  const char* PlaceOfValue(std::string_view key) const;

 private:
  bool TryParse(std::string_view text);
  bool TryParsePadding(std::string text);
  std::vector<simdjson::dom::element> ParseValues();

  SourceText& source_;
  Reservation memory_;
  simdjson::dom::parser parser_;
  simdjson::dom::element root_;
  std::vector<simdjson::dom::element> values_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_JSON_DOCUMENT_H_
