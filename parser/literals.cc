// Literals, parameters and the names of types.
#include <array>
#include <charconv>
#include <limits>
#include <string>
#include <system_error>
#include <vector>

#include "common/cell_text.h"
#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

template <typename T>
bool ConvertDigits(std::string_view digits, T& value) {
  return std::from_chars(digits.data(), digits.data() + digits.size(), value).ec == std::errc();
}

ast::IntegerLiteral ToIntegerLiteral(std::string_view digits, bool negative, Span span) {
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

struct TypeSpelling {
  std::string_view name;
  Type type;
};

constexpr auto kTypeSpellings = std::to_array<TypeSpelling>({
    {"INT", Type::int32},      {"INTEGER", Type::int32},  {"INT4", Type::int32},
    {"INT2", Type::int32},     {"SMALLINT", Type::int32}, {"TINYINT", Type::int32},
    {"BIGINT", Type::int64},   {"INT8", Type::int64},     {"FLOAT", Type::float32},
    {"REAL", Type::float32},   {"FLOAT4", Type::float32}, {"DOUBLE", Type::float64},
    {"FLOAT8", Type::float64}, {"BOOL", Type::boolean},   {"BOOLEAN", Type::boolean},
    {"TEXT", Type::text},      {"VARCHAR", Type::text},   {"CHAR", Type::text},
    {"CHARACTER", Type::text}, {"ENTITY", Type::entity},  {"OBJECT", Type::object},
});

struct MissingType {
  std::string_view name;
  std::string_view hint;
};

constexpr std::string_view kExactNumberHint = "use DOUBLE, or BIGINT for a count of small units";
constexpr std::string_view kTimeHint = "use BIGINT for seconds or ticks, or TEXT";
constexpr std::string_view kSerialHint = "each row has an id already, in the entity column";

constexpr auto kMissingTypes = std::to_array<MissingType>({
    {"DECIMAL", kExactNumberHint},
    {"NUMERIC", kExactNumberHint},
    {"MONEY", kExactNumberHint},
    {"DATE", kTimeHint},
    {"TIME", kTimeHint},
    {"DATETIME", kTimeHint},
    {"TIMESTAMP", kTimeHint},
    {"TIMESTAMPTZ", kTimeHint},
    {"INTERVAL", kTimeHint},
    {"SERIAL", kSerialHint},
    {"BIGSERIAL", kSerialHint},
    {"STRING", "use TEXT"},
    {"BLOB", "use TEXT"},
    {"BYTEA", "use TEXT"},
    {"JSON", "use TEXT"},
    {"JSONB", "use TEXT"},
    {"UUID", "use TEXT"},
});

[[noreturn]] void RefuseType(const ast::Name& name) {
  for (const MissingType& missing : kMissingTypes) {
    if (SameName(missing.name, name.text)) {
      Fail(ErrorCode::unsupported, Concat("the type ", missing.name, " is not supported"),
           name.span, std::string(missing.hint));
    }
  }
  std::vector<std::string> names;
  names.reserve(kTypeSpellings.size());
  for (const TypeSpelling& spelling : kTypeSpellings) names.emplace_back(spelling.name);
  std::string hint = SuggestName(name.text, names);
  if (hint.empty())
    hint = "the types are BOOL, INT, BIGINT, FLOAT, DOUBLE, TEXT, ENTITY and OBJECT";
  Fail(ErrorCode::unknown_name, Concat("there is no type ", Quote(Abbreviate(name.text), '"')),
       name.span, hint);
}

Type TypeNamed(const ast::Name& name) {
  for (const TypeSpelling& spelling : kTypeSpellings) {
    if (SameName(spelling.name, name.text)) return spelling.type;
  }
  RefuseType(name);
}

}  // namespace

bool ReadLiteral(Cursor& in, const ast::Expr*& expr) {
  expr = TakeLiteral(in);
  return expr != nullptr;
}

bool ReadType(Cursor& in, Type& type) {
  static constexpr auto kAfterDouble = -"PRECISION"_t;
  static constexpr auto kAfterText = -"VARYING"_t >> -Parenthesized(Terminal{{}, kIntegerToken});
  if (!IsName(in.Peek())) return in.Miss(kAType);
  type = TypeNamed(in.TakeName());
  if (type == Type::float64) return Fill(in, kAfterDouble, type);
  return type != Type::text || Fill(in, kAfterText, type);
}

}  // namespace entable::internal::grammar
