// FOR EACH ends as its statements do when they are run one by one, for one entity after another.
// Joins on a torus give what a nested loop does.
#include <gtest/gtest.h>

#include <regex>
#include <string>
#include <vector>

#include "tests/property/trial.h"

namespace entable::test {
namespace {

std::string Coordinate(Trial& trial) {
  if (trial.Chance(4))
    return trial.OneOf({"NULL", "'NaN'::DOUBLE", "1e30", "-1e-20", "'inf'::DOUBLE"});
  return trial.Chance(50) ? trial.Number(-2, 12) : trial.Number(-200, 1200) + " / 100.0";
}

void Populate(Trial& trial, int most) {
  const std::string type = trial.OneOf({"FLOAT", "DOUBLE"});
  trial.Run(Cat({"CREATE COMPONENT A (id INT, i INT, j INT, x ", type, ", y ", type,
                 ", r FLOAT, name TEXT, total BIGINT DEFAULT 0); CREATE COMPONENT Mark; "
                 "CREATE SINGLETON S (side DOUBLE DEFAULT 10, cell INT DEFAULT 3)"}));
  std::string sql = "INSERT INTO A (id, i, j, x, y, r, name) VALUES (0, 1, 1, 1, 1, 1, 'a')";
  for (int id = trial.Between(0, most); id > 0; --id) {
    sql += Cat({", (", std::to_string(id), ", ", trial.Chance(5) ? "NULL" : trial.Number(-3, 6),
                ", ", trial.Number(0, 6), ", ", Coordinate(trial), ", ", Coordinate(trial), ", ",
                trial.Number(-1, 3), ", ",
                trial.OneOf({"'a'", "'a name too long to be inline'", "NULL"}), ")"});
  }
  trial.Run(sql);
}

std::string Distance(Trial& trial) {
  return Cat({"distance((b.x, b.y), (a.x, a.y)",
              trial.OneOf({"", ", 10", ", S.side", ", (10, 4)", ", 0.7", ", -1", ", 1e17"}), ")"});
}

std::string Nearness(Trial& trial) {
  return Cat({Distance(trial), trial.OneOf({" < ", " <= "}),
              trial.OneOf({"0", "1", "2.5", "5", "7", "100", "a.r", "a.r + b.r", "S.side / 2"})});
}

std::string Condition(Trial& trial) {
  if (trial.Chance(30)) return Nearness(trial);
  return trial.OneOf(
      {"(b.i, b.j) = (a.i, a.j)", "b.i = a.j + 1", "b.name = a.name", "b.x = a.y",
       "b.i / S.cell = a.i / S.cell", "b.i = a.id * 5000000000", "b.entity <> a.entity",
       "abs(b.i - a.i) <= 1 AND abs(a.j - b.j) < 2", "b.i BETWEEN a.i - 1 AND a.j",
       "b.x BETWEEN a.x - 2 AND a.x + 1.5", "abs(b.x - a.x) < 2 AND abs(b.y - a.y) < 3",
       "b.i > a.i - 2 AND a.i + 2 > b.i AND b.j = 2", "b.entity HAS Mark", "b.total % 2 = 0"});
}

std::string Source(Trial& trial) {
  return Cat({" FROM ", trial.OneOf({"A", "A", "{A, Mark}", "{A, NOT Mark}"}), " b WHERE ",
              Condition(trial), trial.Chance(40) ? " AND " + Condition(trial) : ""});
}

std::string Number(Trial& trial) {
  const std::string source = Source(trial);
  switch (trial.Between(0, 7)) {
    case 0:
      return Cat({"(SELECT count(*)", source, ")"});
    case 1:
      return Cat(
          {"(SELECT ",
           trial.OneOf({"sum(b.id * b.j + a.j)", "max(b.id)", "sum(if(b.x < a.x + 1, 3, b.j))",
                        "count(DISTINCT b.j)", "avg(b.j)::INT", "count(b.x * b.y + a.x)"}),
           source, ")"});
    case 2:
      return Cat({"(SELECT b.id", source, " ORDER BY ", Distance(trial), ", b.id LIMIT 1 OFFSET ",
                  trial.Number(0, 2), ")"});
    case 3:
      return Cat({"(a.j IN (SELECT b.i", source, "))::INT"});
    case 4:
      return Cat(
          {"(SELECT sum(n * n) FROM (SELECT count(*) AS n", source, " GROUP BY b.name, b.j))"});
    case 5:
      return Cat({"(SELECT count(c.id) + count(*) * 7 FROM (SELECT b.*", source,
                  ") d LEFT JOIN A c ON c.j = d.i AND c.id > d.id)"});
    case 6:
      return Cat({"(SELECT sum(v) FROM (SELECT b.id AS v", source,
                  " UNION ALL SELECT k FROM range(a.j) t(k)))"});
    default:
      return Cat({"EXISTS (SELECT 1", source, ")::INT"});
  }
}

// `@` is the entity of the turn, as a target.
std::string Change(Trial& trial) {
  switch (trial.Between(0, 11)) {
    case 0:
      return "UPDATE @ SET i = j, j = (coalesce(i, 0) + 3) % 7, name = nullif(name, 'a')";
    case 1:
      return "UPDATE @ SET x = y + 1.25, y = x * 0.5, r = r + 1";
    case 2:
      return trial.OneOf({"UPDATE @ ADD Mark", "UPDATE @ REMOVE Mark"});
    case 3:
      return Cat({"DELETE FROM {A} gone WHERE entity = (SELECT arg_min(b.entity, b.id)",
                  Source(trial), " AND b.id % 3 = 0)"});
    case 4:
      return "INSERT INTO A (id, i, j, x, y, r) SELECT a.id * 2 + 1000, a.j, a.j, a.y, a.x, 1 "
             "WHERE a.id < 9";
    case 5:
      return Cat({"UPDATE A b SET j = (j + 1) % 7, x = x + 1 WHERE ", Condition(trial),
                  trial.OneOf({"", " RETURNING id"})});
    case 6:
      return "UPDATE S SET cell = cell % 4 + 1, side = 19 - side";
    case 7:
      return Cat(
          {"UPDATE @ SET total = (a.total + count(*) + max(b.id)) % 1000003", Source(trial)});
    default:
      return Cat(
          {"UPDATE @ SET total = (total * 31 + coalesce(", Number(trial), ", -1)) % 1000003"});
  }
}

// The statement for one entity, outside any loop.
std::string ForEntity(const std::string& sql, const std::string& id) {
  static const std::regex kField(R"(\ba\.(?!entity)(\w+))");
  std::string own = std::regex_replace(sql, kField, Cat({"(", id, "->A.$1)"}));
  own = std::regex_replace(own, std::regex(R"(\ba\.entity)"), id);
  const std::size_t target = own.find('@');
  if (target == std::string::npos) return own;
  const bool has_where = own.find("count(*) + max") != std::string::npos;
  return Cat(
      {own.replace(target, 1, "A self"), has_where ? " AND" : " WHERE", " self.entity = ", id});
}

TEST(Turns, EndAsTheirStatementsDoOneByOne) {
  RunTrials(12, [](Trial& trial) {
    Populate(trial, 24);
    std::vector<std::string> body;
    for (int count = trial.Between(2, 5); count > 0; --count) body.push_back(Change(trial));
    World model = trial.world().fork();
    trial.Run(Cat({"CREATE SYSTEM turns AS FOR EACH A a ORDER BY id, entity BEGIN ATOMIC ",
                   std::regex_replace(Join(body, "; "), std::regex("@"), "a"), "; END"}));
    for (int tick = 0; tick < 2; ++tick) {
      trial.Run("TICK");
      for (const std::string& id :
           FormatRows(model.query("SELECT entity FROM A ORDER BY id, entity").value())) {
        if (model.query(Cat({"SELECT alive(", id, ")"}))->at(0, 0) != Value(true)) continue;
        for (const std::string& sql : body) model.query(ForEntity(sql, id)).value();
      }
      const std::string all = "SELECT *, entity HAS Mark FROM A";
      trial.ExpectRows(all, FormatAsSqlite(model.query(all).value()));
    }
  });
}

TEST(Torus, JoinsGiveWhatANestedLoopDoes) {
  RunTrials(5, [](Trial& trial) {
    Populate(trial, 70);
    World plain = trial.world().fork();
    plain.query("SET optimizer = off").value();
    for (int i = 0; i < 12; ++i) {
      trial.Run("SET spatial_join = " + trial.OneOf({"auto", "per_cell", "per_entity"}));
      const std::string near = Nearness(trial);
      for (const std::string& sql :
           {Cat({"SELECT a.id, b.id FROM A a ", trial.OneOf({"", "LEFT", "FULL"}), " JOIN A b ON ",
                 near, trial.OneOf({"", " AND a.j = b.j", " AND a.entity < b.entity"})}),
            Cat({"SELECT id FROM A a WHERE NOT EXISTS (SELECT 1 FROM A b WHERE b.id <> a.id AND ",
                 near, ")"}),
            Cat({"SELECT a.id, n.id FROM A a, LATERAL (SELECT id FROM A b ",
                 trial.Chance(30) ? "WHERE " + near : "", " ORDER BY ", Distance(trial),
                 " LIMIT 3) n"})}) {
        trial.ExpectRows(sql, FormatAsSqlite(plain.query(sql).value()));
      }
    }
  });
}

}  // namespace
}  // namespace entable::test
