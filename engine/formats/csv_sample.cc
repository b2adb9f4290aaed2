#include "engine/formats/csv_sample.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "common/interrupt.h"
#include "engine/formats/csv_scanner.h"
#include "engine/formats/csv_text.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

using CellKind = SampledRecord::Kind;
using SampledRecords = std::span<const SampledRecord>;

bool AreDistinct(std::vector<std::string_view> texts) {
  std::ranges::sort(texts);
  return std::ranges::adjacent_find(texts) == texts.end();
}

CellKind KindOfCell(const CsvCell& cell) {
  if (cell.size == 0) return CellKind::kEmpty;
  if (!IsNumberText(cell.text())) return CellKind::kWord;
  if (cell.quoted) return CellKind::kQuotedNumber;
  return std::ranges::all_of(cell.text(), IsAsciiDigit) ? CellKind::kDigits : CellKind::kNumber;
}

SampledRecord DescribeRecord(const Array<CsvCell>& cells, char delimiter,
                             const FileOptions& options) {
  SampledRecord record{.first_cell = cells[0].text()};
  std::vector<std::string_view> words;
  for (const CsvCell& cell : cells) {
    const std::string_view text = cell.text();
    record.kinds.push_back(KindOfCell(cell));
    if (text.empty()) continue;
    ++record.filled;
    record.extent = record.width();
    if (record.kinds.back() == CellKind::kWord) words.push_back(text);
    if (cell.quoted) {
      const bool keeps_line_whole = cells.size() == 1 && text.find(' ') != std::string_view::npos;
      record.has_needless_quotes |=
          !keeps_line_whole && !NeedsCsvQuotes(text, delimiter, options.null);
    } else if (text != options.null && text != kNullMark) {
      (record.width() == 1 ? record.starts_bare : record.has_later_bare_cell) = true;
      record.has_stray_quote |=
          options.quote && text.find(*options.quote) != std::string_view::npos;
    }
  }
  record.numbers = record.filled - words.size();
  record.is_distinct_words = words.size() == record.extent && AreDistinct(std::move(words));
  return record;
}

std::vector<SampledRecord> SampleRecords(std::string_view text, char delimiter,
                                         const FileOptions& options) {
  constexpr std::size_t kSampledRecords = 100;
  std::vector<SampledRecord> records;
  CsvScanner scanner(text, delimiter, options.quote);
  Array<CsvCell> cells;
  bool follows_empty_row = false;
  while (!scanner.done() && records.size() < kSampledRecords) {
    CheckInterrupt();
    const char* start = scanner.position();
    cells.clear();
    const bool faulty = scanner.ScanRecord(cells) != CsvFault::kNone;
    SampledRecord record = DescribeRecord(cells, delimiter, options);
    record.start = start;
    record.follows_empty_row = follows_empty_row;
    record.has_stray_quote |= faulty;
    follows_empty_row = record.filled == 0 && std::ranges::none_of(cells, &CsvCell::quoted);
    if (faulty || !follows_empty_row) records.push_back(std::move(record));
    if (faulty) break;
  }
  return records;
}

// Comments at the top may outnumber the rows, and do not count.
std::size_t FindUsualWidth(std::span<const SampledRecord> records) {
  const auto first_row =
      std::ranges::find_if(records, [](const SampledRecord& each) { return *each.start != '#'; });
  if (first_row != records.end()) records = {first_row, records.end()};
  std::pair<std::ptrdiff_t, std::size_t> best;
  for (const SampledRecord& record : records) {
    best = std::max(
        best, {std::ranges::count(records, record.width(), &SampledRecord::width), record.width()});
  }
  return best.second;
}

// The first record, unless that is too sparse to name the columns and a later one is set apart as
// a header: by an empty row or a comment above it, or by being the last without numbers.
std::size_t FindHeaderBelowTitles(std::span<const SampledRecord> records, std::size_t usual_width) {
  const auto is_sparse = [&](const SampledRecord& record) {
    if (record.width() + 1 < usual_width || (record.width() == 1 && usual_width > 1)) return true;
    return record.filled + 1 < usual_width && 2 * record.filled <= usual_width;
  };
  std::size_t first = 0;
  while (first < records.size() && is_sparse(records[first])) ++first;
  // In a narrow table, only an empty row tells a title from a header.
  for (std::size_t i = first + 1; i < records.size() && records[i - 1].filled < usual_width; ++i) {
    if (records[i].follows_empty_row && records[i].filled == usual_width &&
        !records[i].has_number() &&
        std::ranges::none_of(records.first(i), [&](auto& r) { return r.filled >= usual_width; })) {
      return i;
    }
  }
  if (first == 0 || first == records.size() || records[first].has_number()) return 0;
  if (records[first].filled <= records[0].filled) return 0;
  const bool set_apart = records[first].follows_empty_row || *records[0].start == '#' ||
                         (first + 1 < records.size() && records[first + 1].has_number());
  return set_apart ? first : 0;
}

