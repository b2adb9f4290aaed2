// Literals and parameters.
#include <array>
#include <charconv>
#include <limits>
#include <string>
#include <system_error>
#include <vector>

#include "common/cell_text.h"
#include "common/platform/from_chars.h"
#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

template <typename T>
bool ConvertDigits(std::string_view digits, T& value) {
  return FromChars(digits.data(), digits.data() + digits.size(), value).ec == std::errc();
}

// Its digits are the 64 bits, so the first may be the sign.
ast::IntegerLiteral ToHexLiteral(std::string_view text, bool negative, Span span) {
  std::uint64_t bits = 0;
  if (std::from_chars(text.data() + 2, text.data() + text.size(), bits, 16).ec != std::errc())
    Fail(ErrorCode::out_of_range, Concat(Abbreviate(text), " has more than 64 bits"), span);
  return {static_cast<std::int64_t>(negative ? 0 - bits : bits)};
}

ast::IntegerLiteral ToIntegerLiteral(std::string_view digits, bool negative, Span span) {
  if (digits.find_first_of("xX") == 1) return ToHexLiteral(digits, negative, span);
  constexpr std::uint64_t kLargest = std::numeric_limits<std::int64_t>::max();
  std::uint64_t magnitude = 0;
  if (!ConvertDigits(digits, magnitude) || magnitude > kLargest + (negative ? 1 : 0)) {
    Fail(ErrorCode::out_of_range,
         Concat(negative ? "-" : "", Abbreviate(digits), " does not fit in a BIGINT"), span,
         "add .0 to make it a DOUBLE");
  }
  return {static_cast<std::int64_t>(negative ? 0 - magnitude : magnitude)};
}

ast::DecimalLiteral ToDecimalLiteral(std::string_view digits, bool negative, Span span) {
  ast::DecimalLiteral literal;
  if (!ConvertDigits(digits, literal.value)) {
    Fail(ErrorCode::out_of_range, Concat(Abbreviate(digits), " is out of range for a DOUBLE"),
         span);
  }
  if (!ConvertDigits(digits, literal.as_float)) {
    literal.as_float = literal.value > 1 ? std::numeric_limits<float>::infinity() : 0;
  }
  return negative ? ast::DecimalLiteral{-literal.value, -literal.as_float} : literal;
}

const ast::Expr* TakeNumber(Cursor& in) {
  const Token* start = in.position();
  const bool negative = start->id == Id("-");
  if (negative) in.Take();
  const Token& number = in.Take();
  const Span span = in.SpanFrom(start);
  return number.id == kIntegerToken
             ? in.NewLeaf(ToIntegerLiteral(in.Text(number), negative, span), span)
             : in.NewLeaf(ToDecimalLiteral(in.Text(number), negative, span), span);
}

ast::EntityLiteral ToEntityLiteral(std::string_view text, Span span) {
  ast::EntityLiteral literal;
  if (!ParseCell(text, literal.value)) {
    Fail(ErrorCode::syntax, Concat(Quote(Abbreviate(text), '"'), " is not an entity id"), span,
         "an id looks like #12 or #12v3, and a comment starts with --");
  }
  return literal;
}

ast::BlobLiteral ToBlobLiteral(std::string_view text, Span span) {
  const ast::BlobLiteral literal{text.substr(2, text.size() - 3)};
  if (std::string bytes; !ParseHexBytes(literal.digits, bytes)) {
    Fail(ErrorCode::syntax, Concat(Abbreviate(text), " is not a BLOB"), span,
         "write two hexadecimal digits for each byte, as in x'00ff'");
  }
  return literal;
}

const ast::Expr* TakeLiteral(Cursor& in) {
  const Span span = in.position()->span;
  switch (in.Peek()) {
    case Id("-"): {
      // A cast binds tighter than the sign.
      const bool number = in.Peek(1) == kIntegerToken || in.Peek(1) == kDecimalToken;
      return number && in.Peek(2) != Id("::") ? TakeNumber(in) : nullptr;
    }
    case kIntegerToken:
    case kDecimalToken:
      return TakeNumber(in);
    case kStringToken:
      return in.NewLeaf(ast::TextLiteral{in.Unquote(in.Take())}, span);
    case kBlobToken:
      return in.NewLeaf(ToBlobLiteral(in.Text(in.Take()), span), span);
    case kEntityToken:
      return in.NewLeaf(ToEntityLiteral(in.Text(in.Take()), span), span);
    case kParameterToken:
      return in.NewLeaf(ast::Parameter{in.TakeParameter()}, span);
    case Id("TRUE"):
    case Id("FALSE"):
      return in.NewLeaf(ast::BoolLiteral{in.Take().id == Id("TRUE")}, span);
    case Id("NULL"):
      in.Take();
      return in.NewLeaf(ast::NullLiteral{}, span);
    default:
      return nullptr;
  }
}

}  // namespace

bool ReadLiteral(Cursor& in, const ast::Expr*& expr) {
  expr = TakeLiteral(in);
  return expr != nullptr;
}

}  // namespace entable::internal::grammar
