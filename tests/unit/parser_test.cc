#include "parser/parser.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "common/limits.h"
#include "common/strings.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

std::optional<Failure> ParseFailure(std::string_view script) {
  try {
    for (ScriptReader reader(script); reader.Next();) {
    }
  } catch (const Failure& failure) {
    return failure;
  }
  return std::nullopt;
}

ParsedStatement ParseFirst(std::string_view script) { return ScriptReader(script).Next().value(); }

std::string RepeatSql(std::string_view piece, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += piece;
  return text;
}

constexpr std::string_view kGoodStatements[] = {
    "CREATE COMPONENT IF NOT EXISTS C (x FLOAT NOT NULL DEFAULT 0 CHECK (x > 0)) STORAGE SPARSE",
    "CREATE COMPONENT Frozen TRACKED",
    "CREATE TEMP TABLE t AS SELECT 1",
    "CREATE TABLE t (a INT4 DEFAULT -1 NOT NULL PRIMARY KEY, b DOUBLE PRECISION NULL UNIQUE, "
    "c CHARACTER VARYING(9), CONSTRAINT k UNIQUE (a, b), CHECK (a < b), PRIMARY KEY (b))",
    "CREATE TABLE key (position INT, name TEXT, type INT, value INT, level INT, range INT, "
    "source ENTITY ON DELETE SET NULL, tick INT, time INT, check INT, unique INT, left INT)",
    "CREATE RELATION Likes (w FLOAT) STORAGE ARCHETYPE",
    "CREATE SINGLETON Clock (dt FLOAT DEFAULT 0.016)",
    "CREATE BUNDLE Ghost AS {Position, Health(hp = 20), Enemy}",
    "CREATE OR REPLACE TEMP VIEW v (a) AS VALUES (1)",
    "CREATE UNIQUE INDEX IF NOT EXISTS i ON C (a DESC, b ASC)",
    "CREATE OR REPLACE SYSTEM s AFTER t EVERY 2 TICKS WHEN Clock.dt > 0 AS DELETE FROM {C}",
    "CREATE SYSTEM s AS BEGIN ATOMIC UPDATE C SET x = CASE WHEN a THEN 1 END; RUN t; END",
    "CREATE SYSTEM s BEGIN ATOMIC SELECT 1 AS end; SELECT 2 END",
    "ALTER COMPONENT C ADD COLUMN z INT DEFAULT 1 UNIQUE",
    "ALTER TABLE C ADD CHECK (x > 0); ALTER TABLE C DROP COLUMN IF EXISTS x",
    "ALTER TABLE C RENAME COLUMN a TO b; ALTER TABLE C SET STORAGE SPARSE",
    "ALTER COMPONENT C SET TRACKED; ALTER SYSTEM s DISABLE",
    "DROP TABLE IF EXISTS a, b CASCADE; DROP SNAPSHOT s; DROP VIEW v RESTRICT",
    "SELECT e.Position.*, e.*, *, who->Target.who->Position.x FROM ONLY {A, B} e",
    "SELECT 1 FROM {A OR B, NOT C, OPTIONAL D, ADDED E, Likes(:e), NOT Likes(*), Optional}, {}",
    "SELECT 1 FROM A AS OF TICK current_tick() - 1 a, {B} AS OF SNAPSHOT s AS b, removed(C)",
    "SELECT ALL count(ALL x), count(*) FILTER (WHERE y), string_agg(DISTINCT s, ',' ORDER BY s)",
    "SELECT 1 FROM (a CROSS JOIN b) NATURAL LEFT JOIN c FULL OUTER JOIN d USING (x, y)",
    "SELECT 1 FROM a JOIN b JOIN c ON p ON q, LATERAL (SELECT 1) s (n), sys.fields, 'f.csv' f",
    "SELECT 1 FROM ((SELECT 1) a JOIN b ON p), ((SELECT 1) UNION SELECT 2) u, range(0, :n)",
    "SELECT * FROM read_csv('f', delimiter = ';', header = true, null = '')",
    "SELECT ((SELECT 1) + 1), x IN (), x NOT IN (SELECT 1), x > ALL (VALUES (1)), (x, 0)",
    "SELECT position('a' IN s), substring(s FROM 1 FOR 2), trim(BOTH 'x' FROM s), left(s, 1)",
    "SELECT - + - 5 a, x NOTNULL, e NOT HAS C, s NOT ILIKE 'a' ESCAPE '!', #12v3, x::TEXT",
    "WITH RECURSIVE r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r "
    "GROUP BY 1 HAVING n > 0 EXCEPT ALL SELECT 2 ORDER BY 1 DESC NULLS LAST LIMIT ALL OFFSET 1",
    "WITH s AS (INSERT INTO Ship DEFAULT VALUES RETURNING entity) INSERT INTO T (SELECT * FROM s)",
    "INSERT INTO {A, B(hp = 1)} (A.x, y) VALUES (1, DEFAULT) ON CONFLICT (x) DO UPDATE SET y = 1",
    "UPDATE {A} a REMOVE B, C ADD D(x = 1), E SET A.x = DEFAULT, (y, z) = (1, 2) FROM F HAVING p",
    "DELETE FROM {A} a USING B WHERE p RETURNING *",
    "BEGIN; START TRANSACTION; SAVEPOINT s; ROLLBACK TO SAVEPOINT s; RELEASE s; END; ROLLBACK",
    "SET optimizer = on; SET memory_limit TO '512MB'; SET seed = -1; SET threads = DEFAULT",
    "TICK; TICK 10; RUN s; SNAPSHOT s; RESTORE s; RESTORE TICK 3; RESTORE tick",
    "COPY {A, OPTIONAL B} FROM 'f' WITH (FORMAT csv, HEADER, NULL '', delimiter = ';')",
    "COPY (SELECT 1) TO 'f'; COPY A (x) TO :path; SAVE 'w'; LOAD 'w'; IMPORT FLECS 'w.json'",
    "EXPLAIN ANALYZE SELECT 1; EXPLAIN SYSTEMS UPDATE A ADD B; EXPLAIN NORMAL FORM {A, B}",
    "NORMALIZE C (model -> span, mass) INTO Model; NORMALIZE C (a, b) INTO D",
    "\xEF\xBB\xBF/* a /* nested */ ; */ SELECT größe, \"a\"\"b\" -- ; \n;;",
};

