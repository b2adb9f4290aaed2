// No word becomes reserved.
#include <gtest/gtest.h>

#include <algorithm>
#include <regex>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "entable/syntax.h"
#include "entable/world.h"

namespace entable {
namespace {

// These were not free for every use in the first release. The list never grows.
constexpr const char* kNeverFree =
    "ADD ALL AND AS BETWEEN CASE CREATE CROSS DEFAULT DISTINCT ELSE END ENTITY EXCEPT FALSE FOR "
    "FROM FULL GROUP HAS HAVING ILIKE IN INNER INTERSECT INTO IS ISNULL JOIN LEFT LIKE LIMIT "
    "NATURAL NOT NOTNULL NULL OF OFFSET ON OR ORDER OUTER REMOVE RETURNING RIGHT SELECT SET THEN "
    "TRUE UNION USING VALUES WHEN WHERE WITH";

TEST(Keywords, ServeAsComponentsFieldsAndAliases) {
  const std::vector<std::string> never_free = absl::StrSplit(kNeverFree, ' ');
  for (const std::string_view keyword : keywords()) {
    if (std::ranges::count(never_free, keyword) != 0) continue;
    const std::string sql =
        std::regex_replace(R"(
        CREATE COMPONENT @ (@ INT, n INT); CREATE COMPONENT Other (k INT);
        INSERT INTO @ (@) VALUES (1); INSERT INTO {@, Other} (@, k) VALUES (2, 0);
        UPDATE @ SET @ = @ + 1; UPDATE Other @ SET k = @.k + 4; UPDATE @ @ SET n = @.@;
        DELETE FROM Other @ WHERE @.k < 0; DELETE FROM @ WHERE @ > 9;
        CREATE SYSTEM s AS BEGIN ATOMIC UPDATE @ SET n = n + @; SELECT @ FROM @; END; TICK;
        CREATE VIEW v AS SELECT @, sum(n) total FROM @ GROUP BY @ ORDER BY @;
        SELECT (SELECT max(total) @ FROM v) + @.k AS @ FROM Other @ JOIN {@} b USING (entity))",
                           std::regex("@"), absl::AsciiStrToLower(std::string(keyword)));
    World world;
    const Result<QueryResult> result = world.query(sql);
    EXPECT_TRUE(result && result->at(0, 0) == Value(std::int64_t{10}))
        << keyword << ": " << (result ? "a wrong value" : result.error().message);
  }
}

}  // namespace
}  // namespace entable
