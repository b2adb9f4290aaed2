// Splits CSV text into records and cells, as RFC 4180 has it, without copying.
//
// Lines end in LF, CRLF or CR. Blanks around a cell, or around its quotes, are not part of it.
#ifndef ENTABLE_ENGINE_FORMATS_CSV_SCANNER_H_
#define ENTABLE_ENGINE_FORMATS_CSV_SCANNER_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "common/memory.h"

namespace entable::internal {

struct CsvCell {
  const char* data = nullptr;  // inside the quotes
  std::uint32_t size = 0;
  bool quoted = false;
  bool has_doubled_quotes = false;

  std::string_view text() const { return {data, size}; }
  const char* start() const { return quoted ? data - 1 : data; }
};

enum class CsvFault : std::uint8_t {
  kNone,
  kUnclosedQuote,
  kTextAfterQuote,
  kTooManyCells,
  kCellTooLong
};

class CsvScanner {
 public:
  // `text` is a tail of a SourceText, whose padding the scanner relies on.
  CsvScanner(std::string_view text, char delimiter, std::optional<char> quote);

  bool done() const { return at_ >= end_; }
  // The start of the next record, or the place of the fault.
  const char* position() const { return done() ? end_ : at_; }

  // Appends the cells of one line, or of more if quotes span them. An empty line has one cell.
  CsvFault ScanRecord(Array<CsvCell>& cells);

 private:
  bool IsBlank(char c) const { return (c == ' ' || c == '\t') && c != delimiter_; }
  const char* FindCellEnd(const char* at) const;
  CsvFault ScanQuoted(CsvCell& cell);
  [[gnu::noinline]] CsvFault ScanRecordAtBlanks(Array<CsvCell>& cells);

  const char* at_;
  const char* end_;
  char delimiter_;
  std::optional<char> quote_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_FORMATS_CSV_SCANNER_H_