TEST(Parser, AcceptsTheLanguage) {
  for (const std::string_view sql : kGoodStatements) {
    const std::optional<Failure> failure = ParseFailure(sql);
    EXPECT_FALSE(failure) << sql << "\n" << failure->message << " at " << failure->span.begin;
  }
}

TEST(Parser, NamesTheFaultAndItsPlace) {
  using enum ErrorCode;
  const struct {
    std::string_view sql;
    ErrorCode code;
    std::string_view place;
    std::string_view words;  // in the message or the hint
  } cases[] = {
      {"SELEC 1", syntax, "SELEC", "did you mean SELECT?"},
      {"SELECT x FORM t", syntax, "t", "did you mean FROM?"},
      {"CREATE COMPONNT C", syntax, "COMPONNT", "did you mean COMPONENT?"},
      {"SELECT a, FROM t", syntax, "FROM", "remove the comma"},
      {"UPDATE A SET x = 1, ADD B", syntax, "B", "remove the comma before ADD"},
      {"SELECT (1", syntax, "", "still open"},
      {"SELECT a AND", syntax, "", "expected an expression, found the end"},
      {"SELECT 'it", syntax, "'", "no closing quote"},
      {"SELECT 1 /* /* */", syntax, "/", "never closed"},
      {"SELECT 1 SELECT 2", syntax, "SELECT", "semicolon"},
      {"CREATE TABLE t (end INT)", syntax, "end", "reserved word"},
      {"SELECT 1 FROM a AS set", syntax, "set", "reserved word"},
      {"SELECT '\xFF'", syntax, "\xFF", "UTF-8"},
      {"SELECT ‘a’", syntax, "‘", "straight quotes"},
      {"SELECT 1x", syntax, "1x", "not a number"},
      {"SELECT 1 < 2 < 3", syntax, "<", "chained"},
      {"SELECT $1; SELECT ?", syntax, "?", "mixed"},
      {"SELECT 1 FROM {NOT A OR B}", syntax, "OR", "plain components"},
      {"VALUES (1), (1, 2)", syntax, "(1, 2)", "differ in length"},
      {"UPDATE A ADD B ADD C", syntax, "ADD", "only once"},
      {"SELECT 9223372036854775808", out_of_range, "9223372036854775808", "BIGINT"},
      {"SELECT $100001", limit, "$100001", "parameters"},
      {"CREATE VIEW v AS SELECT :x", invalid_statement, ":x", "parameters"},
      {"CREATE TABLE t (a DECIMAL(9, 2))", unsupported, "DECIMAL", "DOUBLE"},
      {"CREATE TABLE t (a INT REFERENCES u)", unsupported, "REFERENCES", "ENTITY"},
      {"SELECT sum(x) OVER (ROWS 1 PRECEDING EXCLUDE TIES)", unsupported, "EXCLUDE", "subtract"},
  };
  for (const auto& [sql, code, place, words] : cases) {
    SCOPED_TRACE(sql);
    const Failure failure = ParseFailure(sql).value_or(Failure(internal, "parsed"));
    const std::string text = failure.message + "; " + failure.hint;
    EXPECT_EQ(failure.code, code) << text;
    EXPECT_EQ(sql.substr(failure.span.begin, failure.span.end - failure.span.begin), place);
    EXPECT_NE(text.find(words), std::string::npos) << text;
  }
}

