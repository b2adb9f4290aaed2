// JSON values as the cells of a column, and the type that holds all the values of a key.
#ifndef ENTABLE_ENGINE_FORMATS_JSON_VALUE_H_
#define ENTABLE_ENGINE_FORMATS_JSON_VALUE_H_

#include <simdjson.h>

#include <cstddef>
#include <string_view>

#include "common/vector.h"

namespace entable::internal {

class JsonSurvey {
 public:
  void Add(simdjson::dom::element value);

  // Nothing but null was added.
  bool empty() const { return bools_ + integers_ + reals_ + texts_ == 0; }
  Type type() const;
  // The type is TEXT although most values are numbers.
  bool is_mostly_numbers() const {
    return type() == Type::text && !empty() && integers_ + reals_ >= texts_ + bools_;
  }
  // The type that it would have if its strings stood without their quotes.
  Type type_without_quotes() const;

 private:
  void AddText(std::string_view text);

  std::size_t bools_ = 0;
  std::size_t integers_ = 0;
  std::size_t reals_ = 0;
  std::size_t texts_ = 0;
  std::size_t quoted_numbers_ = 0;  // among texts_, until one is something else
  bool has_quoted_fraction_ = false;
  bool has_inexact_integer_ = false;
};

// Sets a row of `column` to `value`, which is not null. False if it does not fit the type. TEXT
// takes any value as its JSON, and the other types take a string that spells one of theirs.
bool StoreJsonValue(simdjson::dom::element value, ColumnBuffer& column, std::size_t row);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_JSON_VALUE_H_
