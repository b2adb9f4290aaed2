#include "common/failure.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/strings.h"

namespace entable {
namespace {

// How much of a long line is shown on each side of the caret.
constexpr std::size_t kContextBytes = 60;

std::size_t LineStart(std::string_view sql, std::size_t offset) {
  const std::size_t newline = sql.substr(0, offset).rfind('\n');
  return newline == std::string_view::npos ? 0 : newline + 1;
}

std::size_t CharacterStart(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() && internal::IsContinuationByte(text[offset])) --offset;
  return offset;
}

std::string Excerpt(const Error& error, std::string_view sql) {
  const std::size_t line_start = LineStart(sql, error.offset);
  const std::size_t line_end = std::min(sql.find_first_of("\r\n", error.offset), sql.size());
  const std::size_t begin =
      CharacterStart(sql, error.offset - std::min(error.offset - line_start, kContextBytes));
  const std::size_t end = CharacterStart(sql, std::min(line_end, error.offset + kContextBytes));

  std::string before =
      internal::Concat(begin > line_start ? "..." : "", sql.substr(begin, error.offset - begin));
  const std::string_view after =
      sql.substr(error.offset, std::max(end, error.offset) - error.offset);
  std::string line = internal::Concat(before, after, end < line_end ? "..." : "");
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');

  const std::string number = std::to_string(error.line);
  const std::size_t carets = internal::CountCharacters(after.substr(0, error.length));
  return internal::Concat("\n ", number, " | ", line, "\n ", std::string(number.size(), ' '), " | ",
                          std::string(internal::CountCharacters(before), ' '),
                          std::string(std::max<std::size_t>(carets, 1), '^'));
}

}  // namespace

std::string_view to_string(ErrorCode code) {
  static constexpr auto kNames = std::to_array<std::string_view>({"syntax",
                                                                  "unsupported",
                                                                  "unknown_name",
                                                                  "ambiguous_name",
                                                                  "duplicate_name",
                                                                  "type_mismatch",
                                                                  "invalid_statement",
                                                                  "invalid_argument",
                                                                  "invalid_cast",
                                                                  "out_of_range",
                                                                  "constraint",
                                                                  "cardinality",
                                                                  "dead_entity",
                                                                  "dependency",
                                                                  "transaction",
                                                                  "not_allowed",
                                                                  "io",
                                                                  "bad_file",
                                                                  "limit",
                                                                  "out_of_memory",
                                                                  "cancelled",
                                                                  "timeout",
                                                                  "misuse",
                                                                  "internal",
                                                                  "host",
                                                                  "missing_component"});
  const auto index = static_cast<std::size_t>(code);
  return index < kNames.size() ? kNames[index] : "internal";
}

std::string Error::describe(std::string_view sql) const {
  std::string text = message;
  if (line != 0 && !sql.empty() && offset <= sql.size()) {
    text += Excerpt(*this, sql);
  } else if (line != 0) {
    text += internal::Concat(" (line ", line, ", column ", column, ")");
  }
  if (!hint.empty()) text += internal::Concat("\nhint: ", hint);
  return text;
}

namespace internal {

Failure::Failure(ErrorCode code, std::string message, Span span, std::string hint)
    : code(code), message(std::move(message)), span(span), hint(std::move(hint)) {}

void Fail(ErrorCode code, std::string message, Span span, std::string hint) {
  throw Failure(code, std::move(message), span, std::move(hint));
}

void FailAtRow(ErrorCode code, std::string message, std::optional<std::size_t> row) {
  Failure failure(code, std::move(message));
  failure.row = row;
  throw Failure(std::move(failure));
}

Error ToError(const Failure& failure, std::string_view sql) {
  Error error{.code = failure.code, .message = failure.message, .hint = failure.hint};
  if (failure.span.empty() || failure.span.begin > sql.size()) return error;
  error.offset = failure.span.begin;
  error.length = std::min<std::size_t>(failure.span.end, sql.size()) - error.offset;
  error.line = 1 + std::ranges::count(sql.substr(0, error.offset), '\n');
  const std::size_t line_start = LineStart(sql, error.offset);
  error.column = 1 + CountCharacters(sql.substr(line_start, error.offset - line_start));
  return error;
}

}  // namespace internal
}  // namespace entable