// The text of the first operand of the operator that binds loosest.
std::string FirstOperand(std::string_view sql) {
  const Parsed<ast::Expr> parsed = ParseExpression(sql);
  const ast::Expr* first = std::visit(
      [](const auto& node) -> const ast::Expr* {
        if constexpr (requires { node.operand; }) return node.operand;
        if constexpr (requires { node.left; }) return node.left;
        if constexpr (requires { node.operands; }) return node.operands[0];
        return nullptr;
      },
      parsed->node);
  return first == nullptr ? "" : std::string(parsed.Text(first->span));
}

TEST(Parser, FollowsPostgresPrecedence) {
  EXPECT_EQ(FirstOperand("a AND b OR c AND d"), "a AND b");
  EXPECT_EQ(FirstOperand("NOT a = b IS NULL"), "a = b IS NULL");
  EXPECT_EQ(FirstOperand("a = b IS NULL"), "a = b");
  EXPECT_EQ(FirstOperand("a BETWEEN 1 AND 2 = b"), "a BETWEEN 1 AND 2");
  EXPECT_EQ(FirstOperand("a || b + c LIKE d"), "a || b + c");
  EXPECT_EQ(FirstOperand("a - b * c - d"), "a - b * c");
  EXPECT_EQ(FirstOperand("-a * (b + c)"), "-a");
  EXPECT_EQ(FirstOperand("(a + b) * c"), "(a + b)");
  EXPECT_EQ(FirstOperand("-1::TEXT"), "1::TEXT");
  EXPECT_EQ(FirstOperand("who->T.who HAS C"), "who->T.who");

  const auto query = ParseQuery("VALUES (1) UNION VALUES (2) INTERSECT VALUES (3) LIMIT 1");
  const auto& operation = std::get<ast::SetOperation>(query->body);
  EXPECT_EQ(query.Text(operation.operands[1]->span), "VALUES (2) INTERSECT VALUES (3)");
  EXPECT_NE(query->limit, nullptr);
}

TEST(Parser, ReadsLiteralsExactly) {
  EXPECT_EQ(std::get<ast::IntegerLiteral>(ParseExpression("-9223372036854775808")->node).value,
            std::numeric_limits<std::int64_t>::min());
  const auto decimal = std::get<ast::DecimalLiteral>(ParseExpression("1.6e-2")->node);
  EXPECT_EQ(decimal.value, 0.016);
  EXPECT_EQ(decimal.as_float, 0.016F);
  EXPECT_EQ(std::get<ast::TextLiteral>(ParseExpression("'it''s'")->node).value, "it's");
  EXPECT_EQ(std::get<ast::EntityLiteral>(ParseExpression("#12v3")->node).value, Entity(12, 3));
}

TEST(Parser, ReadsAScriptAStatementAtATime) {
  std::string script = "SELECT :a, ?; CREATE TABLE t (x INT DEFAULT (1) + 2); TICK :A + :b; oops '";
  ScriptReader reader(script);
  ASSERT_TRUE(reader.Next());
  const ParsedStatement create = reader.Next().value();
  ASSERT_TRUE(reader.Next());
  EXPECT_TRUE(std::ranges::equal(reader.parameter_names(), std::vector{"a", "2", "b"}));
  EXPECT_FALSE(reader.AtEnd());
  EXPECT_THROW(reader.Next(), Failure);

  EXPECT_EQ(create->span.begin, script.find("CREATE"));
  std::ranges::fill(script, ' ');
  const ast::FieldDefinition& field = std::get<ast::CreateComponent>(create->node).fields[0];
  EXPECT_EQ(field.name.text, "x");
  EXPECT_EQ(create.Text(field.default_value->span), "(1) + 2");
}

