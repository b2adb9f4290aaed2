#include "parser/cursor.h"

#include "common/strings.h"
#include "parser/syntax_error.h"

namespace entable::internal::grammar {
namespace {

bool ContinuesQuery(TokenId id) {
  return id == Id(")") || id == Id("UNION") || id == Id("INTERSECT") || id == Id("EXCEPT") ||
         id == Id("ORDER") || id == Id("LIMIT") || id == Id("OFFSET");
}

}  // namespace

std::string_view Cursor::Unquote(const Token& token) {
  const std::string_view quoted = Text(token);
  const char quote = quoted[0];
  const std::string_view inside = quoted.substr(1, quoted.size() - 2);
  if (inside.find(quote) == std::string_view::npos) return inside;
  char* bytes = arena_.Allocate<char>(inside.size());
  std::size_t size = 0;
  for (std::size_t i = 0; i < inside.size(); i += inside[i] == quote ? 2 : 1) {
    bytes[size++] = inside[i];
  }
  return {bytes, size};
}

ast::Name Cursor::TakeName() {
  const Token& token = Take();
  if (token.id != kQuotedNameToken) return {Text(token), token.span};
  const ast::Name name{Unquote(token), token.span};
  if (name.empty()) {
    Fail(ErrorCode::syntax, "a name cannot be empty", token.span, "empty text is written ''");
  }
  return name;
}

ast::Name Cursor::JoinNames(const ast::Name& head, const ast::Name& tail) {
  const std::string text = Concat(head.text, '.', tail.text);
  const Span span = {head.span.begin, tail.span.end};
  if (text.size() > (kMaxTypeDepth + 1) * (kMaxMemberNameBytes + 1))
    Fail(ErrorCode::limit, "this name is longer than that of any field can be", span);
  char* bytes = arena_.Allocate<char>(text.size());
  return {{bytes, text.copy(bytes, text.size())}, span};
}

bool Cursor::TookBareAlias(std::string_view word) const {
  return bare_alias_ == &Previous() && SameName(Text(Previous()), word);
}

bool Cursor::IsUsedAsQualifier(std::string_view name) {
  for (const auto& [asked, used] : qualifiers_) {
    if (asked == name) return used;
  }
  const std::string quoted = Quote(name, '"');
  const auto qualifies = [&](const Token& token, const Token& next) {
    return next.id == Id(".") && (SameName(Text(token), name) || SameName(Text(token), quoted));
  };
  const bool used = std::ranges::adjacent_find(tokens_, qualifies) != tokens_.end();
  qualifiers_.emplace_back(name, used);
  return used;
}

std::uint32_t Cursor::TakeParameter() {
  const Token& token = Take();
  if (parameters_ == nullptr) {
    Fail(ErrorCode::invalid_statement,
         "a system, view, bundle, default or check cannot take parameters", token.span,
         "write the value itself, or keep it in a singleton");
  }
  return parameters_->IndexOf(Text(token), token.span);
}

bool Cursor::AtParenthesizedQuery() const {
  const Token* token = position_;
  while (token->id == Id("(") && token - position_ <= kMaxNesting) ++token;
  const bool at_query = token->id == Id("SELECT") || token->id == Id("WITH") ||
                        (token->id == Id("VALUES") && token[1].id == Id("("));
  std::ptrdiff_t open = token - position_;
  if (open == 0 || !at_query) return false;
  // Each leading parenthesis but the first must be followed, once closed, by more of a query.
  for (std::ptrdiff_t depth = open; open > 1 && token != last(); ++token) {
    if (token->id == Id("(")) ++depth;
    if (token->id == Id(")") && --depth < open) {
      if (!ContinuesQuery(token[1].id)) return false;
      open = depth;
    }
  }
  CheckInterrupt();
  return true;
}

void Cursor::FailAtFurthestMiss(std::string_view summary) const {
  const auto lexeme_at = [&](std::ptrdiff_t back) {
    if (furthest_ - tokens_.data() < back) return Lexeme{};
    return Lexeme{furthest_[-back], Text(furthest_[-back])};
  };
  throw SyntaxError({.found = lexeme_at(0),
                     .previous = lexeme_at(1),
                     .before_previous = lexeme_at(2),
                     .previous_is_bare_alias = bare_alias_ && bare_alias_ + 1 == furthest_,
                     .expected = std::span(expected_).first(expected_count_),
                     .summary = summary});
}

void Cursor::FailTooDeep() const {
  Fail(ErrorCode::limit, Concat("the statement is nested more than ", kMaxNesting, " levels deep"),
       position_->span);
}

void Cursor::FailTooTall() const {
  Fail(ErrorCode::limit,
       Concat("more than ", kMaxExpressionHeight, " operations are applied one on top of another"),
       Previous().span, "group a long chain with parentheses: (a + b) + (c + d)");
}

}  // namespace entable::internal::grammar
