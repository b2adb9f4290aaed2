// The records of a sqllogictest file that apply to PostgreSQL, whose dialect ours follows.
#ifndef ENTABLE_TESTS_SQLLOGICTEST_RECORD_H_
#define ENTABLE_TESTS_SQLLOGICTEST_RECORD_H_

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "tests/support/lines.h"

namespace entable::test {

struct Record {
  enum class Kind : std::uint8_t { kStatement, kFailingStatement, kQuery };

  Kind kind = Kind::kStatement;
  std::size_t line = 0;
  std::string sql;      // with the types FLOAT and REAL changed to DOUBLE, which they mean there
  std::string letters;  // I, R or T for each column
  std::string order;    // "nosort", "rowsort", "valuesort" or empty
  Lines expected;       // a value a line, or one line with their count and hash
};

// Throws std::runtime_error, naming the line, at a record of an unknown kind.
std::vector<Record> ReadRecords(const std::filesystem::path& path);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SQLLOGICTEST_RECORD_H_
