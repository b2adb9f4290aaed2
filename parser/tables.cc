// Patterns, and the items and joins of FROM.
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Join;
using ast::JoinKind;
using ast::Pattern;
using ast::TableRef;
using ast::Term;
using ast::TermKind;

// ---- Patterns ----

constexpr auto kTermName = kName[Into(&Term::name)];
constexpr auto kTermValues = Rule(ReadAssignment)[Onto(&Term::values)] % ","_t;

// Tells Health(hp = 20) from Likes(:e).
constexpr If kAtAssignment([](const Cursor& in) {
  int ahead = 1;
  while (in.Peek(ahead) == Id(".")) ahead += 2;
  return IsName(in.Peek()) && in.Peek(ahead) == Id("=");
});
constexpr auto kLinkTarget =
    ("*"_t | kExpression[Into(&Term::link_target)])[Put(&Term::link, true)];
constexpr auto kTermArguments =
    Parenthesized(Nested(-((kAtAssignment >> kTermValues) | kLinkTarget)));

// OPTIONAL, ADDED and CHANGED may also be the names of components.
constexpr If kBeforeName([](const Cursor& in) { return IsName(in.Peek(1)); });
constexpr auto kTermPrefix = "NOT"_t[Put(&Term::kind, TermKind::kNot)] |
                             (kBeforeName >> ("OPTIONAL"_t[Put(&Term::kind, TermKind::kOptional)] |
                                              "ADDED"_t[Put(&Term::kind, TermKind::kAdded)] |
                                              "CHANGED"_t[Put(&Term::kind, TermKind::kChanged)]));

bool AtTermPrefix(const Cursor& in) {
  return IsName(in.Peek(1)) && (in.Peek() == Id("NOT") || in.Peek() == Id("OPTIONAL") ||
                                in.Peek() == Id("ADDED") || in.Peek() == Id("CHANGED"));
}

[[noreturn]] void RefuseMixedOr(Span span) {
  Fail(ErrorCode::syntax, "OR joins plain components only", span,
       "test the others in WHERE, with entity HAS C");
}

void BeginAlternative(Cursor& in, Term& term) {
  if (term.kind == TermKind::kWith && !term.link && term.values.empty()) {
    term.kind = TermKind::kAnyOf;
    in.Append(term.alternatives, term.name);
  }
  if (term.kind != TermKind::kAnyOf || AtTermPrefix(in) || in.Peek(1) == Id("(")) {
    RefuseMixedOr(in.Previous().span);
  }
}

constexpr auto kSecondPrefix =
    If(AtTermPrefix) >> Refuse(ErrorCode::syntax, "a term takes one prefix at most",
                               "test the rest in WHERE, with entity HAS C or NOT IN a subquery");

constexpr auto kTerm =
    Build<Term>(((kTermPrefix > -kSecondPrefix > kTermName) | kTermName) > -kTermArguments >
                *("OR"_t[Do(BeginAlternative)] > kName[Onto(&Term::alternatives)]));

constexpr auto kBracedPattern = ("{"_t | ("ONLY"_t >> "{"_t[Put(&Pattern::only, true)])) >
                                -(kTerm[Onto(&Pattern::terms)] % ","_t) >
                                "}"_t[Put(&Pattern::braces, true)];

void NameOnlyTerm(Cursor& in, Pattern& pattern, const ast::FieldName& name) {
  pattern.schema = name.qualifier;
  in.Append(pattern.terms, Term{.name = name.field, .span = name.field.span});
}

// ---- Tables ----

constexpr auto kMoment = ("SNAPSHOT"_t > kName[Into(&ast::AsOf::snapshot)]) |
                         ("TICK"_t > TighterThan(Precedence::kConcat)[Into(&ast::AsOf::tick)]);
constexpr auto kAsOf = Build<ast::AsOf>(("AS"_t >> "OF"_t) > kMoment);
constexpr If kAtAsOf([](const Cursor& in) { return in.Peek(1) == Id("OF"); });
constexpr auto kPatternTable = kPattern[Into(&ast::PatternTable::pattern)] >>
                               -(kAtAsOf >> kAsOf[Into(&ast::PatternTable::as_of)]);

constexpr If kAtNamedArgument([](const Cursor& in) {
  return IsWord(in.Peek()) && in.Peek(1) == Id("=");
});
// NULL and ALL make good names for options.
bool ReadArgumentName(Cursor& in, ast::Option& option) {
  option.name = in.TakeName();
  return true;
}
constexpr auto kNamedArgument =
    Build<ast::Option>(kAtNamedArgument > Part(ReadArgumentName) > "="_t >
                       Rule(ReadOptionValue)[Into(&ast::Option::value)]);
constexpr auto kTableArgument = kNamedArgument[Onto(&ast::FunctionTable::options)] |
                                kExpression[Onto(&ast::FunctionTable::arguments)];
constexpr auto kFunctionTable = kName[Into(&ast::FunctionTable::name)] >
                                Parenthesized(Nested(-(kTableArgument % ","_t)));

constexpr auto kChangesTable =
    kName[Into(&ast::FunctionTable::name)] >
    Parenthesized(Nested(kExpression[Onto(&ast::FunctionTable::arguments)] > ","_t >
                         Build<ast::AsOf>(kMoment)[Into(&ast::FunctionTable::since)]));

constexpr auto kTableAlias = Rule(ReadTableAlias)[Into(&TableRef::alias)] >>
                             -kNamesInParentheses[Into(&TableRef::column_aliases)];

bool ReadJoinedTables(Cursor& in, const TableRef*& table);

