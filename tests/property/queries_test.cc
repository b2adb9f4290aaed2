// Random queries agree with SQLite. A seed gives the same queries in every mode.
#include <gtest/gtest.h>

#include <string>

#include "tests/property/query_generator.h"
#include "tests/property/trial.h"
#include "tests/support/sqlite.h"

namespace entable::test {
namespace {

void CompareRandomQueries(Trial& trial) {
  QueryGenerator generator(trial);
  Sqlite model;
  for (const std::string& sql : generator.Tables()) {
    trial.Run(sql);
    if (!sql.starts_with("CREATE INDEX")) model.Run(sql);
  }
  for (int step = 0; step < 100; ++step) {
    if (trial.Chance(8)) {
      const std::string write = generator.Write();
      trial.Run(write);
      model.Run(write);
    }
    const GeneratedQuery query = generator.Query();
    if (query.ordered) {
      trial.ExpectOrderedRows(query.sql, model.Run(query.sql));
    } else {
      trial.ExpectRows(query.sql, model.Run(query.sql));
    }
  }
}

TEST(Queries, AgreeWithSqlite) { RunTrials(10, CompareRandomQueries); }

}  // namespace
}  // namespace entable::test
