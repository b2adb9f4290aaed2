// Everyday statements that differ from the first set, so that speed is general and not that of a
// few benchmarks. Each runs on a table Unit that has just its own fields. Like those of data.h,
// every field is a formula of the entity's number, given once in C++ and once in SQL.
#ifndef ENTABLE_BENCH_EVERYDAY_H_
#define ENTABLE_BENCH_EVERYDAY_H_

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bench/data.h"
#include "bench/harness.h"

namespace entable::bench {

inline constexpr std::array<const char*, 8> kCallings = {"archer", "bard", "cleric", "druid",
                                                         "knight", "mage", "ranger", "thief"};
inline constexpr std::array<const char*, 4> kHomes = {"the east", "the far north", "the south",
                                                      "the western isles"};

inline double GoldOf(std::int64_t i) { return static_cast<double>(Draw(i, 10, 16'000)) / 16; }
inline double WageOf(std::int64_t i) { return static_cast<double>(Draw(i, 11, 16)); }
// A fifth are NULL.
inline std::optional<std::int32_t> ShieldOf(std::int64_t i) {
  if (Draw(i, 12, 5) == 0) return std::nullopt;
  return static_cast<std::int32_t>(Draw(i, 13, 50));
}
inline std::string CallingOf(std::int64_t i) { return kCallings[Draw(i, 14, kCallings.size())]; }
// Too long to lie inside a string or a cell.
inline std::string TitleOf(std::int64_t i) {
  return CallingOf(i) + " " + std::to_string(Draw(i, 15, 1000)) + " of " +
         kHomes[Draw(i, 16, kHomes.size())];
}
inline std::int64_t GuildsAmong(std::int64_t entities) { return entities / 10 + 1; }
// Scattered numbers, of which each has about ten members.
inline std::int32_t GuildOf(std::int64_t i, std::int64_t entities) {
  return CodeOf(Draw(i, 17, GuildsAmong(entities)));
}
// A quarter have the sparse component Burning. In a SQL peer, the others have a NULL heat.
inline std::optional<float> HeatOf(std::int64_t i) {
  if (Draw(i, 18, 4) != 0) return std::nullopt;
  return static_cast<float>(Draw(i, 19, 8));
}

struct EverydayField {
  std::string type;
  std::string formula;
};

inline EverydayField FieldNamed(const std::string& name, std::int64_t entities) {
  const auto pick = [](int stream, const auto& words) {
    std::string sql = "CASE " + DrawInSql(stream, words.size());
    for (std::size_t i = 0; i < words.size(); ++i) {
      sql += " WHEN " + std::to_string(i) + " THEN '" + words[i] + "'";
    }
    return sql + " END";
  };
  const std::map<std::string, EverydayField> fields = {
      {"x", {"FLOAT", FieldsInSql("x", entities)}},
      {"dx", {"FLOAT", FieldsInSql("dx", entities)}},
      {"dy", {"FLOAT", FieldsInSql("dy", entities)}},
      {"hp", {"INTEGER", FieldsInSql("hp", entities)}},
      {"team", {"INTEGER", FieldsInSql("team", entities)}},
      {"gold", {"DOUBLE", DrawInSql(10, 16'000) + " / 16.0"}},
      {"wage", {"DOUBLE", DrawInSql(11, 16)}},
      {"shield",
       {"INTEGER", "CASE WHEN " + DrawInSql(12, 5) + " <> 0 THEN " + DrawInSql(13, 50) + " END"}},
      {"kind", {"TEXT", pick(14, kCallings)}},
      {"title",
       {"TEXT", pick(14, kCallings) + " || ' ' || CAST(" + DrawInSql(15, 1000) +
                    " AS TEXT) || ' of ' || " + pick(16, kHomes)}},
      {"guild",
       {"INTEGER",
        DrawInSql(17, GuildsAmong(entities)) + " * 506952113 % " + std::to_string(kPrime)}},
      {"heat",
       {"FLOAT", "CASE WHEN " + DrawInSql(18, 4) + " = 0 THEN " + DrawInSql(19, 8) + " END"}}};
  return fields.at(name);
}

struct EverydayStatement {
  // Creates and fills Unit. `range` is a FROM item with a column `i`.
  std::vector<std::string> Setup(std::int64_t entities, const std::string& range) const {
    std::string columns;
    std::string formulas;
    for (const std::string& field : fields) {
      const auto [type, formula] = FieldNamed(field, entities);
      columns += (columns.empty() ? "" : ", ") + field + " " + type;
      formulas += (formulas.empty() ? "" : ", ") + formula;
    }
    return {"CREATE TABLE Unit (" + columns + ")",
            "INSERT INTO Unit SELECT " + formulas + " FROM " + range};
  }

  std::string name;
  std::vector<std::string> fields;
  std::string sql;
  // The query that sums up what an UPDATE did.
  std::string check = {};
  // How a peer writes it, if not in the same way.
  std::string peer_sql = {};
};

inline std::vector<EverydayStatement> EverydayStatements() {
  const std::string sum_x = "SELECT sum(x) FROM Unit";
  const std::string sum_hp = "SELECT sum(hp) FROM Unit";
  const std::string move_some = "UPDATE Unit SET x = x + dx WHERE hp < ";
  return {
      {"everyday_double",
       {"gold", "wage"},
       "UPDATE Unit SET gold = gold + wage * 0.25",
       "SELECT sum(gold) FROM Unit"},
      {"everyday_integer", {"hp", "team"}, "UPDATE Unit SET hp = team * 3 - hp + 1", sum_hp},
      {"everyday_case",
       {"hp"},
       "UPDATE Unit SET hp = CASE WHEN hp < 10 THEN hp + 90 WHEN hp < 50 THEN hp - 10 "
       "ELSE hp - 7 END",
       sum_hp},
      {"everyday_clamp",
       {"x", "dx"},
       "UPDATE Unit SET x = clamp(x + dx, -50000, 50000)",
       sum_x,
       "UPDATE Unit SET x = least(greatest(x + dx, -50000), 50000)"},
      {"everyday_sqrt", {"x", "dx", "dy"}, "UPDATE Unit SET x = sqrt(dx * dx + dy * dy)", sum_x},
      {"everyday_where_1", {"x", "dx", "hp"}, move_some + "1", sum_x},
      {"everyday_where_50", {"x", "dx", "hp"}, move_some + "50", sum_x},
      {"everyday_where_99", {"x", "dx", "hp"}, move_some + "99", sum_x},
      {"everyday_null_update",
       {"shield", "team"},
       "UPDATE Unit SET shield = team - shield",
       "SELECT sum(shield) FROM Unit"},
      {"everyday_null_sum", {"shield", "hp"}, "SELECT sum(hp + coalesce(shield, 5)) FROM Unit"},
      {"everyday_null_filter", {"shield"}, "SELECT count(*) FROM Unit WHERE shield > 20"},
      {"everyday_text_equal", {"kind"}, "SELECT count(*) FROM Unit WHERE kind = 'knight'"},
      {"everyday_text_less", {"title"}, "SELECT count(*) FROM Unit WHERE title < 'knight 5'"},
      {"everyday_text_group",
       {"kind", "hp"},
       "SELECT sum(hp) FROM Unit GROUP BY kind ORDER BY kind"},
      {"everyday_long_text_group",
       {"title", "hp"},
       "SELECT sum(total * total) FROM (SELECT sum(hp) AS total FROM Unit GROUP BY title) t"},
      {"everyday_many_groups",
       {"guild", "gold"},
       "SELECT sum(total * total) FROM (SELECT sum(gold) AS total FROM Unit GROUP BY guild) t"},
      {"everyday_like_prefix", {"title"}, "SELECT count(*) FROM Unit WHERE title LIKE 'knight 1%'"},
      {"everyday_like_part", {"title"}, "SELECT count(*) FROM Unit WHERE title LIKE '%north%'"},
      {"everyday_sparse_with",
       {"hp", "heat"},
       "SELECT sum(hp * heat) FROM {Unit, Burning}",
       "",
       "SELECT sum(hp * heat) FROM Unit"},
      {"everyday_sparse_without",
       {"hp", "heat"},
       "SELECT sum(hp) FROM {Unit, NOT Burning}",
       "",
       "SELECT sum(hp) FROM Unit WHERE heat IS NULL"},
      {"everyday_sparse_update",
       {"x", "heat"},
       "UPDATE {Unit, Burning} SET x = x + heat",
       sum_x,
       "UPDATE Unit SET x = x + heat WHERE heat IS NOT NULL"},
  };
}

inline std::vector<Workload> EverydayWorkloads(Trial (*build)(const EverydayStatement&,
                                                              std::int64_t entities)) {
  std::vector<Workload> workloads;
  for (const EverydayStatement& statement : EverydayStatements()) {
    workloads.push_back({statement.name, [=](std::int64_t n) { return build(statement, n); }});
  }
  return workloads;
}

}  // namespace entable::bench

#endif  // ENTABLE_BENCH_EVERYDAY_H_
