// What the cells of a CSV column say about its type, and about the decimal mark of the file.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_SURVEY_H_
#define ENTABLE_ENGINE_FORMATS_CSV_SURVEY_H_

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "engine/formats/csv_table.h"

namespace entable::internal {

class CsvSurvey {
 public:
  void Add(const CsvTable& table, const CsvCells& cells);

  // No cell had a value.
  bool empty() const { return filled_ == 0; }
  // No further cell can make the column anything but TEXT.
  bool is_surely_text() const;
  // Every value is in quotes, in a file that does not quote everything.
  bool is_quoted() const { return filled_ > 0 && unquoted_ == 0; }
  Type TypeUnder(char decimal) const;

  // The only decimal mark under which all the numbers make sense, if they show it.
  std::optional<char> proven_decimal() const;
  // If all the numbers make sense under both marks, one whose value depends on it, such as 1,234.
  std::optional<CsvCell> ambiguous_cell() const;

  const std::optional<CsvCell>& first_with_comma() const { return first_with_comma_; }
  // Some number has both marks, as 1,234.5 has, and so is no list.
  bool has_both_marks() const { return has_both_marks_; }

  // For a TEXT column that a user may have meant as numbers: the cell at fault, and what to say.
  struct Doubt {
    CsvCell cell;
    std::string reason;
  };
  std::optional<Doubt> DoubtAboutText(std::string_view column, char decimal) const;

 private:
  // The numbers of the column under one decimal mark.
  struct Reading {
    std::optional<CsvCell> misfit;     // a number only under the other mark
    std::optional<CsvCell> too_large;  // for BIGINT if it is whole, else for DOUBLE
    std::optional<CsvCell> inexact;    // an integer that no DOUBLE equals
    bool has_fraction = false;

    void Add(const CsvCell& cell, std::string_view plain);
  };

  const Reading& Under(char decimal) const { return decimal == '.' ? point_ : comma_; }
  Type TypeWithoutQuotes(char decimal) const;
  bool AddNumber(const CsvCell& cell, std::string_view text);

  std::size_t filled_ = 0;
  std::size_t unquoted_ = 0;
  std::size_t bools_ = 0;
  std::size_t numbers_ = 0;
  std::size_t unquoted_numbers_ = 0;
  bool has_code_ = false;
  bool has_both_marks_ = false;
  std::optional<CsvCell> first_value_;
  std::optional<CsvCell> first_word_;
  std::optional<CsvCell> first_with_comma_;
  std::optional<CsvCell> first_ambiguous_;
  Reading point_;
  Reading comma_;
  std::string plain_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_SURVEY_H_
