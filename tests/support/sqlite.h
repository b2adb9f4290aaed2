// An in-memory SQLite database, to check answers against.
#ifndef ENTABLE_TESTS_SUPPORT_SQLITE_H_
#define ENTABLE_TESTS_SUPPORT_SQLITE_H_

#include <memory>
#include <string_view>

#include "entable/query_result.h"
#include "tests/support/lines.h"

struct sqlite3;

namespace entable::test {

class Sqlite {
 public:
  Sqlite();

  // Runs the statements and returns all their rows. Throws std::runtime_error if one fails.
  Lines Run(std::string_view sql);

 private:
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_;
};

// The rows as Sqlite::Run gives the same values: booleans are 1 and 0, and -0 is 0.
Lines FormatAsSqlite(const QueryResult& result);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_SQLITE_H_
