// The first hundred records of a CSV file under one delimiter, and which of them is the header.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_SAMPLE_H_
#define ENTABLE_ENGINE_FORMATS_CSV_SAMPLE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "engine/formats/table_file.h"

namespace entable::internal {

// A record that is not an empty row. Its views are into the file.
struct SampledRecord {
  // kDigits is a number of nothing but digits. Neither it nor kNumber has quotes.
  enum class Kind : std::uint8_t { kEmpty, kWord, kQuotedNumber, kNumber, kDigits };

  std::size_t width() const { return kinds.size(); }
  bool has_number() const { return numbers > 0; }
  bool is_all_numbers() const { return numbers > 0 && numbers == filled; }

  const char* start = nullptr;
  std::string_view first_cell;
  std::vector<Kind> kinds;
  std::size_t extent = 0;  // the width without the empty cells at the end
  std::size_t filled = 0;
  std::size_t numbers = 0;
  bool follows_empty_row = false;
  bool is_distinct_words = false;
  // A bare cell has a value and no quotes.
  bool starts_bare = false;
  bool has_later_bare_cell = false;
  bool has_stray_quote = false;
  bool has_needless_quotes = false;
};

struct CsvSample {
  // From the header, or the first row if there is none.
  std::span<const SampledRecord> table() const { return std::span(records).subspan(first); }

  char delimiter = ',';
  std::vector<SampledRecord> records;
  std::size_t first = 0;  // those before it are titles, comments or another table
  std::size_t usual_width = 0;
  // The share of the records that have that width, and no stray quote.
  double regularity = 0;
  // Each row starts with a cell for which the header has none, as R writes tables.
  bool has_row_names = false;
};

CsvSample TakeCsvSample(std::string_view text, char delimiter, const FileOptions& options);

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_SAMPLE_H_
