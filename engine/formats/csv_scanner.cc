#include "engine/formats/csv_scanner.h"

#include <bit>
#include <cstring>

#include "common/limits.h"
#include "engine/formats/table_file.h"

namespace entable::internal {
namespace {

static_assert(std::endian::native == std::endian::little);

// The lowest set bit is the top bit of the first byte of `word` that equals `byte`.
std::uint64_t MarkBytesEqualTo(std::uint64_t word, char byte) {
  constexpr std::uint64_t kOnes = 0x0101'0101'0101'0101;
  const std::uint64_t difference = word ^ kOnes * static_cast<unsigned char>(byte);
  return (difference - kOnes) & ~difference & kOnes << 7;
}

}  // namespace

CsvScanner::CsvScanner(std::string_view text, char delimiter, std::optional<char> quote)
    : at_(text.data()), end_(text.data() + text.size()), delimiter_(delimiter), quote_(quote) {}

inline const char* CsvScanner::FindCellEnd(const char* at) const {
  for (std::uint64_t word = 0;; at += sizeof word) {
    std::memcpy(&word, at, sizeof word);
    const std::uint64_t marks = MarkBytesEqualTo(word, delimiter_) | MarkBytesEqualTo(word, '\n') |
                                MarkBytesEqualTo(word, '\r');
    if (marks != 0) return at + std::countr_zero(marks) / 8;
  }
}

CsvFault CsvScanner::ScanQuoted(CsvCell& cell) {
  const char quote = *at_;
  cell.data = at_ + 1;
  cell.quoted = true;
  const char* close = cell.data;
  while (true) {
    close = static_cast<const char*>(std::memchr(close, quote, end_ - close));
    if (close == nullptr) return CsvFault::kUnclosedQuote;
    if (close[1] != quote) break;
    cell.has_doubled_quotes = true;
    close += 2;
  }
  if (static_cast<std::size_t>(close - cell.data) > kMaxTextBytes) return CsvFault::kCellTooLong;
  cell.size = static_cast<std::uint32_t>(close - cell.data);
  const char* after = close + 1;
  while (IsBlank(*after)) ++after;
  if (*after != delimiter_ && *after != '\n' && *after != '\r' &&
      (delimiter_ != kRunsOfBlanks || after == close + 1)) {
    return CsvFault::kTextAfterQuote;
  }
  at_ = after;
  return CsvFault::kNone;
}

CsvFault CsvScanner::ScanRecordAtBlanks(Array<CsvCell>& cells) {
  const auto at_line_end = [this] { return *at_ == '\n' || *at_ == '\r'; };
  while (IsBlank(*at_)) ++at_;
  for (std::size_t count = 0; count < kMaxColumns; ++count) {
    cells.push_back({.data = at_});
    CsvCell& cell = cells.back();
    if (*at_ == quote_) {
      if (const CsvFault fault = ScanQuoted(cell); fault != CsvFault::kNone) return fault;
    } else {
      while (!IsBlank(*at_) && !at_line_end()) ++at_;
      if (static_cast<std::size_t>(at_ - cell.data) > kMaxTextBytes) return CsvFault::kCellTooLong;
      cell.size = static_cast<std::uint32_t>(at_ - cell.data);
      while (IsBlank(*at_)) ++at_;
    }
    if (!at_line_end()) continue;
    at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
    return CsvFault::kNone;
  }
  return CsvFault::kTooManyCells;
}

CsvFault CsvScanner::ScanRecord(Array<CsvCell>& cells) {
  if (delimiter_ == kRunsOfBlanks) return ScanRecordAtBlanks(cells);
  const char* at = at_;
  for (std::size_t count = 0; count <= kMaxColumns; ++count, ++at) {
    while (IsBlank(*at)) ++at;
    cells.resize(cells.size() + 1);
    CsvCell& cell = cells.back();
    cell = {.data = at};
    if (*at == quote_) {
      at_ = at;
      if (const CsvFault fault = ScanQuoted(cell); fault != CsvFault::kNone) return fault;
      at = at_;
    } else {
      const char* first = at;
      const char* last = at = FindCellEnd(at);
      while (last > first && IsBlank(last[-1])) --last;
      if (static_cast<std::size_t>(last - first) > kMaxTextBytes) return CsvFault::kCellTooLong;
      cell.size = static_cast<std::uint32_t>(last - first);
    }
    if (*at == delimiter_) continue;
    if (count == kMaxColumns && cell.size > 0) break;  // a trailing delimiter adds no column
    at_ = at + (at[0] == '\r' && at[1] == '\n' ? 2 : 1);
    return CsvFault::kNone;
  }
  return CsvFault::kTooManyCells;
}

}  // namespace entable::internal
