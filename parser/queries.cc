// SELECT, VALUES, set operations and WITH.
#include <variant>

#include "common/strings.h"
#include "parser/combinators.h"

namespace entable::internal::grammar {
namespace {

using ast::OrderItem;
using ast::Query;
using ast::Select;

// ---- SELECT and VALUES ----

// *, t.* or e.Position.*
bool ReadStarItem(Cursor& in, ast::SelectItem& item) {
  int ahead = 0;
  while (ahead < 4 && IsName(in.Peek(ahead)) && in.Peek(ahead + 1) == Id(".")) ahead += 2;
  if (in.Peek(ahead) != Id("*")) return false;
  static constexpr If kAtExclude([](const Cursor& at) { return at.Peek() == Id("EXCLUDE"); });
  static constexpr auto kGrammar =
      *(kName[Onto(&ast::Star::qualifiers)] > "."_t) > "*"_t >
      -(kAtExclude >> "EXCLUDE"_t >>
        (kPathsInParentheses[Into(&ast::Star::excluded)] | kPath[Onto(&ast::Star::excluded)]));
  const Token* start = in.position();
  ast::Star star;
  Fill(in, kGrammar, star);
  item.expr = in.NewLeaf(star, in.SpanFrom(start));
  return true;
}

constexpr If kAtDistinctOn([](const Cursor& in) {
  return in.Peek() == Id("ON") && in.Peek(1) == Id("(");
});
constexpr If kAlways([](const Cursor&) { return true; });
constexpr auto kDistinctWord = "DISTINCT"_t >>
                               (((kAtDistinctOn >> "ON"_t) >
                                 Parenthesized(Nested(kExpressions[Into(&Select::distinct_on)]))) |
                                kAlways[Put(&Select::distinct, true)]);

// Rows without columns still count: INSERT INTO Enemy SELECT FROM range(10).
constexpr If kWithoutItems([](const Cursor& in) { return in.Peek() == Id("FROM"); });

constexpr If kAtQualify([](const Cursor& in) { return in.Peek() == Id("QUALIFY"); });

constexpr auto kSelect = "SELECT"_t > -(kDistinctWord | "ALL"_t) >
                         (kWithoutItems | Rule(ReadSelectItems)[Into(&Select::items)]) >
                         -("FROM"_t > Rule(ReadTables)[Into(&Select::from)]) >
                         -("WHERE"_t > kExpression[Into(&Select::where)]) >
                         -("GROUP"_t > "BY"_t > ("ALL"_t[Put(&Select::group_by_all, true)] |
                                                 kExpressions[Into(&Select::group_by)])) >
                         -("HAVING"_t > kExpression[Into(&Select::having)]) >
                         -Rule(ReadWindowClause)[Into(&Select::windows)] >
                         -((kAtQualify >> "QUALIFY"_t) > kExpression[Into(&Select::qualify)]);

void AppendValuesRow(Cursor& in, ast::Values& values, const ast::Row& row) {
  if (!values.rows.empty() && row.items.size() != values.rows[0].items.size()) {
    Fail(ErrorCode::syntax,
         Concat("the rows of VALUES differ in length: the first has ", values.rows[0].items.size(),
                " and this one has ", row.items.size()),
         row.span);
  }
  in.Append(values.rows, row);
}

constexpr auto kValuesRow =
    Build<ast::Row>(Parenthesized(Rule(ReadValueOrDefault)[Onto(&ast::Row::items)] % ","_t));
constexpr auto kValues = "VALUES"_t > kValuesRow[Do(AppendValuesRow)] % ","_t;

// The query that it gives is the caller's own to change.
bool ReadSimpleQuery(Cursor& in, Query*& query) {
  const Token* start = in.position();
  if (in.Peek() == Id("(")) {
    const Query* inner = nullptr;
    ReadQueryInParentheses(in, inner);
    query = in.New(*inner);
  } else if (in.Peek() == Id("SELECT")) {
    query = in.New<Query>();
    Fill(in, kSelect, query->body.emplace<Select>());
  } else if (in.Peek() == Id("VALUES")) {
    query = in.New<Query>();
    Fill(in, kValues, query->body.emplace<ast::Values>());
  } else {
    return in.Miss(Id("SELECT")) || in.Miss(Id("VALUES"));
  }
  query->span = in.SpanFrom(start);
  return true;
}

// ---- Set operations ----

struct SetOperator {
  ast::SetOp op{};
  bool all = false;
};

constexpr auto kSetQuantifier = -("ALL"_t[Put(&SetOperator::all, true)] | "DISTINCT"_t);
constexpr auto kIntersectOperator =
    "INTERSECT"_t[Put(&SetOperator::op, ast::SetOp::kIntersect)] >> kSetQuantifier;
constexpr auto kUnionOrExceptOperator = ("UNION"_t[Put(&SetOperator::op, ast::SetOp::kUnion)] |
                                         "EXCEPT"_t[Put(&SetOperator::op, ast::SetOp::kExcept)]) >>
                                        kSetQuantifier;

template <typename Parser>
bool ReadSetOperations(Cursor& in, const Parser& operators, bool (*read_operand)(Cursor&, Query*&),
                       Query*& query) {
  const Token* start = in.position();
  const int tree = in.BeginTree();
  const bool found = read_operand(in, query);
  ast::SetOperation* run = nullptr;
  for (SetOperator next; found && Fill(in, operators, next); next = {}) {
    if (run == nullptr || run->op != next.op || run->all != next.all) {
      if (run != nullptr) in.Raise();
      const Query* left = std::exchange(query, in.New<Query>());
      run = &query->body.emplace<ast::SetOperation>(next.op, next.all);
      in.Append(run->operands, left);
    }
    Query* right = nullptr;
    if (!read_operand(in, right)) in.FailAtFurthestMiss();
    in.Append(run->operands, right);
    query->span = in.SpanFrom(start);
  }
  if (run != nullptr) in.Raise();
  in.EndTree(tree);
  return found;
}

bool ReadIntersections(Cursor& in, Query*& query) {
  return ReadSetOperations(in, kIntersectOperator, ReadSimpleQuery, query);
}

// ---- The clauses around a query ----

struct QueryTail {
  ast::List<OrderItem> order_by;
  const ast::Expr* limit = nullptr;
  const ast::Expr* offset = nullptr;
};

constexpr auto kLimitClause = "LIMIT"_t > ("ALL"_t | kExpression[Into(&QueryTail::limit)]) >
                              -(If([](const Cursor& in) { return in.Peek() == Id(","); }) >>
                                ","_t >> Refuse(ErrorCode::unsupported, "LIMIT takes one number",
                                                "write LIMIT count OFFSET skipped"));
constexpr auto kOffsetClause = "OFFSET"_t > kExpression[Into(&QueryTail::offset)];
constexpr auto kQueryTail = -Rule(ReadOrderBy)[Into(&QueryTail::order_by)] >>
                            -((kLimitClause >> -kOffsetClause) | (kOffsetClause >> -kLimitClause));

// A query in parentheses may have clauses already. Where the new ones would clash, they go on top.
Query* AddClauses(Cursor& in, Query* query, const ast::With& with, const QueryTail& tail) {
  const bool has_tail = !tail.order_by.empty() || tail.limit != nullptr || tail.offset != nullptr;
  if ((has_tail && (query->limit != nullptr || query->offset != nullptr)) ||
      (!tail.order_by.empty() && !query->order_by.empty()) ||
      (!with.tables.empty() && !query->with.tables.empty())) {
    const Query* inner = std::exchange(query, in.New<Query>());
    query->body = ast::Subquery{inner};
  }
  if (!with.tables.empty()) query->with = with;
  if (!tail.order_by.empty()) query->order_by = tail.order_by;
  if (tail.limit != nullptr) query->limit = tail.limit;
  if (tail.offset != nullptr) query->offset = tail.offset;
  return query;
}

bool ReadCommonTableBody(Cursor& in, ast::CommonTable& table) {
  auto* statement = in.New<ast::Statement>();
  if (!ReadQueryOrChange(in, *statement)) return false;
  if (const auto* query = std::get_if<ast::QueryStatement>(&statement->node)) {
    table.query = query->query;
  } else {
    table.change = statement;
  }
  return true;
}

constexpr auto kCommonTable = Build<ast::CommonTable>(
    kName[Into(&ast::CommonTable::name)] > -kNamesInParentheses[Into(&ast::CommonTable::columns)] >
    "AS"_t > Parenthesized(Nested(Part(ReadCommonTableBody))));

}  // namespace

bool ReadSelectItems(Cursor& in, ast::List<ast::SelectItem>& items) {
  static constexpr auto kItem = Build<ast::SelectItem>(
      Part(ReadStarItem) | (kExpression[Into(&ast::SelectItem::expr)] >>
                            -Rule(ReadColumnAlias)[Into(&ast::SelectItem::alias)]));
  static constexpr auto kGrammar = kItem[kCollect] % ","_t;
  return Match(in, kGrammar, items);
}

bool ReadOrderBy(Cursor& in, ast::List<OrderItem>& items) {
  static constexpr auto kItem =
      Build<OrderItem>(kExpression[Into(&OrderItem::expr)] >>
                       -("ASC"_t | "DESC"_t[Put(&OrderItem::descending, true)]) >>
                       -("NULLS"_t > ("FIRST"_t[Put(&OrderItem::nulls, ast::NullsOrder::kFirst)] |
                                      "LAST"_t[Put(&OrderItem::nulls, ast::NullsOrder::kLast)])));
  static constexpr auto kGrammar = "ORDER"_t > "BY"_t > kItem[kCollect] % ","_t;
  return Match(in, kGrammar, items);
}

bool ReadWith(Cursor& in, ast::With& with) {
  static constexpr If kBeforeTableName([](const Cursor& at) { return IsName(at.Peek(1)); });
  static constexpr auto kGrammar =
      "WITH"_t > -(kBeforeTableName >> "RECURSIVE"_t[Put(&ast::With::recursive, true)]) >
      kCommonTable[Onto(&ast::With::tables)] % ","_t;
  return Match(in, kGrammar, with);
}

bool ReadQueryAfterWith(Cursor& in, const Token* start, const ast::With& with,
                        const Query*& query) {
  Query* result = nullptr;
  if (!ReadSetOperations(in, kUnionOrExceptOperator, ReadIntersections, result)) return false;
  QueryTail tail;
  Fill(in, kQueryTail, tail);
  result = AddClauses(in, result, with, tail);
  result->span = in.SpanFrom(start);
  query = result;
  return true;
}

bool ReadQuery(Cursor& in, const Query*& query) {
  const Token* start = in.position();
  ast::With with;
  const bool committed = ReadWith(in, with);
  if (ReadQueryAfterWith(in, start, with, query)) return true;
  if (committed) in.FailAtFurthestMiss();
  return false;
}

bool ReadQueryInParentheses(Cursor& in, const Query*& query) {
  static constexpr auto kGrammar = Parenthesized(Nested(Part(ReadQuery)));
  return Match(in, kGrammar, query);
}

}  // namespace entable::internal::grammar
