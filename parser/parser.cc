#include "parser/parser.h"

#include <boost/spirit/home/x3/core.hpp>
#include <boost/spirit/home/x3/directive/expect.hpp>
#include <vector>

#include "common/interrupt.h"
#include "common/limits.h"
#include "common/reservation.h"
#include "common/strings.h"
#include "parser/column_types.h"
#include "parser/cursor.h"
#include "parser/lexer.h"
#include "parser/rules.h"
#include "parser/type_names.h"

namespace entable::internal {
namespace {

using grammar::Token;

void CheckSqlSize(std::string_view sql) {
  if (sql.size() > kMaxSqlBytes) {
    Fail(ErrorCode::limit, Concat("the SQL text is longer than ", kMaxSqlBytes, " bytes"));
  }
}

void CheckSqlEncoding(std::string_view sql, std::size_t begin, std::size_t end) {
  const std::size_t fault = FindInvalidUtf8(sql.substr(begin, end - begin));
  if (fault == std::string_view::npos) return;
  const auto offset = static_cast<std::uint32_t>(begin + fault);
  Fail(ErrorCode::syntax, "the SQL text is not valid UTF-8", {offset, offset + 1},
       "save or convert it as UTF-8");
}

// The tokens from `position` to the end of the next statement, then kEndToken.
std::vector<Token> TokenizeStatement(std::string_view sql, std::size_t& position) {
  constexpr std::size_t kTokensOfSmallStatement = 64;
  constexpr std::size_t kBytesOfParsedToken = 64;
  Reservation memory;
  grammar::Lexer lexer(sql, position);
  grammar::StatementBoundary boundary;
  std::vector<Token> tokens;
  Token token = lexer.NextAfterSemicolons();
  if (token.id != grammar::kEndToken) tokens.reserve(kTokensOfSmallStatement);
  for (; token.id != grammar::kEndToken && !boundary.IsAt(token.id); token = lexer.Next()) {
    tokens.push_back(token);
    if (tokens.size() % kBatchRows != 0) continue;
    CheckInterrupt();
    memory.Add(kBatchRows * kBytesOfParsedToken);
  }
  CheckSqlEncoding(sql, position, lexer.position());
  position = lexer.position();
  const std::uint32_t end = tokens.empty() ? 0 : tokens.back().span.end;
  tokens.push_back({grammar::kEndToken, {end, end}});
  return tokens;
}

template <typename Node>
Parsed<Node> ParseTokens(std::string_view sql, std::span<const Token> tokens,
                         ParameterTable* parameters, bool (*read)(grammar::Cursor&, const Node*&)) {
  const std::uint32_t offset = tokens.front().span.begin;
  SyntaxArena arena;
  const std::string_view text = arena.Copy(sql.substr(offset, tokens.back().span.end - offset));
  grammar::Cursor in(tokens, text, offset, arena, parameters);
  const Node* root = nullptr;
  try {
    if (!read(in, root) || !in.Accept(grammar::kEndToken)) in.FailAtFurthestMiss();
  } catch (const boost::spirit::x3::expectation_failure<const Token*>&) {
    in.FailAtFurthestMiss();
  }
  return {std::move(arena), root, text, offset};
}

template <typename Node>
Parsed<Node> ParseStoredSql(std::string_view sql, bool (*read)(grammar::Cursor&, const Node*&)) {
  CheckSqlSize(sql);
  std::size_t position = 0;
  Parsed<Node> parsed = ParseTokens(sql, TokenizeStatement(sql, position), nullptr, read);
  const Token extra = grammar::Lexer(sql, position).Next();
  if (extra.id != grammar::kEndToken) {
    Fail(ErrorCode::syntax, "expected nothing after the semicolon", extra.span);
  }
  return parsed;
}

struct TypedName {
  ast::Name name;
  ast::TypeName type;
};

bool ReadTypedNames(grammar::Cursor& in, const ast::List<TypedName>*& root) {
  auto* list = in.New<ast::List<TypedName>>();
  root = list;
  do {
    if (!grammar::IsWord(in.Peek()) && !grammar::IsName(in.Peek())) {
      return in.Miss(grammar::kWordToken);
    }
    TypedName item{in.TakeName()};
    if (!grammar::ReadType(in, item.type)) return false;
    if (item.type.builtin == Type::null) FailUnknownType(item.type.name, {});
    in.Append(*list, item);
  } while (in.Accept(grammar::Id(",")));
  return true;
}

}  // namespace

ScriptReader::ScriptReader(std::string_view script) : script_(script) { CheckSqlSize(script); }

std::optional<ParsedStatement> ScriptReader::Next() {
  if (position_ == script_.size()) return std::nullopt;
  const std::vector<Token> tokens = TokenizeStatement(script_, position_);
  if (tokens.front().id == grammar::kEndToken) return std::nullopt;
  ParsedStatement parsed = ParseTokens(script_, tokens, &parameters_, grammar::ReadStatement);
  parsed.parameter_count = parameters_.names().size();
  return parsed;
}

bool ScriptReader::AtEnd() const {
  return grammar::Lexer(script_, position_).NextAfterSemicolons().id == grammar::kEndToken;
}

Parsed<ast::Expr> ParseExpression(std::string_view sql) {
  return ParseStoredSql(sql, grammar::ReadExpression);
}

Parsed<ast::Query> ParseQuery(std::string_view sql) {
  return ParseStoredSql(sql, grammar::ReadQuery);
}

std::vector<Column> ParseColumnTypes(std::string_view text) {
  const Parsed<ast::List<TypedName>> parsed = ParseStoredSql(text, ReadTypedNames);
  std::vector<Column> columns;
  for (const TypedName& item : *parsed)
    columns.push_back({std::string(item.name.text), item.type.builtin});
  return columns;
}

Parsed<ast::Pattern> ParsePattern(std::string_view sql) {
  return ParseStoredSql<ast::Pattern>(sql, [](grammar::Cursor& in, const ast::Pattern*& root) {
    auto* pattern = in.New<ast::Pattern>();
    root = pattern;
    return grammar::ReadPattern(in, *pattern);
  });
}

}  // namespace entable::internal
