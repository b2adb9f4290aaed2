#include "engine/formats/json_value.h"

#include <bit>
#include <cmath>
#include <utility>

#include "common/cell_text.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

// Narrowing rounds a second time, which can go the wrong way from just between two floats.
bool NarrowsSafely(double real) {
  constexpr std::uint64_t kDroppedBits = (std::uint64_t{1} << 29) - 1;
  return std::abs(real) >= std::numeric_limits<float>::min() &&
         std::abs(real) <= std::numeric_limits<float>::max() &&
         (std::bit_cast<std::uint64_t>(real) & kDroppedBits) != kDroppedBits / 2 + 1;
}

template <typename T>
bool TakeJsonValueDirectly(simdjson::dom::element value, T& cell) {
  if constexpr (std::signed_integral<T>) {
    if (!value.is_int64() || !std::in_range<T>(static_cast<std::int64_t>(value))) return false;
    cell = static_cast<T>(static_cast<std::int64_t>(value));
    return true;
  } else if constexpr (std::floating_point<T>) {
    if (!value.is_number()) return false;
    if (std::same_as<T, float> && !NarrowsSafely(static_cast<double>(value))) return false;
    cell = static_cast<T>(static_cast<double>(value));
    return true;
  } else {
    return false;
  }
}

std::string_view TextOfJsonValue(simdjson::dom::element value, std::string& scratch) {
  if (value.is_string()) return std::string_view(value);
  if (value.is_bool()) return static_cast<bool>(value) ? "true" : "false";
  if (value.type() == simdjson::dom::element_type::DOUBLE) {
    AppendCell(scratch, static_cast<double>(value));
  } else {
    scratch = simdjson::minify(value);
  }
  return scratch;
}

}  // namespace

void JsonSurvey::Add(simdjson::dom::element value) {
  using simdjson::dom::element_type;
  switch (value.type()) {
    case element_type::NULL_VALUE:
      break;
    case element_type::BOOL:
      ++bools_;
      break;
    case element_type::INT64:
      ++integers_;
      has_inexact_integer_ |= !IsExactAsDouble(static_cast<std::int64_t>(value));
      break;
    case element_type::DOUBLE:
      ++reals_;
      break;
    case element_type::STRING:
      AddText(std::string_view(value));
      break;
    default:
      ++texts_;
  }
}

void JsonSurvey::AddText(std::string_view text) {
  if (text == "NaN" || text == "Infinity" || text == "-Infinity") {
    ++reals_;
    return;
  }
  if (texts_++ != quoted_numbers_ || IsDigitCode(text)) return;
  std::int64_t integer = 0;
  double real = 0;
  const bool is_fraction = text.find_first_of(".eE") != std::string_view::npos;
  if (is_fraction ? ParseCell(text, real) : ParseCell(text, integer)) ++quoted_numbers_;
  has_quoted_fraction_ |= is_fraction;
}

Type JsonSurvey::type_without_quotes() const {
  if (texts_ == 0 || texts_ != quoted_numbers_ || bools_ > 0) return type();
  return reals_ > 0 || has_quoted_fraction_ ? Type::float64 : Type::int64;
}

Type JsonSurvey::type() const {
  if (empty() || texts_ > 0) return Type::text;
  if (bools_ > 0) return integers_ + reals_ == 0 ? Type::boolean : Type::text;
  if (reals_ == 0) return Type::int64;
  return has_inexact_integer_ ? Type::text : Type::float64;
}

bool StoreJsonValue(simdjson::dom::element value, ColumnBuffer& column, std::size_t row) {
  column.nulls()[row] = 0;
  return VisitCell(column.type(), [&]<typename T>(T /*zero*/) {
    T& cell = column.cells<T>()[row];
    if (TakeJsonValueDirectly(value, cell)) return true;
    std::string scratch;
    const std::string_view text = TextOfJsonValue(value, scratch);
    if constexpr (std::same_as<T, Text>) {
      cell = column.arena().Copy(text);
      return true;
    } else {
      if (text.empty()) column.nulls()[row] = 1;
      return text.empty() || ParseFileCell(text, cell);
    }
  });
}

}  // namespace entable::internal
