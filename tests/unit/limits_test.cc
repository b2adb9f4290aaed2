// The limits that a host sets.
#include <gtest/gtest.h>

#include <optional>

#include "entable/entable.h"

namespace entable {
namespace {

TEST(HostLimits, SqlCanTightenThemButNotLoosenThem) {
  World world({.memory_limit = 32 << 20, .timeout_ms = 60'000});
  for (const char* looser :
       {"SET memory_limit = '33MB'", "SET timeout_ms = 60001", "SET timeout_ms = 0"}) {
    EXPECT_EQ(world.query(looser).error().code, ErrorCode::not_allowed) << looser;
  }
  EXPECT_TRUE(world.query("SET memory_limit = '2MB'; SET timeout_ms = 50000"));
  EXPECT_EQ(world.query("SELECT i FROM range(500000)").error().code, ErrorCode::out_of_memory);

  EXPECT_TRUE(world.query("SET memory_limit = DEFAULT; SELECT i FROM range(500000)"));
  EXPECT_EQ(world.query("SELECT i FROM range(5000000)").error().code, ErrorCode::out_of_memory);
  EXPECT_EQ(world.snapshot().query("SET memory_limit = '1GB'").error().code,
            ErrorCode::not_allowed);
}

TEST(HostLimits, AResultCountsUntilItIsLetGo) {
  World world({.memory_limit = 16 << 20});
  const char* const big = "SELECT i FROM range(?)";
  std::optional<QueryResult> held = world.query(big, 1'000'000).value();
  EXPECT_EQ(world.query(big, 1'000'001).error().code, ErrorCode::out_of_memory);
  held.reset();
  EXPECT_EQ(world.query(big, 1'000'001).value().row_count(), 1'000'001U);
}

}  // namespace
}  // namespace entable
