#include "engine/formats/csv_convert.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "common/platform/from_chars.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

template <typename T>
bool ParsePlainNumber(std::string_view text, T& value) {
  const std::string_view digits = text.substr(text[0] == '-' ? 1 : 0);
  if (digits.empty()) return false;
  if (!IsAsciiDigit(digits[0]) && !IsNonFiniteWord(text)) return false;
  if (digits[0] == '0' && digits.size() > 1 && IsAsciiDigit(digits[1])) return false;
  const char* end = text.data() + text.size();
  const auto [stop, error] = FromChars(text.data(), end, value);
  if (error != std::errc() || stop != end) return false;
  if constexpr (std::same_as<T, double>) {
    if (std::abs(value) >= kLargestExactInteger) return !std::ranges::all_of(digits, IsAsciiDigit);
  }
  return true;
}

std::string_view SwapDecimalMarks(std::string_view text, std::string& scratch) {
  scratch = text;
  for (char& c : scratch) c = c == ',' ? '.' : c == '.' ? ',' : c;
  return scratch;
}

// `parse` is given each cell that is not NULL, and the place for its value.
template <typename T, typename Parse>
const CsvCell* AppendParsedCells(const CsvTable& table, const CsvCells& cells, ColumnBuffer& values,
                                 Parse parse) {
  const std::size_t start = values.size();
  values.Resize(start + cells.size);
  T* out = values.cells<T>() + start;
  for (std::size_t row = 0; row < cells.size; ++row) {
    const CsvCell& cell = cells[row];
    if (table.IsNull(cell) || (cell.size == 0 && !std::same_as<T, Text>)) {
      out[row] = T{};
      values.nulls()[start + row] = 1;
    } else if (!parse(cell, out[row])) {
      return &cell;
    }
  }
  return nullptr;
}

}  // namespace

const CsvCell* AppendPlainCells(const CsvTable& table, const CsvCells& cells, char decimal,
                                ColumnBuffer& values) {
  std::string scratch;
  return VisitCell(values.type(), [&]<typename T>(T /*zero*/) {
    return AppendParsedCells<T>(table, cells, values, [&](const CsvCell& cell, T& value) {
      if constexpr (std::same_as<T, Text>) {
        value = values.arena().Copy(table.TextOf(cell, scratch));
        return true;
      } else if constexpr (std::same_as<T, Bool>) {
        const std::optional<bool> flag = ParseBoolWord(cell.text());
        value = flag.value_or(false) ? 1 : 0;
        return flag.has_value();
      } else if constexpr (std::same_as<T, Entity>) {
        return ParseCell(cell.text(), value);
      } else {
        return std::floating_point<T> && decimal == ','
                   ? ParsePlainNumber(SwapDecimalMarks(cell.text(), scratch), value)
                   : ParsePlainNumber(cell.text(), value);
      }
    });
  });
}

const CsvCell* AppendAnyCells(const CsvTable& table, const CsvCells& cells, char decimal,
                              ColumnBuffer& values) {
  std::string plain;
  return VisitCell(values.type(), [&]<typename T>(T /*zero*/) {
    if constexpr (std::same_as<T, Text> || std::same_as<T, Entity>) {
      return AppendPlainCells(table, cells, decimal, values);
    } else {
      return AppendParsedCells<T>(table, cells, values, [&](const CsvCell& cell, T& value) {
        const std::string_view text = TrimBlanks(cell.text());
        if (NormalizeNumber(text, decimal, plain)) return ParseFileCell(plain, value);
        return std::ranges::none_of(text, IsAsciiDigit) && ParseCell(text, value);
      });
    }
  });
}

}  // namespace entable::internal
