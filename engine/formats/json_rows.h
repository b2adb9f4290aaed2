// Finds the rows in a JSON document: by the option path, or else by its shape.
//
// Nothing is passed over silently. Time and memory are linear in the document.
#ifndef ENTABLE_ENGINE_FORMATS_JSON_ROWS_H_
#define ENTABLE_ENGINE_FORMATS_JSON_ROWS_H_

#include <simdjson.h>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "common/json_path.h"
#include "common/reservation.h"
#include "engine/formats/json_document.h"
#include "engine/formats/source_text.h"
#include "engine/formats/table_file.h"

namespace entable::internal {

struct JsonMember {
  std::string_view key;
  simdjson::dom::element value;
};

class JsonRows {
 public:
  JsonRows(SourceText& source, const JsonDocument& document, const FileOptions& options);

  std::size_t size() const { return objects_.size() + assembled_.size(); }

  // Calls `visit` with the members of a row: a range of things that have a `key` and a `value`.
  template <typename Visit>
  void VisitRow(std::size_t row, Visit visit) const {
    if (assembled_.empty()) {
      visit(objects_[row]);
    } else {
      visit(std::span<const JsonMember>(assembled_[row].members));
    }
  }

  // For a document that became one row, although it holds what could be rows.
  void WarnOfRowsWithin() const;

 private:
  // A row that is no object of the document.
  struct Assembled {
    std::vector<JsonMember> members;
    std::size_t label = 0;  // its key, among labels_
  };

  void TakeByShape(simdjson::dom::element value, bool is_alone);
  bool TakeColumns(simdjson::dom::object columns);
  std::optional<simdjson::dom::element> FindOnlyList(simdjson::dom::object wrapper);
  void TakeByPath(simdjson::dom::element value, std::span<const JsonStep> steps);
  void TakeRow(simdjson::dom::element value);
  void AddMember(Assembled& row, JsonMember member);
  void AddLabelColumn();

  SourceText& source_;
  Reservation memory_;
  // Only one of these has any.
  std::vector<simdjson::dom::object> objects_;
  std::vector<Assembled> assembled_;
  std::vector<std::string_view> labels_;
  simdjson::dom::parser label_parser_;
  std::optional<simdjson::dom::element> whole_;  // the document, if it is the only row
  bool path_led_somewhere_ = false;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_JSON_ROWS_H_
