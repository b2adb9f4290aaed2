// Queries over the radio beacons of OurAirports equal SQLite's over the same files.
#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "tests/support/lines.h"
#include "tests/support/modes.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

// A line of CSV as a SQL tuple. SQLite gets the file this way so that a fault in Entable's reader
// cannot reach both sides.
std::string CsvLineAsTuple(std::string_view line) {
  Lines cells(1);
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"') {
      quoted = !quoted;
      if (quoted && i > 0 && line[i - 1] == '"') cells.back() += '"';
    } else if (line[i] == ',' && !quoted) {
      cells.emplace_back();
    } else {
      cells.back().append(line[i] == '\'' ? 2 : 1, line[i]);
    }
  }
  for (std::string& cell : cells) cell = cell.empty() ? "NULL" : Cat({"'", cell, "'"});
  return Cat({"(", Join(cells, ","), ")"});
}

class OurAirports : public testing::Test {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(folder_)) GTEST_SKIP() << folder_ << " is absent";
    Load("Beacon", "navaids.csv", R"(
      id INT, filename TEXT, ident TEXT, name TEXT, type TEXT, frequency_khz INT,
      latitude_deg REAL, longitude_deg REAL, elevation_ft INT, iso_country TEXT,
      dme_frequency_khz INT, dme_channel TEXT, dme_latitude_deg REAL, dme_longitude_deg REAL,
      dme_elevation_ft INT, slaved_variation_deg REAL, magnetic_variation_deg REAL,
      usageType TEXT, power TEXT, associated_airport TEXT)");
  }

  void Load(std::string_view table, std::string_view file, std::string_view columns) {
    const std::string path = Cat({folder_, file});
    world_.query(Cat({"CREATE COMPONENT ", table, " AS SELECT * FROM '", path, "'"})).value();
    sqlite_.Run(Cat({"CREATE TABLE ", table, " (", columns, ")"}));
    const Lines lines = ReadLines(path);
    for (std::size_t i = 1; i < lines.size(); ++i) {
      sqlite_.Run(Cat({"INSERT INTO ", table, " VALUES ", CsvLineAsTuple(lines[i])}));
    }
  }

  void ExpectSame(std::string_view ours, std::string_view theirs) {
    const Lines expected = Sorted(sqlite_.Run(theirs));
    const Lines actual = Sorted(FormatAsSqlite(world_.query(ours).value()));
    EXPECT_FALSE(expected.empty()) << theirs;
    EXPECT_TRUE(expected == actual) << ours << '\n' << DescribeDifference(expected, actual);
  }

  const std::string folder_ = ENTABLE_SHARED_DATA "/ourairports/";
  World world_ = MakeWorld(ModeNamed("default"));
  Sqlite sqlite_;
};

TEST_F(OurAirports, BeaconsGainAPositionAndSomeADme) {
  world_
      .query(R"(
    CREATE COMPONENT Position (lat DOUBLE, lon DOUBLE);
    CREATE COMPONENT Dme (khz INT, channel TEXT);
    UPDATE Beacon ADD Position(lat = latitude_deg, lon = longitude_deg);
    UPDATE Beacon ADD Dme(khz = dme_frequency_khz, channel = dme_channel)
    WHERE dme_frequency_khz IS NOT NULL)")
      .value();

  ExpectSame("SELECT id, ident, name, iso_country, power FROM {Beacon, Position}",
             "SELECT id, ident, name, iso_country, power FROM Beacon");
  ExpectSame(
      "SELECT type, count(*), sum(khz), min(channel), avg(elevation_ft) "
      "FROM {Beacon, Dme} GROUP BY type",
      "SELECT type, count(*), sum(dme_frequency_khz), min(dme_channel), avg(elevation_ft) "
      "FROM Beacon WHERE dme_frequency_khz IS NOT NULL GROUP BY type");
  ExpectSame(
      "SELECT iso_country, count(*), max(floor(lat))::INT FROM {Beacon, Position, NOT Dme} "
      "WHERE lat > 0 AND lon < 30 GROUP BY 1 HAVING count(*) > 5",
      "SELECT iso_country, count(*), CAST(max(latitude_deg) AS INT) FROM Beacon "
      "WHERE dme_frequency_khz IS NULL AND latitude_deg > 0 AND longitude_deg < 30 "
      "GROUP BY 1 HAVING count(*) > 5");
  ExpectSame(
      "SELECT power, entity HAS Dme, count(*), count(DISTINCT channel) "
      "FROM {Beacon, OPTIONAL Dme} GROUP BY 1, 2",
      "SELECT power, dme_frequency_khz IS NOT NULL, count(*), count(DISTINCT dme_channel) "
      "FILTER (WHERE dme_frequency_khz IS NOT NULL) FROM Beacon GROUP BY 1, 2");
  EXPECT_TRUE(world_.check());
}

TEST_F(OurAirports, BeaconsReferToCountries) {
  Load("Country", "countries.csv",
       "id INT, code TEXT, name TEXT, continent TEXT, wikipedia_link TEXT, keywords TEXT");
  world_
      .query(R"(
    CREATE COMPONENT Located (nation ENTITY ON DELETE CASCADE);
    UPDATE Beacon b ADD Located(nation = c.entity) FROM Country c WHERE c.code = b.iso_country)")
      .value();

  ExpectSame(
      "SELECT nation->Country.continent, nation->Country.name, count(*), max(elevation_ft) "
      "FROM {Beacon, Located} GROUP BY 1, 2",
      "SELECT continent, c.name, count(*), max(elevation_ft) "
      "FROM Beacon JOIN Country c ON code = iso_country GROUP BY 1, 2");
  ExpectSame(
      "SELECT code, count(nation) FROM Country c LEFT JOIN Located ON nation = c.entity "
      "GROUP BY code",
      "SELECT code, count(iso_country) FROM Country LEFT JOIN Beacon ON code = iso_country "
      "GROUP BY code");
  ExpectSame(
      "DELETE FROM Country WHERE continent = 'NA'; "
      "SELECT type, count(*) FROM Beacon GROUP BY type",
      "SELECT type, count(*) FROM Beacon WHERE NOT EXISTS "
      "(SELECT 1 FROM Country WHERE code = iso_country AND continent = 'NA') GROUP BY type");
  EXPECT_TRUE(world_.check());
}

TEST_F(OurAirports, BeaconsWithinHalfADegree) {
  sqlite_.Run("CREATE INDEX by_latitude ON Beacon (latitude_deg)");
  ExpectSame(
      "SELECT a.id, b.id FROM Beacon a, Beacon b WHERE a.id < b.id AND "
      "distance((a.latitude_deg, a.longitude_deg), (b.latitude_deg, b.longitude_deg)) <= 0.5",
      "SELECT a.id, b.id FROM Beacon a, Beacon b WHERE a.id < b.id AND "
      "b.latitude_deg BETWEEN a.latitude_deg - 0.51 AND a.latitude_deg + 0.51 AND "
      "sqrt((a.latitude_deg - b.latitude_deg) * (a.latitude_deg - b.latitude_deg) + "
      "(a.longitude_deg - b.longitude_deg) * (a.longitude_deg - b.longitude_deg)) <= 0.5");
}

}  // namespace
}  // namespace entable::test
