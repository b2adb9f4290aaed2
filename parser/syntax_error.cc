#include "parser/syntax_error.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "common/strings.h"

namespace entable::internal::grammar {
namespace {

// Well-known SQL that Entable lacks, by the token at which the grammar stops.
struct MissingFeature {
  std::string_view token;
  std::string_view subject;
  std::string_view hint;
};

constexpr auto kMissingFeatures = std::to_array<MissingFeature>({
    {"SETS", "GROUPING SETS is", "use ROLLUP, or join several groupings with UNION ALL"},
    {"IGNORE", "IGNORE NULLS is", "use last(x) FILTER (WHERE x IS NOT NULL) OVER (...)"},
    {"ASOF", "ASOF JOIN is", "join a subquery with LEFT JOIN LATERAL (... ORDER BY ... LIMIT 1)"},
    {"FETCH", "FETCH is", "use LIMIT"},
    {"FOR", "row locking is", ""},
    {"TABLESAMPLE", "TABLESAMPLE is", "use WHERE random() < fraction"},
    {"COLLATE", "COLLATE is", "text compares by code point; lower(x) ignores case"},
    {"SIMILAR", "SIMILAR TO is", "use LIKE"},
    {"REGEXP", "regular expressions are", "use LIKE"},
    {"GLOB", "GLOB is", "use LIKE"},
    {"SYMMETRIC", "BETWEEN SYMMETRIC is", "use least and greatest for the bounds"},
    {"INTERVAL", "dates and times are", "keep a number of seconds or ticks"},
    {"DATE", "dates and times are", "keep a number of seconds or ticks"},
    {"TIMESTAMP", "dates and times are", "keep a number of seconds or ticks"},
    {"REFERENCES", "foreign keys are", "use an ENTITY field with ON DELETE"},
    {"FOREIGN", "foreign keys are", "use an ENTITY field with ON DELETE"},
    {"AUTOINCREMENT", "generated fields are", "each row has an id already, in the entity column"},
    {"AUTO_INCREMENT", "generated fields are", "each row has an id already, in the entity column"},
    {"GENERATED", "generated fields are", "use a view"},
    {"TRIGGER", "triggers are", "use CREATE SYSTEM with ADDED or CHANGED"},
    {"WHILE", "WHILE is", "use TICK UNTIL, or WITH RECURSIVE"},
    {"LOOP", "LOOP is", "write FOR EACH pattern alias BEGIN ATOMIC ... END"},
    {"ELSIF", "ELSIF is", "write ELSEIF"},
    {"DECLARE", "DECLARE is", "write LET name = value, between BEGIN ATOMIC and END"},
    {"PROCEDURE", "procedures are", "use CREATE SYSTEM"},
    {"MATERIALIZED", "MATERIALIZED is", ""},
    {"SEQUENCE", "sequences are", ""},
    {"SCHEMA", "schemas are", ""},
    {"DATABASE", "a second database is", ""},
    {"ATTACH", "a second database is", ""},
    {"MERGE", "MERGE is", "use INSERT ... ON CONFLICT, or UPDATE ... FROM"},
    {"PRAGMA", "PRAGMA is", "use SET name = value"},
    {"VACUUM", "VACUUM is", ""},
    {"REINDEX", "REINDEX is", ""},
    {"PREPARE", "PREPARE is", "prepare statements through the library"},
    {"ISOLATION", "isolation levels are", ""},
    {"GRANT", "privileges are", ""},
    {"REVOKE", "privileges are", ""},
    {"[", "arrays are",
     "keep the items as rows of a relation; a name is quoted with double quotes"},
    {"~", "matching text with ~ is", "use LIKE"},
});

std::optional<Failure> RefuseMissingFeature(const Lexeme& lexeme) {
  for (const MissingFeature& feature : kMissingFeatures) {
    if (SameName(feature.token, lexeme.text)) {
      return Failure(ErrorCode::unsupported, Concat(feature.subject, " not supported"), lexeme.span,
                     std::string(feature.hint));
    }
  }
  return std::nullopt;
}

Failure RefuseUnclosed(const Lexeme& found) {
  const Span opening{found.span.begin, found.span.begin + 1};
  switch (found.text[0]) {
    case '\'':
      return {ErrorCode::syntax, "this text has no closing quote", opening,
              "end it with ', and write a quote inside it as ''"};
    case '"':
      return {ErrorCode::syntax, "this name has no closing quote", opening, "end it with \""};
    default:
      return {ErrorCode::syntax, "this comment is never closed", opening,
              "comments nest, so each /* needs its own */"};
  }
}

Failure RefuseStray(const Lexeme& found) {
  const auto byte = static_cast<unsigned char>(found.text[0]);
  if (byte < ' ' || byte == 0x7F) {
    return {ErrorCode::syntax, Concat("unexpected control character (byte ", int{byte}, ")"),
            found.span};
  }
  const std::string_view hint =
      byte > 0x7F    ? "retype it: SQL takes plain spaces, straight quotes and hyphens"
      : byte == '`'  ? "a name is quoted with double quotes"
      : byte == '\\' ? "the shell's commands start with a dot; see .help"
      : byte == '!'  ? "use NOT, or <> to compare"
      : byte == ':' || byte == '$' || byte == '@' ? "a parameter is written :name, ? or $1"
                                                  : "";
  return {ErrorCode::syntax, Concat("unexpected character \"", found.text, "\""), found.span,
          std::string(hint)};
}

std::string DescribeExpected(TokenId id) {
  if (id >= kFirstKeyword) return std::string(kKeywords[id - kFirstKeyword]);
  if (id >= kFirstSymbol) return Quote(kSymbols[id - kFirstSymbol], '"');
  switch (id) {
    case kEndToken:
      return "the end of the statement";
    case kStringToken:
      return "text in single quotes";
    case kIntegerToken:
      return "a whole number";
    case kAnExpression:
      return "an expression";
    case kATable:
      return "a component, a pattern or a subquery";
    case kAType:
      return "a type";
    default:
      return "a name";
  }
}

std::string ListExpected(std::span<const TokenId> expected) {
  constexpr std::size_t kMostListed = 9;
  std::vector<std::string> items;
  for (const TokenId id : expected) {
    std::string item = DescribeExpected(id);
    if (std::ranges::find(items, item) == items.end()) items.push_back(std::move(item));
  }
  if (items.size() < 2) return JoinStrings(items, "");
  const std::string last = items.back();
  items.pop_back();
  if (items.size() > kMostListed) {
    items.resize(kMostListed);
    items.back() = "...";
  }
  return Concat(JoinStrings(items, ", "), " or ", last);
}

std::string DescribeFound(const Lexeme& found) {
  if (found.id == kEndToken) return "the end of the statement";
  const bool has_quotes = found.id == kStringToken || found.id == kQuotedNameToken;
  return has_quotes ? Abbreviate(found.text) : Quote(Abbreviate(found.text), '"');
}

bool WasExpected(const Mismatch& mismatch, TokenId id) {
  return std::ranges::find(mismatch.expected, id) != mismatch.expected.end();
}

std::string HintAtPunctuation(const Mismatch& mismatch) {
  const TokenId found = mismatch.found.id;
  const TokenId previous = mismatch.previous.id;
  if (previous == Id(",") &&
      (found == kEndToken || found == Id(")") || found == Id("}") || found == Id("FROM") ||
       found == Id("WHERE") || found == Id("HAVING"))) {
    return "remove the comma before it";
  }
  if (mismatch.before_previous.id == Id(",") && previous >= kFirstKeyword && IsName(previous) &&
      kNameUses[previous] != NameUse::kBareAlias && IsWord(found)) {
    return Concat("remove the comma before ", mismatch.previous.text);
  }
  if (found == Id("AS") && mismatch.previous_is_bare_alias) return "AS OF comes before the alias";
  if (SameName(mismatch.previous.text, "REMOVED"))
    return "those that lost it are the table removed(Component)";
  if (found == Id("->") && WasExpected(mismatch, Id("=")))
    return "to write what a reference leads to, use UPDATE ... FROM";
  if (previous == Id("=") && found == Id("=")) return "compare with a single =";
  if (found == kQuotedNameToken && WasExpected(mismatch, kStringToken)) {
    return "text takes single quotes; double quotes are for names";
  }
  if (found == kEndToken && WasExpected(mismatch, Id(")"))) return "a parenthesis is still open";
  if (found == kEndToken && WasExpected(mismatch, Id("}"))) return "a brace is still open";
  return "";
}

std::string HintAtWord(const Mismatch& mismatch) {
  const Lexeme& found = mismatch.found;
  if (!IsWord(found.id)) return "";
  const bool begins_statement = found.id == Id("SELECT") || found.id == Id("INSERT") ||
                                found.id == Id("UPDATE") || found.id == Id("DELETE") ||
                                found.id == Id("CREATE");
  if (begins_statement && WasExpected(mismatch, kEndToken)) return "is a semicolon missing?";
  if (kNameUses[found.id] <= NameUse::kName) {
    const bool name_fits = WasExpected(mismatch, kWordToken) || WasExpected(mismatch, kATable) ||
                           WasExpected(mismatch, kAnExpression);
    if (!name_fits) return "";
    return Concat(DescribeExpected(found.id), " is a reserved word; as a name it is written ",
                  Quote(found.text, '"'));
  }
  std::vector<std::string> keywords;
  for (const TokenId id : mismatch.expected) {
    if (id >= kFirstKeyword) keywords.push_back(DescribeExpected(id));
  }
  return SuggestName(found.text, keywords);
}

// In `SELECT x FORM t`, FORM passes for an alias and the grammar stops at t.
std::string HintAtAlias(const Mismatch& mismatch) {
  if (!mismatch.previous_is_bare_alias) return "";
  const std::vector<std::string> clauses = {"FROM",  "WHERE", "GROUP",  "HAVING",   "ORDER",
                                            "LIMIT", "JOIN",  "LEFT",   "INNER",    "UNION",
                                            "SET",   "ADD",   "REMOVE", "RETURNING"};
  const std::string suggestion = SuggestName(mismatch.previous.text, clauses);
  if (suggestion.empty()) return "";
  return Concat(mismatch.previous.text, " was read as an alias; ", suggestion);
}

}  // namespace

Failure SyntaxError(const Mismatch& mismatch) {
  const Lexeme& found = mismatch.found;
  if (found.id == kUnclosedToken) return RefuseUnclosed(found);
  if (found.id == kBadNumberToken) {
    return {ErrorCode::syntax, Concat(DescribeFound(found), " is not a number"), found.span,
            "a name that starts with a digit needs double quotes"};
  }
  // The word that begins a missing feature may have passed for a name.
  if (mismatch.previous_is_bare_alias || IsWord(found.id) || found.id == kStringToken) {
    if (auto failure = RefuseMissingFeature(mismatch.previous)) return *failure;
  }
  if (auto failure = RefuseMissingFeature(found)) return *failure;
  if (mismatch.previous.id == Id("GROUP") && SameName(mismatch.before_previous.text, "WITHIN")) {
    return RefuseMissingFeature(mismatch.before_previous).value();
  }
  if (found.id == kStrayToken) return RefuseStray(found);

  std::string hint = HintAtPunctuation(mismatch);
  if (hint.empty()) hint = HintAtAlias(mismatch);
  if (hint.empty()) hint = HintAtWord(mismatch);
  const std::string expected =
      mismatch.summary.empty() ? ListExpected(mismatch.expected) : std::string(mismatch.summary);
  return {ErrorCode::syntax, Concat("expected ", expected, ", found ", DescribeFound(found)),
          found.span, hint};
}

}  // namespace entable::internal::grammar
