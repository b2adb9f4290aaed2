// Statements over a world that is large enough to be shared between threads, and to fill vectors,
// give the same bits however they are run.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "engine/api/world_access.h"
#include "engine/functions/simd.h"
#include "entable/entable.h"
#include "tests/support/lines.h"

namespace entable::test {
namespace {

constexpr const char* kMixedWorld = R"(
    SET seed = 7;
    SET result_cache = off;
    CREATE COMPONENT Body (n INT, x FLOAT, y DOUBLE, few INT, code BIGINT, name TEXT, other ENTITY);
    CREATE COMPONENT Odd;
    INSERT INTO Body (n, x, y, few, code, name)
    SELECT i, random() * 1000 - 500, CASE WHEN i % 11 > 0 THEN random() / 3 END, i * 7 % 5,
           CASE WHEN i % 97 > 0 THEN i * 2654435761 % 3001 END,
           'a long common start ' || i * 31 % 2500
    FROM range(5000);
    UPDATE Body ADD Odd WHERE n % 2 = 1;
    UPDATE Body a SET other = b.entity FROM Body b WHERE b.n = a.n * 13 % 5000)";

constexpr auto kMixedStatements = std::to_array<const char*>({
    "SELECT n FROM Body ORDER BY x",
    "SELECT n FROM Body ORDER BY y DESC NULLS FIRST",
    "SELECT n FROM Body ORDER BY few",
    "SELECT n FROM Body ORDER BY few DESC, code, name DESC",
    "SELECT n FROM Body ORDER BY name, few",
    "SELECT n FROM Body ORDER BY few LIMIT 30 OFFSET 990",
    "SELECT n, name FROM Body ORDER BY code DESC, few LIMIT 7",
    "SELECT n FROM Body ORDER BY 1 / (n % 1999 - 1998) LIMIT 3",
    "SELECT a.n, b.n FROM Body a JOIN Body b ON a.code = b.n",
    "SELECT a.n, b.n FROM Body a JOIN Body b ON a.code = b.code WHERE a.few = 0",
    "SELECT a.n, b.n FROM Body a FULL JOIN Body b ON a.name = b.name AND a.code = b.code + 1",
    "SELECT count(*) FROM Body a WHERE NOT EXISTS (SELECT 1 FROM Body b WHERE b.code = a.n)",
    "SELECT few, sum(x), avg(y), sum(code), min(name), max(x), count(y) FROM Body GROUP BY few",
    "SELECT code, count(*), avg(n), max(name) FROM Body GROUP BY code",
    "SELECT n, sum(few) FROM Body GROUP BY n",
    "SELECT count(DISTINCT code), sum(n) FROM Body",
    "SELECT sum(x), sum(y), min(y) FROM Body WHERE x > 0 AND few < 3",
    "UPDATE Body SET x = x * 0.3 + other->Body.x / 7, y = sqrt(abs(y - x)) WHERE few <> 2",
    "UPDATE Body SET few = few + 2147483644",
    "UPDATE Body a SET y = sum(a.x - b.x) FROM Body b WHERE hypot(a.x - b.x, a.n - b.n) < 30",
});

// Every result or error, in order, and then the saved world.
Lines TranscriptOf(const internal::Tuning& tuning, std::uint32_t threads) {
  World world = internal::WorldAccess::Make({.threads = threads}, tuning);
  world.query(kMixedWorld).value();
  Lines transcript;
  for (const char* sql : kMixedStatements) {
    const Result<QueryResult> result = world.query(sql);
    transcript.push_back(result ? Join(FormatRows(*result), "; ") : result.error().message);
    if (!result) {
      EXPECT_THAT(result.error().code,
                  testing::AnyOf(ErrorCode::out_of_range, ErrorCode::invalid_argument))
          << transcript.back();
    }
  }
  transcript.push_back(world.save()->bytes);
  return transcript;
}

void ExpectSameTranscript(const Lines& expected, const Lines& actual) {
  for (std::size_t i = 0; i < kMixedStatements.size(); ++i)
    EXPECT_TRUE(expected[i] == actual[i]) << kMixedStatements[i];
  EXPECT_TRUE(expected.back() == actual.back()) << "the saved worlds differ";
}

TEST(SameBits, AtAnyThreadCount) {
  for (const int page_shift : {7, 12}) {
    const Lines expected = TranscriptOf({.page_shift = page_shift}, 1);
    const std::uint32_t threads = page_shift == 7 ? 5 : 2;
    SCOPED_TRACE(threads);
    ExpectSameTranscript(expected,
                         TranscriptOf({.page_shift = page_shift, .eager = true}, threads));
  }
}

TEST(SameBits, WithEachSimdTarget) {
  const std::vector<internal::SimdTarget> targets = internal::SimdTargets();
  const Lines expected = TranscriptOf({}, 1);
  for (const internal::SimdTarget& target : std::span(targets).subspan(1)) {
    SCOPED_TRACE(target.name);
    internal::ForceSimdTarget(target);
    ExpectSameTranscript(expected, TranscriptOf({}, 1));
  }
  internal::ForceSimdTarget({});
}

}  // namespace
}  // namespace entable::test