bool ReadUnaliasedTable(Cursor& in, TableRef& table) {
  const bool lateral = in.Peek() == Id("LATERAL") &&
                       (in.Peek(1) == Id("(") || (IsName(in.Peek(1)) && in.Peek(2) == Id("(")));
  if (lateral) in.Take();
  if (in.AtParenthesizedQuery()) {
    auto& subquery = table.node.emplace<ast::SubqueryTable>(nullptr, lateral);
    return ReadQueryInParentheses(in, subquery.query);
  }
  if (in.Peek() == Id("(")) {
    static constexpr auto kGrammar = Parenthesized(Nested(Part(ReadJoinedTables)));
    const TableRef* inner = nullptr;
    Fill(in, kGrammar, inner);
    table = *inner;
    return true;
  }
  if (in.Peek() == kStringToken) {
    const Token& path = in.Take();
    table.node = ast::FileTable{{in.Unquote(path), path.span}};
    return true;
  }
  if (!IsName(in.Peek()) && in.Peek() != Id("{")) return in.Miss(kATable);
  if (in.Peek(1) == Id("(") && in.Peek() != Id("{")) {
    auto& call = table.node.emplace<ast::FunctionTable>();
    return in.Peek() == Id("CHANGES") ? Fill(in, kChangesTable, call)
                                      : Fill(in, kFunctionTable, call);
  }
  return Fill(in, kPatternTable, table.node.emplace<ast::PatternTable>());
}

bool ReadSingleTable(Cursor& in, const TableRef*& table) {
  static constexpr auto kGrammar = Part(ReadUnaliasedTable) >> -kTableAlias;
  auto* result = in.New<TableRef>();
  table = result;
  return Match(in, kGrammar, *result);
}

// ---- Joins ----

constexpr auto kFilteringWord =
    "SEMI"_t[Put(&Join::kind, JoinKind::kSemi)] | "ANTI"_t[Put(&Join::kind, JoinKind::kAnti)];
constexpr auto kJoinWords = -("INNER"_t | (-"LEFT"_t >> kFilteringWord) |
                              (("LEFT"_t[Put(&Join::kind, JoinKind::kLeft)] |
                                "RIGHT"_t[Put(&Join::kind, JoinKind::kRight)] |
                                "FULL"_t[Put(&Join::kind, JoinKind::kFull)]) >>
                               -"OUTER"_t)) > "JOIN"_t;
constexpr auto kJoinedTable = Rule(ReadSingleTable)[Into(&Join::right)];

// The right side of a join that needs a condition may be a join itself: a JOIN b JOIN c ON p ON q.
constexpr auto kJoinedTables = Nested(Rule(ReadJoinedTables)[Into(&Join::right)]);

constexpr auto kJoinCondition = ("ON"_t > kExpression[Into(&Join::on)]) |
                                ("USING"_t > kNamesInParentheses[Into(&Join::using_columns)]);
constexpr auto kJoin = ("CROSS"_t[Put(&Join::kind, JoinKind::kCross)] > "JOIN"_t > kJoinedTable) |
                       ("NATURAL"_t[Put(&Join::natural, true)] > kJoinWords > kJoinedTable) |
                       (kJoinWords > kJoinedTables > kJoinCondition);

bool AtJoin(Cursor& in) {
  const TokenId id = in.Peek();
  return id == Id("JOIN") || id == Id("INNER") || id == Id("LEFT") || id == Id("RIGHT") ||
         id == Id("FULL") || id == Id("CROSS") || id == Id("NATURAL") || AtFilteringJoin(in);
}

// In `t ASOF JOIN u`, ASOF has just been read as the alias of t.
ast::Name UnsupportedJoinKind(Cursor& in) {
  if (in.Peek() == Id("CROSS") || in.Peek() == Id("NATURAL")) return {};
  for (const std::string_view word : {"ASOF", "POSITIONAL"}) {
    if (in.TookBareAlias(word) && !in.IsUsedAsQualifier(word)) return {word, in.Previous().span};
  }
  return {};
}

bool ReadJoinedTables(Cursor& in, const TableRef*& table) {
  const Token* start = in.position();
  const int tree = in.BeginTree();
  const bool found = ReadSingleTable(in, table);
  while (found && AtJoin(in)) {
    auto* joined = in.New<TableRef>();
    Join& join = joined->node.emplace<Join>();
    join.left = table;
    join.unsupported_kind = UnsupportedJoinKind(in);
    Fill(in, kJoin, join);
    joined->span = in.SpanFrom(start);
    in.Raise();
    table = joined;
  }
  in.EndTree(tree);
  return found;
}

}  // namespace

bool AtFilteringJoin(Cursor& in) {
  return (in.Peek() == Id("SEMI") || in.Peek() == Id("ANTI")) && in.Peek(1) == Id("JOIN") &&
         !in.IsUsedAsQualifier(in.Peek() == Id("SEMI") ? "SEMI" : "ANTI");
}

bool ReadAssignment(Cursor& in, ast::Assignment& assignment) {
  static constexpr auto kGrammar = Rule(ReadFieldName)[Into(&ast::Assignment::target)] > "="_t >
                                   Rule(ReadValueOrDefault)[Into(&ast::Assignment::value)];
  return Match(in, kGrammar, assignment);
}

bool ReadTermWithValues(Cursor& in, Term& term) {
  static constexpr auto kGrammar = kTermName >> -kTermArguments;
  return Match(in, kGrammar, term);
}

bool ReadPattern(Cursor& in, Pattern& pattern) {
  static constexpr auto kGrammar = kBracedPattern | Rule(ReadFieldName)[Do(NameOnlyTerm)];
  return Match(in, kGrammar, pattern);
}

bool ReadTables(Cursor& in, ast::TableList& tables) {
  static constexpr auto kGrammar = Rule(ReadJoinedTables)[kCollect] % ","_t;
  return Match(in, kGrammar, tables);
}

}  // namespace entable::internal::grammar
