#include "tests/fuzz/token_mutator.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <random>
#include <vector>

#include "parser/lexer.h"

namespace entable::test {
namespace {

namespace grammar = internal::grammar;
using grammar::Id;

enum class PieceKind : std::uint8_t {
  kValue,
  kTable,
  kFunction,
  kOperator,
  kItem,
  kClause,
  kStatement
};

struct Piece {
  PieceKind kind;
  std::size_t begin;
  std::size_t end;
};

bool IsAnyOf(grammar::TokenId id, std::initializer_list<grammar::TokenId> ids) {
  return std::ranges::count(ids, id) > 0;
}

bool StartsClause(grammar::TokenId id) {
  return IsAnyOf(id, {Id("SELECT"), Id("FROM"), Id("WHERE"), Id("GROUP"), Id("HAVING"), Id("ORDER"),
                      Id("LIMIT"), Id("UNION"), Id("EXCEPT"), Id("LEFT"), Id("FULL"), Id("AND"),
                      Id("OR"), Id("SET"), Id("ADD"), Id("REMOVE"), Id("RETURNING")});
}

// The pieces that are still open inside one pair of brackets.
struct Level {
  Piece whole;
  std::size_t item;
  std::size_t clause;
};

std::vector<Piece> PiecesOf(std::string_view text) {
  std::vector<Piece> pieces;
  std::vector<Level> levels = {{{PieceKind::kStatement, 0, 0}, 0, 0}};
  grammar::Lexer lexer(text);
  for (grammar::Token token, previous;; previous = token) {
    token = lexer.Next();
    const std::size_t begin = token.id == grammar::kEndToken ? text.size() : token.span.begin;
    const std::size_t end = token.span.end;
    const char first = token.id == grammar::kEndToken ? ';' : text[begin];
    const bool closes = first == ')' || first == ']' || first == '}' || first == ';';
    const bool is_table =
        IsAnyOf(previous.id, {Id("FROM"), Id("JOIN"), Id("INTO"), Id("UPDATE"), Id("COMPONENT")});
    const PieceKind kind = is_table ? PieceKind::kTable : PieceKind::kValue;
    Level& level = levels.back();
    if (closes || first == ',' || StartsClause(token.id)) {
      pieces.push_back({PieceKind::kItem, std::exchange(level.item, end), begin});
    }
    if (closes || StartsClause(token.id)) {
      pieces.push_back({PieceKind::kClause, std::exchange(level.clause, begin), begin});
    }
    if (first == ';') {
      pieces.push_back({PieceKind::kStatement, levels[0].whole.begin, begin});
      levels = {{{PieceKind::kStatement, end, end}, end, end}};
    } else if (closes && levels.size() > 1) {
      pieces.push_back({level.whole.kind, level.whole.begin, end});
      levels.pop_back();
    } else if (first == '(' && previous.id == grammar::kWordToken && previous.span.end == begin) {
      pieces.back().kind = PieceKind::kFunction;
      levels.push_back({{PieceKind::kValue, previous.span.begin, end}, end, end});
    } else if (first == '(' || first == '[' || first == '{') {
      levels.push_back({{kind, begin, end}, end, end});
    } else if (token.id >= Id("+") && token.id <= Id("||")) {
      pieces.push_back({PieceKind::kOperator, begin, end});
    } else if (token.id <= grammar::kEntityToken || IsAnyOf(token.id, {Id("NULL"), Id("ENTITY")})) {
      pieces.push_back({kind, begin, end});
    }
    if (token.id == grammar::kEndToken) break;
  }
  std::erase_if(pieces, [](const Piece& piece) { return piece.begin >= piece.end; });
  return pieces;
}

// In these, $ is the piece that was there and @ is the donor's.
// clang-format off
constexpr auto kValueForms = std::to_array<std::string_view>({
    "0", "-1", "null", "true", "''", "1e308", "-0.0", "4097", "2147483648", "9223372036854775807",
    "(-9223372036854775807 - 1)", "'NaN'::FLOAT", "'Infinity'::DOUBLE", "#1", "#4294967295",
    "($ + @)", "($ = @)", "(SELECT $)", "(SELECT $ FROM Crew WHERE @ IS NULL)", "coalesce($, @)",
    "max($)", "count($)", "($ IN (SELECT @))", "($ IN (@, $))", "$::TEXT", "$::INT",
    "CASE WHEN random() < 0.5 THEN $ END", "EXISTS (SELECT 1 FROM Pos WHERE $ = @)", "($, @)",
});
constexpr auto kTableForms = std::to_array<std::string_view>({
    "{$, @}", "{$, OPTIONAL @}", "{$ OR @}", "{$, NOT @}", "(SELECT * FROM $) q",
    "(SELECT DISTINCT entity, * FROM $) q", "@ j, $", "@ j, LATERAL $", "$ NATURAL JOIN @",
    "@ j FULL JOIN $ USING (entity)", "$ LEFT JOIN @ j ON true", "$ AS OF SNAPSHOT s",
});
constexpr auto kStatementForms = std::to_array<std::string_view>({
    "$; @", "@; $", "$; @; $", "EXPLAIN ANALYZE $", "BEGIN; $; ROLLBACK; $", "SNAPSHOT s; $",
    "CREATE VIEW v AS $; SELECT * FROM v", "CREATE SYSTEM f AS $; TICK 2", "CREATE TABLE f AS $",
    "WITH w AS ($) SELECT * FROM w, w u", "SELECT EXISTS ($) FROM Crew",
});
// clang-format on

}  // namespace

std::string SpliceTokens(std::string_view text, std::string_view donor, unsigned seed) {
  std::minstd_rand random(seed);
  const std::vector<Piece> places = PiecesOf(text);
  if (places.empty()) return std::string(donor);
  // What comes first mostly sets things up, so the later of two is taken.
  const Piece place = places[std::max(random() % places.size(), random() % places.size())];
  std::vector<Piece> gifts = PiecesOf(donor);
  std::erase_if(gifts, [&](const Piece& piece) { return piece.kind != place.kind; });
  if (gifts.empty()) return std::string(text);
  const Piece gift = gifts[random() % gifts.size()];

  const auto pick = [&](const auto& forms) { return forms[random() % forms.size()]; };
  std::string_view form = "@";
  if (random() % 2 == 0) {
    if (place.kind == PieceKind::kValue) form = pick(kValueForms);
    if (place.kind == PieceKind::kTable) form = pick(kTableForms);
    if (place.kind == PieceKind::kItem) form = "$, @";
    if (place.kind == PieceKind::kClause) form = random() % 2 == 0 ? "$ @ " : " ";
    if (place.kind == PieceKind::kStatement) form = pick(kStatementForms);
  }
  std::string result(text.substr(0, place.begin));
  for (const char c : form) {
    if (c == '$' || c == '@') {
      const Piece& piece = c == '$' ? place : gift;
      result += (c == '$' ? text : donor).substr(piece.begin, piece.end - piece.begin);
    } else {
      result += c;
    }
  }
  if (place.kind == PieceKind::kItem || place.kind == PieceKind::kClause) result += ' ';
  return result.append(text.substr(place.end));
}

}  // namespace entable::test