TEST(Parser, BoundsNestingAndHeight) {
  const struct {
    std::string_view start, open, core, close;
    int most;
  } shapes[] = {
      {"SELECT ", "(", "1", ")", kMaxNesting},
      {"SELECT ", "f(", "1", ")", kMaxNesting},
      {"SELECT ", "NOT ", "a", "", kMaxNesting},
      {"SELECT ", "CASE WHEN a THEN ", "1", " END", kMaxNesting},
      {"SELECT ", "a IN (SELECT ", "1", ")", kMaxNesting},
      {"", "(", "SELECT 1", ")", kMaxNesting},
      {"", "SELECT * FROM (", "SELECT 1", ")", kMaxNesting},
      {"", "WITH a AS (", "SELECT 1", ") SELECT 1", kMaxNesting},
      {"SELECT 1 FROM a", " JOIN a", "", " ON p", kMaxNesting},
      {"SELECT 1", " + 1", "", "", kMaxExpressionHeight - 1},
      {"SELECT 1 FROM a", " CROSS JOIN a", "", "", kMaxExpressionHeight - 1},
      {"SELECT 1", " UNION SELECT 1 EXCEPT SELECT 1", "", "", (kMaxExpressionHeight - 1) / 2},
  };
  for (const auto& [start, open, core, close, most] : shapes) {
    for (const int count : {most, most + 1, 20'000}) {
      const auto failure =
          ParseFailure(Concat(start, RepeatSql(open, count), core, RepeatSql(close, count)));
      EXPECT_EQ(failure.has_value(), count > most) << open << count;
      EXPECT_TRUE(!failure || failure->code == ErrorCode::limit) << open << failure->message;
    }
  }
}

TEST(Parser, KeepsLongListsFlat) {
  constexpr int kCount = 20'000;
  const auto logical = ParseExpression("a" + RepeatSql(" OR a = 1", kCount));
  EXPECT_EQ(std::get<ast::Logical>(logical->node).operands.size(), kCount + 1);
  const auto unions = ParseQuery("SELECT 1" + RepeatSql(" UNION ALL SELECT -a", kCount));
  EXPECT_EQ(std::get<ast::SetOperation>(unions->body).operands.size(), kCount + 1);
  const auto insert = ParseFirst("INSERT INTO t VALUES (1)" + RepeatSql(", (1 + 1)", kCount));
  const ast::Query& source = *std::get<ast::Insert>(insert->node).source;
  EXPECT_EQ(std::get<ast::Values>(source.body).rows.size(), kCount + 1);
}

TEST(Parser, PlacesEveryErrorInSplicedText) {
  std::mt19937 random(1);
  const auto pick = [&] { return kGoodStatements[random() % std::size(kGoodStatements)]; };
  for (int i = 0; i < 3000; ++i) {
    const std::string_view head = pick();
    const std::string_view tail = pick();
    std::string sql(head.substr(0, random() % head.size()));
    sql += tail.substr(random() % tail.size());
    if (const std::optional<Failure> failure = ParseFailure(sql)) {
      EXPECT_FALSE(failure->span.empty()) << sql;
      EXPECT_LE(failure->span.end, sql.size()) << sql;
      EXPECT_FALSE(failure->message.starts_with("expected ,")) << sql;
    }
  }
}

TEST(Syntax, KnowsWhenTextIsComplete) {
  for (const char* sql : {"", " -- a", "SELECT 1; /* ; */", "BEGIN;", "oops );",
                          "CREATE SYSTEM s AS BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END; END;"}) {
    EXPECT_TRUE(is_complete(sql)) << sql;
  }
  for (const char* sql : {"SELECT 1", "SELECT ';", "SELECT 1; /*", "SELECT 1 -- ;",
                          "CREATE SYSTEM s AS BEGIN ATOMIC SELECT CASE WHEN a THEN 1 END;"}) {
    EXPECT_FALSE(is_complete(sql)) << sql;
  }
}

TEST(Syntax, QuotesNamesSoThatTheyReadBack) {
  EXPECT_EQ(quote_name("position"), "position");
  EXPECT_EQ(quote_name("select"), "\"select\"");
  EXPECT_TRUE(std::ranges::is_sorted(keywords()));
  std::vector<std::string_view> names = {"a b", "a\"b", "1a", "größe", "a--", " a", "'"};
  names.insert(names.end(), keywords().begin(), keywords().end());
  for (const std::string_view name : names) {
    const std::string quoted = quote_name(name);
    const ParsedStatement create =
        ParseFirst(Concat("CREATE TABLE ", quoted, " (", quoted, " INT)"));
    EXPECT_EQ(std::get<ast::CreateComponent>(create->node).fields[0].name.text, name);
    EXPECT_FALSE(ParseFailure(Concat("SELECT ", quoted, " AS ", quoted, " FROM ", quoted, ", {",
                                     quoted, "} WHERE ", quoted, " > 0")))
        << name;
  }
}

}  // namespace
}  // namespace entable::internal
