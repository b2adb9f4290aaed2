#include "engine/formats/csv_table.h"

#include <algorithm>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/strings.h"
#include "engine/formats/number_text.h"

namespace entable::internal {
namespace {

std::size_t WidthWithoutEmptyTail(std::span<const CsvCell> row) {
  while (!row.empty() && row.back().size == 0) row = row.first(row.size() - 1);
  return row.size();
}

}  // namespace

CsvTable::CsvTable(SourceText& source, const FileOptions& options)
    : source_(source),
      options_(options),
      layout_(FindCsvLayout(source, options)),
      rows_(layout_.table) {
  CsvScanner scanner(rows_, layout_.delimiter, options.quote);
  Array<CsvCell> first;
  if (layout_.has_row_names) first.push_back({.data = rows_.data()});
  Scan(scanner, first);
  least_width_ = std::max<std::size_t>(WidthWithoutEmptyTail(first), 1);
  names_.resize(std::min(first.size(), kMaxColumns));
  if (!options.header) return;

  rows_.remove_prefix(scanner.position() - rows_.data());
  std::string scratch;
  for (std::size_t i = 0; i < names_.size(); ++i) names_[i] = TextOf(first[i], scratch);
  if (std::ranges::all_of(first, [&](const CsvCell& cell) {
        return !cell.quoted && NormalizeNumber(cell.text(), '.', scratch);
      })) {
    source.WarnAt(first[0].start(),
                  "these numbers were taken for the header; if they are data, give header = false");
  }
}

std::string_view CsvTable::TextOf(const CsvCell& cell, std::string& scratch) const {
  std::string_view text = cell.text();
  if (cell.has_doubled_quotes) {
    const char quote = *cell.start();
    scratch.clear();
    for (std::size_t i = 0; i < text.size(); i += text[i] == quote ? 2 : 1) scratch += text[i];
    text = scratch;
  }
  return options_.escape_formulas ? UnescapeFormula(text) : text;
}

void CsvTable::Scan(CsvScanner& scanner, Array<CsvCell>& cells) const {
  constexpr const char* kQuoteHint =
      "a quote inside a quoted cell is written twice; if quotes are ordinary characters in this "
      "file, give quote = ''";
  switch (scanner.ScanRecord(cells)) {
    case CsvFault::kNone:
      return;
    case CsvFault::kUnclosedQuote:
      source_.FailAt(scanner.position(), "this quote is never closed", kQuoteHint);
    case CsvFault::kTextAfterQuote:
      source_.FailAt(scanner.position(), "this cell goes on after its closing quote", kQuoteHint);
    case CsvFault::kTooManyCells:
      source_.FailAt(cells.back().start(),
                     Concat("a row may have at most ", kMaxColumns, " cells"));
    case CsvFault::kCellTooLong:
      source_.FailAt(cells.back().start(),
                     Concat("a cell may have at most ", kMaxTextBytes, " bytes"));
  }
}

inline bool CsvTable::IsEmptyRow(std::span<const CsvCell> row) const {
  return std::ranges::all_of(row, [&](const CsvCell& cell) {
    return cell.size == 0 && (!cell.quoted || layout_.quotes_everything);
  });
}

void CsvTable::CheckWidth(std::span<const CsvCell> row) const {
  // Filling out rows without a bound would let a small file take gigabytes.
  const bool too_few = row.size() < std::max(least_width_, names_.size() / 4);
  if (!too_few && WidthWithoutEmptyTail(row) <= names_.size()) return;
  const std::string_view text(row[0].start(),
                              row.back().data + row.back().size + (row.back().quoted ? 1 : 0));
  std::string_view cure = "a cell that holds the delimiter needs quotes, and each column a name";
  if (names_.size() == 1 && layout_.delimiter == ',' && IsNumberText(text)) {
    cure = "for decimal commas, give decimal = ','";
  }
  if (text.starts_with("```"))
    source_.FailAt(text.data(), "this is a Markdown code fence", "remove both");
  source_.FailAt(
      too_few ? row[0].start() : row[names_.size()].start(),
      Concat("the row ", ShowText(text), " has ", CountOf(row.size(), "cell"), ", but line ",
             source_.LineOf(layout_.table.data()), " has ", names_.size()),
      Concat(too_few ? "every row needs a cell for each column" : cure,
             "; if the delimiter is not ", SpellDelimiter(layout_.delimiter),
             " or the table starts lower, give the option delimiter or skip"));
}

void CsvTable::ForEachBatch(absl::FunctionRef<void(const CsvBatch&)> visit) const {
  constexpr std::size_t kCellsPerBatch = 4096;  // with their text, they stay in the cache
  constexpr std::size_t kFewestLinesPerBatch = 32;
  const std::size_t width = names_.size();
  const std::size_t lines_per_batch = std::max(kCellsPerBatch / width, kFewestLinesPerBatch);
  CsvScanner scanner(rows_, layout_.delimiter, options_.quote);
  Array<CsvCell> cells;
  while (!scanner.done()) {
    CheckInterrupt();
    cells.clear();
    for (std::size_t line = 0; line < lines_per_batch && !scanner.done(); ++line) {
      const std::size_t start = cells.size();
      Scan(scanner, cells);
      const std::span<const CsvCell> row(cells.begin() + start, cells.end());
      if (IsEmptyRow(row)) {
        cells.resize(start);
      } else if (row.size() != width) {
        CheckWidth(row);
        cells.resize(start + width, {.data = row[0].data});
      }
    }
    if (cells.empty()) continue;
    visit({cells, width, static_cast<std::size_t>(scanner.position() - source_.text().data())});
  }
}

}  // namespace entable::internal
