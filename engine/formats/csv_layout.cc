#include "engine/formats/csv_layout.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/formats/csv_scanner.h"
#include "engine/formats/csv_text.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

struct SampledRecord {
  const char* start = nullptr;
  std::size_t width = 0;
  std::size_t filled = 0;
  bool follows_empty_row = false;
  bool has_number = false;
  bool has_bare_cell = false;
  bool has_stray_quote = false;
  bool has_needless_quotes = false;
};

// The first records of the file under one delimiter.
struct CsvSample {
  char delimiter = ',';
  std::vector<SampledRecord> records;
  std::size_t usual_width = 0;
  std::size_t header = 0;
  double regularity = 0;
};

SampledRecord DescribeRecord(const Array<CsvCell>& cells, char delimiter,
                             const FileOptions& options) {
  SampledRecord record{.width = cells.size()};
  std::string plain;
  for (const CsvCell& cell : cells) {
    const std::string_view text = cell.text();
    if (text.empty()) continue;
    ++record.filled;
    record.has_number |= NormalizeNumber(text, '.', plain) || NormalizeNumber(text, ',', plain);
    if (cell.quoted) {
      record.has_needless_quotes |= !NeedsCsvQuotes(text, delimiter, options.null);
    } else if (text != options.null && text != kNullMark) {
      record.has_bare_cell = true;
      record.has_stray_quote |=
          options.quote && text.find(*options.quote) != std::string_view::npos;
    }
  }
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
    if (faulty || !follows_empty_row) records.push_back(record);
    if (faulty) break;
  }
  return records;
}

std::size_t FindUsualWidth(std::span<const SampledRecord> records) {
  std::pair<std::ptrdiff_t, std::size_t> best;
  for (const SampledRecord& record : records) {
    best = std::max(
        best, {std::ranges::count(records, record.width, &SampledRecord::width), record.width});
  }
  return best.second;
}

// The first record, unless that is too sparse to name the columns and a later one is set apart as
// a header: by an empty row or a comment above it, or by being the last without numbers.
std::size_t FindHeaderRecord(std::span<const SampledRecord> records, std::size_t usual_width) {
  const auto is_sparse = [&](const SampledRecord& record) {
    if (record.width + 1 < usual_width || (record.width == 1 && usual_width > 1)) return true;
    return record.filled + 1 < usual_width && 2 * record.filled <= usual_width;
  };
  std::size_t first = 0;
  while (first < records.size() && is_sparse(records[first])) ++first;
  // In a narrow table, only an empty row tells a title from a header.
  for (std::size_t i = first + 1; i < records.size() && records[i - 1].filled < usual_width; ++i) {
    if (records[i].follows_empty_row && records[i].filled == usual_width &&
        !records[i].has_number &&
        std::ranges::none_of(records.first(i), [&](auto& r) { return r.filled >= usual_width; })) {
      return i;
    }
  }
  if (first == 0 || first == records.size() || records[first].has_number) return 0;
  if (records[first].filled <= records[0].filled) return 0;
  const bool set_apart = records[first].follows_empty_row || *records[0].start == '#' ||
                         (first + 1 < records.size() && records[first + 1].has_number);
  return set_apart ? first : 0;
}

CsvSample TakeCsvSample(std::string_view text, char delimiter, const FileOptions& options) {
  CsvSample sample{.delimiter = delimiter, .records = SampleRecords(text, delimiter, options)};
  if (sample.records.empty()) return sample;
  sample.usual_width = FindUsualWidth(sample.records);
  if (options.header && !options.skip) {
    sample.header = FindHeaderRecord(sample.records, sample.usual_width);
  }
  const auto regular = std::ranges::count_if(sample.records, [&](const SampledRecord& record) {
    return record.width == sample.usual_width && !record.has_stray_quote;
  });
  sample.regularity = static_cast<double>(regular) / static_cast<double>(sample.records.size());
  return sample;
}

CsvSample SampleWithBestDelimiter(std::string_view text, const FileOptions& options) {
  const bool tsv = options.format == FileFormat::kTsv;
  const auto merit = [&](const CsvSample& sample) {
    const bool splits = !sample.records.empty() && sample.records[sample.header].width > 1;
    if (!splits || (!options.header && sample.delimiter == options.decimal))
      return std::tuple(false, 0.0, false, std::size_t{0});
    // Without a header to go by, more columns may only be decimal commas.
    const bool favoured =
        tsv ? sample.delimiter == '\t' : !options.header && sample.delimiter != ',';
    return std::tuple(true, sample.usual_width > 1 ? sample.regularity : 0.0, favoured,
                      sample.usual_width);
  };
  std::vector<CsvSample> samples;
  for (const char delimiter : kUsualDelimiters) {
    samples.push_back(TakeCsvSample(text, delimiter, options));
  }
  const auto best = std::ranges::max_element(samples, {}, merit);
  if (std::get<0>(merit(*best))) return *best;
  // Rows that split under a header that does not are refused later, rather than read as one column.
  const auto splitting = std::ranges::find_if(samples, [&](const CsvSample& sample) {
    return !tsv && sample.delimiter != options.decimal && sample.usual_width > 1 &&
           sample.regularity > 0.5;
  });
  return splitting != samples.end() ? *splitting
                                    : samples[kUsualDelimiters.find(UsualDelimiter(options))];
}

std::string_view TakeFirstLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  text.remove_prefix(line.size());
  text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(text.size(), 1));
  return line;
}

// Takes a first line such as "sep=;", which spreadsheets obey.
std::optional<char> TakeDeclaredDelimiter(std::string_view& text) {
  std::string_view rest = text;
  std::string_view line = TakeFirstLine(rest);
  if (line.size() < 5 || !SameName(line.substr(0, 4), "sep=")) return std::nullopt;
  const char delimiter = line[4];
  if (line.find_first_not_of(delimiter, 4) != std::string_view::npos ||
      (kUsualDelimiters.find(delimiter) == std::string_view::npos && delimiter != ':')) {
    return std::nullopt;
  }
  text = rest;
  return delimiter;
}

}  // namespace

CsvLayout FindCsvLayout(SourceText& source, const FileOptions& options) {
  std::string_view text = source.text();
  for (std::size_t i = 0; i < options.skip.value_or(0) && !text.empty(); ++i) TakeFirstLine(text);
  const std::optional<char> declared = TakeDeclaredDelimiter(text);
  const std::optional<char> delimiter = options.delimiter ? options.delimiter : declared;
  const CsvSample sample =
      delimiter ? TakeCsvSample(text, *delimiter, options) : SampleWithBestDelimiter(text, options);
  if (sample.records.empty()) {
    source.FailWhole(options.skip > 0 ? "has nothing after the lines to skip" : "is empty");
  }

  const auto table = std::span(sample.records).subspan(sample.header);
  if (sample.header > 0) {
    source.Warn(Concat("has its header on line ", source.LineOf(table[0].start),
                       ", and the lines above it were left out; the option skip says where it is"));
  }
  const auto rows = table.subspan(options.header ? 1 : 0);
  return {.table = text.substr(table[0].start - text.data()),
          .delimiter = sample.delimiter,
          .quotes_everything = std::ranges::none_of(rows, &SampledRecord::has_bare_cell) &&
                               std::ranges::any_of(table, &SampledRecord::has_needless_quotes)};
}

}  // namespace entable::internal
