#include "engine/formats/csv_layout.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

#include "common/strings.h"
#include "engine/formats/csv_sample.h"
#include "engine/formats/csv_text.h"

namespace entable::internal {
namespace {

std::span<const SampledRecord> RowsOf(const CsvSample& sample, const FileOptions& options) {
  return sample.table().subspan(options.header ? 1 : 0);
}

// Blanks are as likely to be inside values, so they are taken only where numbers speak for them.
std::optional<CsvSample> SampleAtBlanks(SourceText& source, std::string_view text,
                                        const FileOptions& options) {
  CsvSample sample = TakeCsvSample(text, kRunsOfBlanks, options);
  if (sample.usual_width < 2) return std::nullopt;
  const auto table = sample.table();
  const auto rows = RowsOf(sample, options);
  const auto most_rows = [&](auto test) {
    return 2 * std::ranges::count_if(rows, test) > std::ssize(rows);
  };
  const bool is_regular =
      std::ranges::all_of(sample.has_row_names ? rows : table, [&](const SampledRecord& record) {
        return record.width() == sample.usual_width && !record.has_stray_quote;
      });
  const bool has_numbers = most_rows(&SampledRecord::has_number);
  if (is_regular && std::ranges::all_of(table, &SampledRecord::is_all_numbers)) return sample;
  if (is_regular && options.is_plain_text && has_numbers) {
    if (!std::ranges::all_of(rows, &SampledRecord::is_all_numbers)) {
      source.Warn("was split at its blanks; if each line is one value, give delimiter = ','");
    }
    return sample;
  }
  if (is_regular ? options.is_plain_text || has_numbers
                 : most_rows(&SampledRecord::is_all_numbers)) {
    source.Warn("was read as one column; to split it at its blanks, give delimiter = 'spaces'");
  }
  return std::nullopt;
}

// For a file whose first row none of the usual delimiters splits, of which there are `samples`.
CsvSample SampleWithoutDelimiter(SourceText& source, std::string_view text,
                                 const FileOptions& options, std::span<const CsvSample> samples) {
  const CsvSample& usual = samples[kUsualDelimiters.find(UsualDelimiter(options))];
  const auto splitting = std::ranges::find_if(samples, [&](const CsvSample& sample) {
    return options.format != FileFormat::kTsv && sample.delimiter != options.decimal &&
           sample.usual_width > 1 && sample.regularity > 0.5;
  });
  if (splitting == samples.end()) return SampleAtBlanks(source, text, options).value_or(usual);
  // Its rows will be refused. The other delimiters also part the items of a list in one cell.
  if (splitting->delimiter == usual.delimiter || splitting->delimiter == '\t') return *splitting;
  source.Warn(Concat("was read as one column, because its first line has no ",
                     SpellDelimiter(splitting->delimiter),
                     "; if the table starts lower, give the option delimiter or skip"));
  return usual;
}

CsvSample SampleWithBestDelimiter(SourceText& source, std::string_view text,
                                  const FileOptions& options) {
  const bool tsv = options.format == FileFormat::kTsv;
  const auto merit = [&](const CsvSample& sample) {
    const bool splits = !sample.records.empty() && sample.table()[0].width() > 1;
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
  if (!std::get<0>(merit(*best))) return SampleWithoutDelimiter(source, text, options, samples);
  if (best->delimiter == '\t' && best->regularity < 1) {
    CsvSample blanks = TakeCsvSample(text, kRunsOfBlanks, options);
    if (blanks.regularity == 1 &&
        std::ranges::all_of(blanks.records, &SampledRecord::is_all_numbers))
      return blanks;
  }
  return *best;
}

// Unreal's data tables leave only the names of the rows bare, under the heading ---.
bool QuotesEverything(const CsvSample& sample, const FileOptions& options) {
  const SampledRecord& first = sample.table()[0];
  const auto rows = RowsOf(sample, options);
  if (std::ranges::any_of(rows, &SampledRecord::has_later_bare_cell)) return false;
  if (std::ranges::none_of(rows, &SampledRecord::starts_bare)) {
    return std::ranges::any_of(sample.table(), &SampledRecord::has_needless_quotes);
  }
  // Bare numbers under a header in quotes are from a program that quotes just its text.
  const auto has_bare_name = [](const SampledRecord& row) {
    return row.starts_bare && row.kinds[0] == SampledRecord::Kind::kWord;
  };
  if (first.has_needless_quotes && std::ranges::none_of(rows, has_bare_name)) return false;
  return first.width() > 1 && ((options.header && first.first_cell == "---") ||
                               std::ranges::any_of(rows, &SampledRecord::has_needless_quotes));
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
  const CsvSample sample = delimiter ? TakeCsvSample(text, *delimiter, options)
                                     : SampleWithBestDelimiter(source, text, options);
  if (sample.records.empty()) {
    source.FailWhole(options.skip > 0 ? "has nothing after the lines to skip" : "is empty");
  }

  const char* start = sample.table()[0].start;
  if (sample.first > 0) {
    source.Warn(Concat("has its ", options.header ? "header" : "first row", " on line ",
                       source.LineOf(start),
                       ", and the lines above it were left out; the option skip says where it is"));
  }
  if (sample.has_row_names) {
    source.WarnAt(start,
                  "the header has one cell fewer than the rows, so their first was taken for a row "
                  "name, column1; if this line is a title, give the option skip");
  }
  return {.table = text.substr(start - text.data()),
          .delimiter = sample.delimiter,
          .quotes_everything = QuotesEverything(sample, options),
          .has_row_names = sample.has_row_names};
}

}  // namespace entable::internal
