// The tokens of SQL, and which words may be names.
#ifndef ENTABLE_PARSER_TOKEN_H_
#define ENTABLE_PARSER_TOKEN_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "common/failure.h"

namespace entable::internal::grammar {

// clang-format off
inline constexpr auto kSymbols = std::to_array<std::string_view>({
    "(", ")", ",", ".", ";", "{", "}", "+", "-", "*", "/", "%", "^", "=", "<", ">",
    "<=", ">=", "<>", "!=", "||", "::", "->", "&", "|", "~", "<<", ">>",
});

// Sorted.
inline constexpr auto kKeywords = std::to_array<std::string_view>({
    "ADD", "ADDED", "AFTER", "ALL", "ALTER", "ANALYZE", "AND", "ANTI", "ANY", "ARCHETYPE", "AS",
    "ASC", "AT", "ATOMIC", "BEFORE", "BEGIN", "BETWEEN", "BIGINT", "BOOL", "BOTH", "BUNDLE", "BY",
    "CASCADE", "CASE", "CAST", "CHANGED", "CHANGES", "CHECK", "CLONE", "COLUMN", "COMMIT",
    "COMPONENT", "CONFLICT", "CONSTRAINT", "COPY", "CREATE", "CROSS", "CURRENT", "DATA", "DEFAULT",
    "DELETE", "DESC", "DESCRIBE", "DISABLE", "DISTINCT", "DO", "DOUBLE", "DOWN", "DROP", "EACH",
    "ELSE", "ELSEIF", "ENABLE", "END", "ENTITY", "ENUM", "ESCAPE", "EVERY", "EXCEPT", "EXCLUDE",
    "EXISTS", "EXPLAIN", "FALSE", "FILTER", "FIRST", "FLECS", "FLOAT", "FOLLOWING", "FOR",
    "FOREIGN", "FORM", "FROM", "FULL", "FUNCTION", "GROUP", "GROUPS", "HAS", "HAVING", "IF",
    "ILIKE", "IMPORT", "IN", "INDEX", "INNER", "INSERT", "INT", "INTERSECT", "INTO", "IS", "ISNULL",
    "JOIN", "KEY", "LAST", "LATERAL", "LEADING", "LEFT", "LET", "LIKE", "LIMIT", "LOAD", "MACRO",
    "NATURAL", "NORMAL", "NORMALIZE", "NOT", "NOTHING", "NOTNULL", "NULL", "NULLS", "OF", "OFF",
    "OFFSET", "ON", "ONLY", "OPTIONAL", "OR", "ORDER", "OUTER", "OVER", "PARTITION", "POSITION",
    "PRECEDING", "PRECISION", "PRIMARY", "QUALIFY", "RANGE", "RECORD", "RECURSIVE", "RELATION",
    "RELEASE", "REMOVE", "RENAME", "REPLACE", "RESTORE", "RESTRICT", "RETURNING", "RIGHT",
    "ROLLBACK", "ROW", "ROWS", "RUN", "SAVE", "SAVEPOINT", "SELECT", "SEMI", "SET", "SHOW",
    "SINGLETON", "SNAPSHOT", "SOME", "SPARSE", "START", "STORAGE", "SUBSTRING", "SYSTEM", "SYSTEMS",
    "TABLE", "TABLES", "TEMP", "TEMPORARY", "TEXT", "THEN", "TICK", "TICKS", "TO", "TOP", "TRACKED",
    "TRAILING", "TRANSACTION", "TRIM", "TRUE", "TRUNCATE", "TRY_CAST", "TYPE", "UNBOUNDED", "UNION",
    "UNIQUE", "UNKNOWN", "UNTIL", "UPDATE", "USING", "VALUE", "VALUES", "VARYING", "VIEW", "WHEN",
    "WHERE", "WINDOW", "WITH", "WITHIN", "WORK", "WORLD",
});

// Names only in quotes.
inline constexpr auto kReservedWords = std::to_array<std::string_view>({
    "ALL", "AND", "AS", "CASE", "DEFAULT", "DISTINCT", "ELSE", "END", "FALSE", "FROM", "HAVING",
    "IN", "NOT", "NULL", "OR", "SELECT", "THEN", "TRUE", "WHEN", "WHERE", "WITH",
});

// Names, but aliases only in quotes.
inline constexpr auto kNeverAliasWords = std::to_array<std::string_view>({
    "ADD", "HAS", "OF", "REMOVE", "SET",
});

// Names, but aliases only after AS.
inline constexpr auto kClauseWords = std::to_array<std::string_view>({
    "BETWEEN", "CREATE", "CROSS", "EXCEPT", "FOR", "FULL", "GROUP", "ILIKE", "INNER", "INTERSECT",
    "INTO", "IS", "ISNULL", "JOIN", "LEFT", "LIKE", "LIMIT", "NATURAL", "NOTNULL", "OFFSET", "ON",
    "ORDER", "OUTER", "RETURNING", "RIGHT", "UNION", "USING", "VALUES",
});
// clang-format on

// Each symbol and each keyword has an id of its own, which Id() gives.
using TokenId = std::uint16_t;
enum : TokenId {
  kEndToken,
  kWordToken,  // not a keyword
  kQuotedNameToken,
  kStringToken,
  kBlobToken,
  kIntegerToken,
  kDecimalToken,
  kEntityToken,
  kParameterToken,
  // Faults, which no rule accepts.
  kUnclosedToken,  // a string, a quoted name or a comment
  kBadNumberToken,
  kStrayToken,
  // Never in the text: these stand for what an error says was expected.
  kAnExpression,
  kATable,
  kAType,

  kFirstSymbol,
  kFirstKeyword = kFirstSymbol + kSymbols.size(),
  kTokenIdCount = kFirstKeyword + kKeywords.size(),
};

struct Token {
  TokenId id = kEndToken;
  Span span;
};

// Does not compile for text that is neither a symbol nor a keyword.
consteval TokenId Id(std::string_view text) {
  const bool is_word = text[0] >= 'A' && text[0] <= 'Z';
  const std::size_t index =
      is_word ? std::lower_bound(kKeywords.begin(), kKeywords.end(), text) - kKeywords.begin()
              : std::find(kSymbols.begin(), kSymbols.end(), text) - kSymbols.begin();
  if ((is_word ? kKeywords.at(index) : kSymbols.at(index)) != text) throw "not a token";
  return static_cast<TokenId>((is_word ? kFirstKeyword : kFirstSymbol) + index);
}

inline bool IsWord(TokenId id) { return id == kWordToken || id >= kFirstKeyword; }

// What a token may be used as. Each use allows those before it.
enum class NameUse : std::uint8_t { kNone, kName, kAliasAfterAs, kBareAlias };

inline constexpr auto kNameUses = []() consteval {
  std::array<NameUse, kTokenIdCount> uses{};
  std::fill(uses.begin() + kFirstKeyword, uses.end(), NameUse::kBareAlias);
  uses[kWordToken] = uses[kQuotedNameToken] = NameUse::kBareAlias;
  for (const std::string_view word : kReservedWords) uses[Id(word)] = NameUse::kNone;
  for (const std::string_view word : kNeverAliasWords) uses[Id(word)] = NameUse::kName;
  for (const std::string_view word : kClauseWords) uses[Id(word)] = NameUse::kAliasAfterAs;
  return uses;
}();

inline bool IsName(TokenId id) { return kNameUses[id] >= NameUse::kName; }

}  // namespace entable::internal::grammar

#endif  // ENTABLE_PARSER_TOKEN_H_