// Whether records[at] heads a table, and those above it are no part of that. `labelled` counts its
// words that have only numbers under them.
bool HeadsSecondTable(SampledRecords records, std::size_t at, std::size_t labelled) {
  constexpr std::size_t kMostRowsOfPreamble = 3;
  const SampledRecord& header = records[at];
  const SampledRecords above = records.first(at);
  if (labelled == 0 || !header.is_distinct_words || header.filled < 2) return false;
  if (at == 1) {
    // Names for groups of columns leave gaps, as a lone missing name for the first does not.
    const bool has_gaps =
        std::count(above[0].kinds.begin() + 1, above[0].kinds.end(), CellKind::kEmpty) > 0;
    return has_gaps && labelled >= 2 && header.filled == above[0].width();
  }
  if (std::ranges::count(above, header.width(), &SampledRecord::width) == 0) {
    return header.filled == header.width();
  }
  // The same header again is where two files were joined.
  if (std::ranges::count(above, header.first_cell, &SampledRecord::first_cell) > 0) return false;
  const std::size_t rows_above = std::ranges::count_if(above, &SampledRecord::has_number);
  if (rows_above == 0) return header.follows_empty_row && !records[at + 1].follows_empty_row;
  const SampledRecord& last = above.back();
  const bool ends_list_of_settings = labelled == header.width() && last.kinds[0] == CellKind::kWord;
  const bool is_set_apart = header.follows_empty_row || above[0].filled == 1 ||
                            last.is_all_numbers() || ends_list_of_settings;
  return labelled >= 2 && last.has_number() && is_set_apart &&
         rows_above <= std::min(kMostRowsOfPreamble, records.size() - at - 1);
}

// Simulators put a small table of settings above that of the results.
std::optional<std::size_t> FindHeaderBelowTable(SampledRecords records) {
  const std::size_t width = records.back().width();
  // For each column, what the records below have: a word counts over a number.
  std::vector<CellKind> below(width, CellKind::kEmpty);
  for (std::size_t at = records.size() - 1; at >= 1 && records[at].width() == width; --at) {
    // Unless words are quoted too, quotes say that a number is text, as they do in our own files.
    const CellKind least_number =
        records[at].has_needless_quotes ? CellKind::kQuotedNumber : CellKind::kNumber;
    std::size_t labelled = 0;
    for (std::size_t i = 0; i < width; ++i) {
      const CellKind kind = records[at].kinds[i];
      if (below[i] == CellKind::kWord) continue;
      if (kind == CellKind::kWord && below[i] >= least_number) ++labelled;
      below[i] = kind == CellKind::kWord ? kind : std::max(below[i], kind);
    }
    if (HeadsSecondTable(records, at, labelled)) return at;
  }
  return std::nullopt;
}

// The lines at the top that start with # and do not fit the table under them.
std::size_t CountComments(const CsvSample& sample) {
  const auto first_row = std::ranges::find_if(sample.records, [&](const SampledRecord& record) {
    if (sample.delimiter == kRunsOfBlanks && record.first_cell == "#") return false;
    return *record.start != '#' || record.width() == sample.usual_width ||
           record.extent == sample.usual_width;
  });
  const bool fits = first_row != sample.records.end() && first_row->width() == sample.usual_width;
  return fits ? first_row - sample.records.begin() : 0;
}

// As in 1,50 and 1,500, which would give each row a cell too many.
bool CommaMaySplitNumbers(SampledRecords rows) {
  for (std::size_t i = 1; i < rows[0].width(); ++i) {
    const auto may_be_split = [i](const SampledRecord& row) {
      return row.starts_bare && row.kinds[i - 1] >= CellKind::kNumber &&
             row.kinds[i] == CellKind::kDigits;
    };
    if (std::ranges::all_of(rows, may_be_split)) return true;
  }
  return false;
}

bool HasRowNames(SampledRecords table, char delimiter) {
  const std::size_t width = table[0].width() + 1;
  const SampledRecords rows = table.subspan(1);
  if (width < 3 || table[0].filled != width - 1) return false;
  std::vector<std::string_view> names;
  for (const SampledRecord& row : rows) {
    if (row.width() != width || row.first_cell.empty()) return false;
    names.push_back(row.first_cell);
  }
  if (std::ranges::count(rows, width, &SampledRecord::extent) == 0) return false;
  const bool header_may_be_title = rows.size() > 1 && !rows[0].has_number() && rows[1].has_number();
  return !header_may_be_title && AreDistinct(std::move(names)) &&
         !(delimiter == ',' && CommaMaySplitNumbers(rows));
}

}  // namespace

CsvSample TakeCsvSample(std::string_view text, char delimiter, const FileOptions& options) {
  CsvSample sample{.delimiter = delimiter, .records = SampleRecords(text, delimiter, options)};
  if (sample.records.empty()) return sample;
  sample.usual_width = FindUsualWidth(sample.records);
  if (!options.skip) sample.first = CountComments(sample);
  if (options.header && !options.skip) {
    if (const std::optional<std::size_t> header = FindHeaderBelowTable(sample.records)) {
      sample.first = *header;
      sample.usual_width = sample.records[*header].width();
    } else {
      sample.first =
          std::max(sample.first, FindHeaderBelowTitles(sample.records, sample.usual_width));
    }
  }
  sample.has_row_names = options.header && HasRowNames(sample.table(), delimiter);
  const auto regular = std::ranges::count_if(sample.records, [&](const SampledRecord& record) {
    return record.width() == sample.usual_width && !record.has_stray_quote;
  });
  sample.regularity = static_cast<double>(regular) / static_cast<double>(sample.records.size());
  return sample;
}

}  // namespace entable::internal
