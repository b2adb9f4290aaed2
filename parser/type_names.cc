#include "parser/type_names.h"

#include <array>
#include <utility>

#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal {
namespace {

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
    {"BLOB", Type::blob},      {"BYTEA", Type::blob},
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
    {"JSON", "use TEXT"},
    {"JSONB", "use TEXT"},
    {"UUID", "use TEXT"},
});

}  // namespace

std::optional<Type> FindBuiltinType(std::string_view name) {
  for (const TypeSpelling& spelling : kTypeSpellings) {
    if (SameName(spelling.name, name)) return spelling.type;
  }
  return std::nullopt;
}

void FailUnknownType(const ast::Name& name, std::vector<std::string> others) {
  for (const MissingType& missing : kMissingTypes) {
    if (SameName(missing.name, name.text)) {
      Fail(ErrorCode::unsupported, Concat("the type ", missing.name, " is not supported"),
           name.span, std::string(missing.hint));
    }
  }
  for (const TypeSpelling& spelling : kTypeSpellings) others.emplace_back(spelling.name);
  std::string hint = SuggestName(name.text, others);
  if (hint.empty()) {
    hint =
        "the types are BOOL, INT, BIGINT, FLOAT, DOUBLE, TEXT, ENTITY and OBJECT; also BLOB, VEC2, "
        "VEC3, VEC4 and those of CREATE TYPE";
  }
  Fail(ErrorCode::unknown_name, Concat("there is no type ", Quote(Abbreviate(name.text), '"')),
       name.span, std::move(hint));
}

namespace grammar {

bool ReadType(Cursor& in, ast::TypeName& type) {
  static constexpr auto kAfterDouble = -"PRECISION"_t;
  static constexpr auto kAfterText = -"VARYING"_t >> -Parenthesized(Terminal{{}, kIntegerToken});
  if (!IsName(in.Peek())) return in.Miss(kAType);
  type.name = in.TakeName();
  type.builtin = FindBuiltinType(type.name.text).value_or(Type::null);
  // No type of the user's has arguments, as DECIMAL(10, 2) does.
  if (type.builtin == Type::null && in.Peek() == Id("(")) FailUnknownType(type.name, {});
  if (type.builtin == Type::float64) return Fill(in, kAfterDouble, type);
  return type.builtin != Type::text || Fill(in, kAfterText, type);
}

}  // namespace grammar
}  // namespace entable::internal
