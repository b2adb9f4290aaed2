#include "engine/formats/csv_survey.h"

#include <algorithm>
#include <utility>

#include "common/cell_text.h"
#include "common/strings.h"
#include "engine/formats/column_names.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

void KeepFirstCell(std::optional<CsvCell>& kept, const CsvCell& cell) {
  if (!kept) kept = cell;
}

}  // namespace

void CsvSurvey::Reading::Add(const CsvCell& cell, std::string_view plain) {
  constexpr std::size_t kAlwaysFits = 15;
  const bool whole = std::ranges::all_of(plain, [](char c) { return IsAsciiDigit(c) || c == '-'; });
  has_fraction |= !whole;
  if (plain.size() <= kAlwaysFits && (whole || plain.find('e') == std::string_view::npos)) return;
  std::int64_t integer = 0;
  double real = 0;
  if (whole ? !ParseCell(plain, integer) : !ParseCell(plain, real)) KeepFirstCell(too_large, cell);
  if (!IsExactAsDouble(integer)) KeepFirstCell(inexact, cell);
}

bool CsvSurvey::AddNumber(const CsvCell& cell, std::string_view text) {
  const bool under_point = NormalizeNumber(text, '.', plain_);
  if (under_point) point_.Add(cell, plain_);
  const bool under_comma = NormalizeNumber(text, ',', plain_);
  if (under_comma) comma_.Add(cell, plain_);
  if (!under_point && !under_comma) return false;

  const bool has_comma = text.find(',') != std::string_view::npos;
  if (has_comma) KeepFirstCell(first_with_comma_, cell);
  has_both_marks_ |= has_comma && text.find('.') != std::string_view::npos;
  if (under_point != under_comma) {
    KeepFirstCell(under_point ? comma_.misfit : point_.misfit, cell);
  } else if (has_comma || text.find('.') != std::string_view::npos) {
    KeepFirstCell(first_ambiguous_, cell);
  }
  has_code_ |= IsDigitCode(text);
  return true;
}

void CsvSurvey::Add(const CsvTable& table, const CsvCells& cells) {
  for (std::size_t row = 0; row < cells.size; ++row) {
    const CsvCell& cell = cells[row];
    if (cell.size == 0 || table.IsNull(cell)) continue;
    const std::string_view text = TrimBlanks(cell.text());
    // The option decimal says that quotes around a comma may be there only for the comma's sake.
    const bool unquoted = !cell.quoted || table.layout().quotes_everything ||
                          (table.options().decimal && table.layout().delimiter == ',' &&
                           text.find(',') != std::string_view::npos);
    if (filled_++ == 0) first_value_ = cell;
    if (unquoted) ++unquoted_;
    if (AddNumber(cell, text)) {
      ++numbers_;
      if (unquoted) ++unquoted_numbers_;
    } else {
      KeepFirstCell(first_word_, cell);
      if (ParseBoolWord(text)) ++bools_;
    }
  }
}

bool CsvSurvey::is_surely_text() const {
  return has_code_ || (bools_ != filled_ && numbers_ != filled_);
}

Type CsvSurvey::TypeUnder(char decimal) const {
  return is_quoted() ? Type::text : TypeWithoutQuotes(decimal);
}

Type CsvSurvey::TypeWithoutQuotes(char decimal) const {
  if (empty() || is_surely_text()) return Type::text;
  if (bools_ > 0) return Type::boolean;
  const Reading& reading = Under(decimal);
  if (reading.misfit || reading.too_large) return Type::text;
  if (!reading.has_fraction) return Type::int64;
  return reading.inexact ? Type::text : Type::float64;
}

std::optional<char> CsvSurvey::proven_decimal() const {
  if (comma_.misfit && !point_.misfit) return '.';
  // Points alone, as in 192.168.100.200, prove nothing.
  if (point_.misfit && !comma_.misfit && first_with_comma_) return ',';
  return std::nullopt;
}

std::optional<CsvCell> CsvSurvey::ambiguous_cell() const {
  if (point_.misfit || comma_.misfit) return std::nullopt;
  return first_with_comma_ ? first_with_comma_ : first_ambiguous_;
}

std::optional<CsvSurvey::Doubt> CsvSurvey::DoubtAboutText(std::string_view column,
                                                          char decimal) const {
  constexpr std::string_view kInQuotes = "is in quotes, like all its values; if they are ";
  if (has_code_) return std::nullopt;
  if (is_quoted()) {
    if (!first_word_ && first_with_comma_) {
      return Doubt{*first_with_comma_, Concat(kInQuotes, "numbers, give decimal = '.' or ','")};
    }
    const Type type = TypeWithoutQuotes(decimal);
    if (type == Type::text) return std::nullopt;
    return Doubt{*first_value_,
                 Concat(kInQuotes, "not text, give ", SpellTypesOption(column, type))};
  }
  if (first_word_) {
    if (2 * unquoted_numbers_ < filled_) return std::nullopt;
    std::string reason =
        Concat("is not a number; if it means NULL, give null = ", ShowText(first_word_->text()));
    if (numbers_ + 1 == filled_) {
      reason += "; if its line is the header, give skip";
      if (first_word_->data == first_value_->data) reason += "; if it has units, remove it";
    }
    return Doubt{*first_word_, std::move(reason)};
  }
  const Reading& reading = Under(decimal);
  if (reading.misfit) {
    return Doubt{*reading.misfit, Concat("is not a number with decimal = '", decimal,
                                         "'; the options decimal and types settle that")};
  }
  if (reading.too_large) return Doubt{*reading.too_large, "is out of the range of numbers"};
  if (reading.inexact) return Doubt{*reading.inexact, "would be rounded as a DOUBLE"};
  return std::nullopt;
}

}  // namespace entable::internal
