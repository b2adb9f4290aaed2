#include "tests/property/query_generator.h"

#include <array>

namespace entable::test {

Lines QueryGenerator::Tables() {
  Lines statements;
  for (const std::string table : {"t0", "t1", "t2"}) {
    statements.push_back("CREATE TABLE " + table + " (k INTEGER, n INTEGER, f DOUBLE, s TEXT)");
    Lines rows(trial_.Chance(4) ? 0 : trial_.Between(5, 13));
    for (std::string& row : rows) {
      row = Cat({"(", trial_.Number(0, 6), ", ", Literal(Sort::kInteger), ", ",
                 Literal(Sort::kFraction), ", ", Literal(Sort::kText), ")"});
    }
    if (!rows.empty()) statements.push_back("INSERT INTO " + table + " VALUES " + Join(rows, ", "));
    statements.push_back(Cat({"CREATE INDEX by_", table, " ON ", table, " (",
                              trial_.OneOf({"k", "n DESC", "k, n", "f", "s, k DESC"}), ")"}));
  }
  return statements;
}

GeneratedQuery QueryGenerator::Query() {
  alias_count_ = 0;
  std::vector<Sort> sorts(trial_.Between(1, 3));
  for (Sort& sort : sorts) sort = AnySort();
  std::string sql = Select(sorts, 2);
  if (trial_.Chance(20)) {
    sql += Cat(
        {trial_.OneOf({" UNION ", " UNION ALL ", " INTERSECT ", " EXCEPT "}), Select(sorts, 1)});
  }
  const bool ordered = trial_.Chance(40);
  return {ordered ? sql + TotalOrder(sorts.size()) : sql, ordered};
}

// Without subqueries, which in SQLite may see the rows that the statement has changed so far.
std::string QueryGenerator::Write() {
  const std::string table = TableName();
  const Context context{{table}, 2, false};
  if (trial_.Chance(15)) {
    return Cat(
        {"DELETE FROM ", table, " WHERE k = ", trial_.Number(0, 6), " AND ", Predicate(context)});
  }
  return Cat({"UPDATE ", table, " SET n = ", Expression(Sort::kInteger, context),
              " % 10, s = substr(", Expression(Sort::kText, context), ", 1, 20), f = -f WHERE ",
              Predicate(context)});
}

QueryGenerator::Sort QueryGenerator::AnySort() {
  return trial_.Pick(std::array{Sort::kInteger, Sort::kInteger, Sort::kFraction, Sort::kText});
}

std::string QueryGenerator::NewAlias() { return "a" + std::to_string(alias_count_++); }

std::string QueryGenerator::TableName() { return "t" + trial_.Number(0, 2); }

std::string QueryGenerator::Literal(Sort sort) {
  const bool null = trial_.Chance(12);
  if (sort == Sort::kInteger) return null ? "CAST(NULL AS INTEGER)" : trial_.Number(-3, 8);
  if (sort == Sort::kFraction) {
    if (null) return "CAST(NULL AS DOUBLE)";
    return Cat({trial_.Number(-3, 5), trial_.OneOf({".0", ".25", ".5"})});
  }
  if (null) return "CAST(NULL AS TEXT)";
  return trial_.OneOf({"''", "'a'", "'ab'", "'Ab'", "'b'", "'ba b'",
                       "'a rather long piece of text'", "'a rather long piece of work'"});
}

std::string QueryGenerator::Column(Sort sort, const Lines& aliases) {
  const std::string& alias = trial_.Pick(aliases);
  if (sort == Sort::kInteger) return alias + trial_.OneOf({".k", ".n"});
  return alias + (sort == Sort::kFraction ? ".f" : ".s");
}

std::string QueryGenerator::Expression(Sort sort, const Context& context) {
  if (context.depth <= 0 || trial_.Chance(40)) {
    return trial_.Chance(25) ? Literal(sort) : Column(sort, context.aliases);
  }
  const Context inner = context.Deeper();
  switch (trial_.Between(0, context.subqueries ? 7 : 6)) {
    case 0:
      return Cat({"CASE WHEN ", Predicate(inner), " THEN ", Expression(sort, inner),
                  trial_.Chance(70) ? " ELSE " + Expression(sort, inner) : "", " END"});
    case 1:
      return Cat({trial_.OneOf({"coalesce(", "nullif("}), Expression(sort, inner), ", ",
                  Expression(sort, inner), ")"});
    case 7: {
      const std::string alias = NewAlias();
      return Cat(
          {"(SELECT ", Aggregate(sort, {{alias}, 0, false}), SubqueryBody(alias, inner), ")"});
    }
    default:
      return Operation(sort, inner);
  }
}

std::string QueryGenerator::Operation(Sort sort, const Context& context) {
  const std::string left = Expression(sort, context);
  const int form = trial_.Between(0, 5);
  if (sort == Sort::kText) {
    if (form == 0) return Cat({trial_.OneOf({"upper(", "lower(", "trim("}), left, ")"});
    if (form == 1) {
      return Cat({"substr(", left, ", ", trial_.Number(1, 3), ", ", trial_.Number(0, 4), ")"});
    }
    if (form == 2) return Cat({"replace(", left, ", 'a', 'xy')"});
    if (form == 3) return Cat({"CAST(", Expression(Sort::kInteger, context), " AS TEXT)"});
    return Cat({"(", left, " || ", Expression(sort, context), ")"});
  }
  if (form == 0) return Cat({trial_.OneOf({"abs(", "(- "}), left, ")"});
  if (sort == Sort::kFraction) {
    if (form == 1) return Cat({"(", left, " / 4)"});
    return Cat({"(", left, trial_.OneOf({" + ", " - ", " * "}),
                Expression(form == 2 ? Sort::kInteger : sort, context), ")"});
  }
  if (form == 1) return Cat({"length(", Expression(Sort::kText, context), ")"});
  return Cat({"(", left, trial_.OneOf({" + ", " - ", " * ", " / ", " % "}),
              Expression(sort, context), ")"});
}

std::string QueryGenerator::Predicate(const Context& context) {
  const Context inner = context.Deeper();
  const int form = trial_.Between(context.depth > 0 ? 0 : 5, 13);
  if (form < 2) {
    return Cat({"(", Predicate(inner), form == 0 ? " AND " : " OR ", Predicate(inner), ")"});
  }
  if (form == 2) return Cat({"(NOT ", Predicate(inner), ")"});
  if (form < 5 && context.subqueries) return SubqueryTest(inner);

  const Sort sort = form == 5 ? Sort::kText : AnySort();
  const std::string left = Expression(sort, inner);
  const std::string_view negation = trial_.Chance(30) ? " NOT" : "";
  switch (form) {
    case 5:
      return Cat({left, negation, " LIKE ", trial_.OneOf({"'a%'", "'%b'", "'_b%'", "'%a%e%'"})});
    case 6:
      return Cat({left, " IS", negation, " NULL"});
    case 7:
      return Cat({left, negation, " BETWEEN ", Literal(sort), " AND ", Expression(sort, inner)});
    case 8:
      return Cat({left, negation, " IN (", Literal(sort), ", ", Expression(sort, inner), ")"});
    default:
      return Cat({left, trial_.OneOf({" = ", " <> ", " < ", " <= ", " > ", " >= "}),
                  Expression(form == 9 && sort == Sort::kInteger ? Sort::kFraction : sort, inner)});
  }
}

std::string QueryGenerator::SubqueryTest(const Context& context) {
  const std::string alias = NewAlias();
  const std::string_view negation = trial_.Chance(50) ? "NOT " : "";
  if (trial_.Chance(50)) {
    return Cat({"(", negation, "EXISTS (SELECT 1", SubqueryBody(alias, context), "))"});
  }
  const Sort sort = AnySort();
  return Cat({Expression(sort, context), " ", negation, "IN (SELECT ", Column(sort, {alias}),
              SubqueryBody(alias, context), ")"});
}

std::string QueryGenerator::SubqueryBody(const std::string& alias, const Context& context) {
  Lines tests;
  if (trial_.Chance(60)) {
    const Sort sort = AnySort();
    tests.push_back(Cat({Column(sort, {alias}), " = ", Column(sort, context.aliases)}));
  }
  if (trial_.Chance(60)) {
    Context inner = context;
    if (trial_.Chance(50)) inner.aliases.clear();
    inner.aliases.push_back(alias);
    tests.push_back(Predicate(inner));
  }
  return Cat(
      {" FROM ", TableName(), " ", alias, tests.empty() ? "" : " WHERE ", Join(tests, " AND ")});
}

std::string QueryGenerator::Aggregate(Sort sort, const Context& context) {
  std::string call;
  if (sort == Sort::kInteger && trial_.Chance(25)) {
    call = "count(*)";
  } else if (sort == Sort::kInteger && trial_.Chance(30)) {
    call =
        Cat({"count(", trial_.OneOf({"", "DISTINCT "}), Column(AnySort(), context.aliases), ")"});
  } else {
    const std::string name = sort == Sort::kText
                                 ? trial_.OneOf({"min(", "max("})
                                 : trial_.OneOf({"min(", "max(", "sum(", "sum(DISTINCT "});
    call = Cat(
        {name, context.depth > 0 ? Expression(sort, context) : Column(sort, context.aliases), ")"});
  }
  return trial_.Chance(15) ? Cat({call, " FILTER (WHERE ", Predicate(context), ")"}) : call;
}

std::string QueryGenerator::Source(int depth) {
  if (depth <= 1 || trial_.Chance(75)) return TableName();
  const std::string select =
      Select({Sort::kInteger, Sort::kInteger, Sort::kFraction, Sort::kText}, depth - 1);
  return Cat({"(SELECT c1 AS k, c2 AS n, c3 AS f, c4 AS s FROM (", select,
              trial_.Chance(30) ? TotalOrder(4) : "", ") ", NewAlias(), ")"});
}

// Commas bind more loosely than JOIN here and alike in SQLite, so one FROM has only one of them.
std::string QueryGenerator::From(Context& context) {
  const bool commas = trial_.Chance(20);
  std::string from = " FROM ";
  for (int count = trial_.Between(1, context.depth + 1); count > 0; --count) {
    const Lines earlier = context.aliases;
    const std::string alias = NewAlias();
    context.aliases.push_back(alias);
    const std::string source = Cat({Source(context.depth), " ", alias});
    if (earlier.empty() || commas) {
      from += earlier.empty() ? source : ", " + source;
      continue;
    }
    const Sort sort = AnySort();
    Lines tests = {
        Cat({Column(sort, earlier), trial_.Chance(85) ? " = " : " < ", Column(sort, {alias})})};
    if (trial_.Chance(40)) tests.push_back(Predicate({context.aliases, 1, false}));
    from += Cat({trial_.OneOf({"", "", " LEFT", " LEFT", " RIGHT", " FULL"}), " JOIN ", source,
                 " ON ", Join(tests, trial_.Chance(85) ? " AND " : " OR ")});
  }
  return from;
}

std::string QueryGenerator::Select(const std::vector<Sort>& sorts, int depth) {
  Context context{{}, depth};
  std::string tail = From(context);
  if (trial_.Chance(55)) tail += " WHERE " + Predicate(context);

  const bool grouped = trial_.Chance(35);
  const Context in_aggregate{context.aliases, 1, false};
  Lines items;
  Lines keys;
  for (const Sort sort : sorts) {
    std::string item;
    if (!grouped) {
      item = Expression(sort, context);
    } else if (trial_.Chance(40)) {
      item = keys.emplace_back(Column(sort, context.aliases));
    } else {
      item = Aggregate(sort, in_aggregate);
    }
    items.push_back(Cat({item, " AS c", std::to_string(items.size() + 1)}));
  }
  if (!keys.empty()) tail += " GROUP BY " + Join(keys, ", ");
  if (!keys.empty() && trial_.Chance(30)) {
    tail += Cat({" HAVING ", Aggregate(Sort::kInteger, in_aggregate), " > ", trial_.Number(0, 3)});
  }
  return Cat({trial_.Chance(15) ? "SELECT DISTINCT " : "SELECT ", Join(items, ", "), tail});
}

std::string QueryGenerator::TotalOrder(std::size_t columns) {
  Lines keys;
  for (std::size_t column = columns; column > 0; --column) {
    keys.push_back(Cat({std::to_string(column), trial_.OneOf({"", " DESC"}),
                        trial_.OneOf({" NULLS FIRST", " NULLS LAST"})}));
  }
  std::string order = " ORDER BY " + Join(keys, ", ");
  if (trial_.Chance(40)) return order;
  return Cat({order, " LIMIT ", trial_.Number(0, 7),
              trial_.Chance(40) ? " OFFSET " + trial_.Number(0, 4) : ""});
}

}  // namespace entable::test
