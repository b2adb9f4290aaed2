// INSERT, UPDATE and DELETE.
#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::Delete;
using ast::Insert;
using ast::OnConflict;
using ast::Update;
using AssignmentList = ast::List<ast::Assignment>;

// (a, b) = (1, 2)
struct RowAssignment {
  ast::List<ast::FieldName> targets;
  ast::ExprList values;
  Span span;
};

void SpreadRowAssignment(Cursor& in, AssignmentList& list, const RowAssignment& row) {
  if (row.targets.size() != row.values.size()) {
    Fail(ErrorCode::syntax,
         Concat("the fields and the values differ in number: ", row.targets.size(), " and ",
                row.values.size()),
         row.span);
  }
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    in.Append(list, {row.targets[i], row.values[i]});
  }
}

bool ReadAssignments(Cursor& in, AssignmentList& list) {
  static constexpr auto kRow = Build<RowAssignment>(
      Rule(ReadFieldNamesInParentheses)[Into(&RowAssignment::targets)] > "="_t >
      -(kAtSubquery >> Refuse(ErrorCode::unsupported,
                              "setting several fields from one subquery is not supported",
                              "use UPDATE ... FROM")) >
      Parenthesized(Rule(ReadValueOrDefault)[Onto(&RowAssignment::values)] % ","_t));
  static constexpr auto kGrammar =
      (Rule(ReadAssignment)[kCollect] | kRow[Do(SpreadRowAssignment)]) % ","_t;
  return Match(in, kGrammar, list);
}

template <typename Change>
constexpr auto kReturningClause =
    -("RETURNING"_t > Rule(ReadSelectItems)[Into(&Change::returning)]);

bool ReadFirstRows(Cursor& in, ast::FirstRows& rows) {
  static constexpr auto kLimit = "LIMIT"_t > kExpression[Into(&ast::FirstRows::limit)];
  static constexpr auto kGrammar =
      (Rule(ReadOrderBy)[Into(&ast::FirstRows::order_by)] > kLimit) | kLimit;
  return Match(in, kGrammar, rows);
}

template <typename Change>
constexpr auto kFirstRowsClause = Rule(ReadFirstRows)[Into(&Change::first_rows)];

constexpr auto kOnConflict = Build<OnConflict>(
    "ON"_t > "CONFLICT"_t > -kPathsInParentheses[Into(&OnConflict::fields)] > "DO"_t >
    ("NOTHING"_t | ("UPDATE"_t > "SET"_t > Rule(ReadAssignments)[Into(&OnConflict::set)] >
                    -("WHERE"_t > kExpression[Into(&OnConflict::where)]))));

constexpr auto kInsertOr = If([](const Cursor& in) { return in.Peek() == Id("OR"); }) >> "OR"_t >>
                           Refuse(ErrorCode::unsupported, "INSERT OR ... is not supported",
                                  "end the statement with ON CONFLICT DO NOTHING or DO UPDATE");
constexpr auto kInsert = "INSERT"_t > -kInsertOr > "INTO"_t > kPattern[Into(&Insert::target)] >
                         -(&"AS"_t >> Rule(ReadTableAlias)[Into(&Insert::alias)]) >
                         -(!kAtSubquery >>
                           Rule(ReadFieldNamesInParentheses)[Into(&Insert::fields)]) >
                         (kQuery[Into(&Insert::source)] | ("DEFAULT"_t > "VALUES"_t)) >
                         -kOnConflict[Into(&Insert::on_conflict)] > kReturningClause<Insert>;

template <typename List>
constexpr auto OnlyOnce(List Update::* clause) {
  return Do([clause](Cursor& in, Update& update) {
    if ((update.*clause).empty()) return;
    Fail(ErrorCode::syntax, Concat("an UPDATE takes ", in.Text(in.Previous()), " only once"),
         in.Previous().span, "separate the items with commas");
  });
}

constexpr auto kUpdateClause =
    ("SET"_t[OnlyOnce(&Update::set)] > Rule(ReadAssignments)[Into(&Update::set)]) |
    ("ADD"_t[OnlyOnce(&Update::add)] > Rule(ReadTermWithValues)[Onto(&Update::add)] % ","_t) |
    ("REMOVE"_t[OnlyOnce(&Update::remove)] > kNames[Into(&Update::remove)]);
constexpr auto kUpdate = "UPDATE"_t > kPattern[Into(&Update::target)] >
                         -Rule(ReadTableAlias)[Into(&Update::alias)] >
                         -(If(AtLetClause) >> "LET"_t >>
                           Rule(ReadDefinedNames)[Into(&Update::terms)]) > +kUpdateClause
                         > -("FROM"_t > Rule(ReadTables)[Into(&Update::from)]) >
                         -("WHERE"_t > kExpression[Into(&Update::where)]) >
                         -("HAVING"_t > kExpression[Into(&Update::having)]) >
                         -(("TOP"_t > "DOWN"_t > "BY"_t > kExpression[Into(&Update::top_down_by)]) |
                           kFirstRowsClause<Update>) > kReturningClause<Update>;

constexpr auto kDelete = "DELETE"_t > "FROM"_t > kPattern[Into(&Delete::target)] >
                         -Rule(ReadTableAlias)[Into(&Delete::alias)] >
                         -("USING"_t > Rule(ReadTables)[Into(&Delete::from)]) >
                         -("WHERE"_t > kExpression[Into(&Delete::where)]) >
                         -kFirstRowsClause<Delete> > kReturningClause<Delete>;

constexpr If kBeforeTarget([](const Cursor& in) {
  return IsName(in.Peek(1)) || in.Peek(1) == Id("{");
});
constexpr auto kTruncate = "TRUNCATE"_t >
                           -(kBeforeTarget >>
                             ("TABLE"_t | "COMPONENT"_t)) > kPattern[Into(&Delete::target)];

template <typename Change, typename Parser>
[[gnu::noinline]] bool ReadChangeAs(Cursor& in, const Parser& parser, const ast::With& with,
                                    ast::Statement& statement) {
  Change& change = statement.node.emplace<Change>();
  change.with = with;
  return Fill(in, parser, change);
}

bool ReadStatementAfterWith(Cursor& in, const Token* start, const ast::With& with,
                            ast::Statement& statement) {
  switch (in.Peek()) {
    case Id("INSERT"):
      return ReadChangeAs<Insert>(in, kInsert, with, statement);
    case Id("UPDATE"):
      return ReadChangeAs<Update>(in, kUpdate, with, statement);
    case Id("DELETE"):
      return ReadChangeAs<Delete>(in, kDelete, with, statement);
    case Id("TRUNCATE"):
      return ReadChangeAs<Delete>(in, kTruncate, with, statement);
    default:
      return ReadQueryAfterWith(in, start, with,
                                statement.node.emplace<ast::QueryStatement>().query) ||
             in.Miss(Id("INSERT")) || in.Miss(Id("UPDATE")) || in.Miss(Id("DELETE"));
  }
}

}  // namespace

bool ReadQueryOrChange(Cursor& in, ast::Statement& statement) {
  const Token* start = in.position();
  ast::With with;
  const bool committed = ReadWith(in, with);
  if (!ReadStatementAfterWith(in, start, with, statement)) {
    if (committed) in.FailAtFurthestMiss();
    return false;
  }
  statement.span = in.SpanFrom(start);
  return true;
}

}  // namespace entable::internal::grammar
