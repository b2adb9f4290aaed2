// EXPLAIN NORMAL FORM finds the dependencies that trying every pair of rows finds, and its fixes
// lose nothing.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <bit>
#include <filesystem>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "entable/world.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

constexpr int kNormalFormFields = 5;
using SmallRow = std::array<unsigned, kNormalFormFields>;

struct Finding {
  std::string kind;
  std::string determinant;
  std::string dependents;
  std::optional<std::string> fix;
};

std::vector<Finding> FindingsOf(const QueryResult& report) {
  std::vector<Finding> findings;
  for (std::size_t row = 0; row < report.row_count(); ++row) {
    findings.push_back({to_string(report.at(row, 0)), to_string(report.at(row, 1)),
                        to_string(report.at(row, 2)),
                        report.at(row, 5).as<std::optional<std::string>>()});
  }
  return findings;
}

// Runs the fix, reads the moved fields from their new place, and undoes it.
void ExpectFixKeepsRows(World& world, std::string_view component, const Finding& finding) {
  const std::string fix = finding.fix.value_or("there is none");
  SCOPED_TRACE(fix);
  const std::string into = fix.substr(fix.rfind(' ') + 1);
  const bool is_split = finding.kind == "null together";
  const Lines moved = Split(
      is_split ? finding.dependents : Cat({finding.determinant, ",", finding.dependents}), ',');
  const std::string select = Cat({"SELECT * FROM ", component});
  const QueryResult before = world.query(select).value();
  Lines columns;
  for (const Column& column : before.columns()) {
    const bool moves = std::ranges::find(moved, column.name) != moved.end();
    columns.push_back(moves ? Cat({is_split ? "entity" : into, "->", into, ".", column.name})
                            : column.name);
  }
  world.query(Cat({"BEGIN;", fix})).value();
  const QueryResult after =
      world.query(Cat({"SELECT ", Join(columns, ", "), " FROM ", component})).value();
  EXPECT_TRUE(Sorted(FormatRows(before)) == Sorted(FormatRows(after)));
  world.query("ROLLBACK").value();
}

bool AgreeOn(const SmallRow& a, const SmallRow& b, unsigned fields) {
  for (int i = 0; i < kNormalFormFields; ++i) {
    if ((fields >> i & 1) != 0 && a[i] != b[i]) return false;
  }
  return true;
}

// Without a `dependent`, whether the fields are unique.
bool Determines(const std::vector<SmallRow>& rows, unsigned fields, std::optional<int> dependent) {
  for (std::size_t a = 0; a < rows.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (!AgreeOn(rows[a], rows[b], fields)) continue;
      if (!dependent || rows[a][*dependent] != rows[b][*dependent]) return false;
    }
  }
  return true;
}

Lines DependenciesByBruteForce(const std::vector<SmallRow>& rows) {
  Lines found;
  for (unsigned fields = 1; fields < 1U << kNormalFormFields; ++fields) {
    if (std::popcount(fields) > 3 || Determines(rows, fields, std::nullopt)) continue;
    for (int dependent = 0; dependent < kNormalFormFields; ++dependent) {
      bool minimal = (fields >> dependent & 1) == 0 && Determines(rows, fields, dependent);
      Lines names;
      for (int i = 0; i < kNormalFormFields; ++i) {
        if ((fields >> i & 1) == 0) continue;
        minimal = minimal && !Determines(rows, fields & ~(1U << i), dependent);
        names.push_back(Cat({"f", std::to_string(i)}));
      }
      if (minimal) found.push_back(Cat({Join(names, ", "), " -> f", std::to_string(dependent)}));
    }
  }
  return Sorted(found);
}

// Some fields are functions of earlier ones.
std::vector<SmallRow> RandomSmallRows(std::mt19937& random) {
  std::vector<SmallRow> rows(2 + random() % 40);
  for (unsigned field = 0; field < kNormalFormFields; ++field) {
    const unsigned values = 1 + random() % 5;
    const unsigned sources = random() % 2 == 0 ? 0 : random() % (1U << field);
    for (SmallRow& row : rows) {
      unsigned mix = sources == 0 ? random() : 0;
      for (unsigned i = 0; i < field; ++i) mix += (sources >> i & 1) * row[i] * (i + 1);
      row[field] = mix % values;
    }
  }
  return rows;
}

TEST(NormalForms, AgreeWithBruteForce) {
  std::size_t compared = 0;
  for (unsigned seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const std::vector<SmallRow> rows = RandomSmallRows(random);
    World world;
    world.query("CREATE COMPONENT C (f0 INT, f1 DOUBLE, f2 TEXT, f3 BIGINT, f4 INT)").value();
    for (const SmallRow& row : rows) {
      world
          .query("INSERT INTO C VALUES (?, ?, ?, nullif(?, 0), nullif(?, 1))", row[0], row[1],
                 std::string(row[2] * 7, 'x'), row[3], row[4])
          .value();
    }
    const QueryResult report = world.query("EXPLAIN NORMAL FORM C").value();
    Lines found;
    for (const Finding& finding : FindingsOf(report)) {
      if (finding.fix) ExpectFixKeepsRows(world, "C", finding);
      if (finding.kind != "dependency" && finding.kind != "coincidence") continue;
      for (const std::string& dependent : Split(finding.dependents, ',')) {
        found.push_back(Cat({finding.determinant, " -> ", dependent}));
      }
    }
    world.check().value();
    if (report.warnings().size() > 1) continue;  // not all were listed
    EXPECT_EQ(Sorted(found), DependenciesByBruteForce(rows));
    compared += found.size();
  }
  EXPECT_GT(compared, 200);
}

TEST(NormalForms, FindWhatIsKnownOfOurAirports) {
  const std::string folder = ENTABLE_SHARED_DATA "/ourairports/";
  if (!std::filesystem::exists(folder)) GTEST_SKIP() << folder << " is absent";
  const auto expect = [&](std::string_view file, const Finding& known) {
    World world(Options{.allow_files = true});
    world.query(Cat({"CREATE COMPONENT C AS SELECT * FROM '", folder, file, "'"})).value();
    for (const Finding& finding : FindingsOf(world.query("EXPLAIN NORMAL FORM C").value())) {
      if (finding.kind != known.kind || finding.dependents != known.dependents) continue;
      EXPECT_EQ(finding.determinant, known.determinant);
      return ExpectFixKeepsRows(world, "C", finding);
    }
    ADD_FAILURE() << "nothing was found about " << known.dependents;
  };
  expect("regions.csv", {"dependency", "iso_country", "continent"});
  expect("navaids.csv", {"null together", "NULL", "dme_latitude_deg, dme_longitude_deg"});
}

TEST(NormalForms, VeryWidePatternsEndAndSaySo) {
  World world;
  Lines columns;
  for (int i = 0; i < 1000; ++i) columns.push_back(Cat({"random() < 0.5 AS f", std::to_string(i)}));
  world.query(Cat({"CREATE COMPONENT C AS SELECT ", Join(columns, ", "), " FROM range(100)"}))
      .value();
  EXPECT_EQ(world.query("EXPLAIN NORMAL FORM C")->at(0, 1).text(), "not established");
}

TEST(NormalForms, CanBeCancelled) {
  World world(Options{.on_progress = [&](const Progress& progress) {
    if (progress.activity == "finding dependencies") world.cancel();
  }});
  world.query("CREATE COMPONENT C AS SELECT i % 2 AS a, i % 3 AS b FROM range(10)").value();
  EXPECT_EQ(world.query("EXPLAIN NORMAL FORM C").error().code, ErrorCode::cancelled);
}

}  // namespace
}  // namespace entable::test
