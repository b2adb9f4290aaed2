// Every fixed limit. Past one, a statement is refused with ErrorCode::limit.
#ifndef ENTABLE_COMMON_LIMITS_H_
#define ENTABLE_COMMON_LIMITS_H_

#include <cstddef>

namespace entable::internal {

inline constexpr std::size_t kMaxSqlBytes = std::size_t{1} << 30;
// Parentheses, subqueries, calls and prefix operators inside one another; views count too.
inline constexpr int kMaxNesting = 128;
// The height of an expression tree, which `1 + 1 + ...` raises without nesting.
inline constexpr int kMaxExpressionHeight = 500;
inline constexpr std::size_t kMaxJoinedTables = 128;
// Fields of a component, and columns of a result or a file.
inline constexpr std::size_t kMaxColumns = 4096;
// Composite types inside one another, and the bytes in the name of a composite field or a member.
inline constexpr std::size_t kMaxTypeDepth = 16;
inline constexpr std::size_t kMaxMemberNameBytes = 255;
inline constexpr std::size_t kMaxLabels = 32'768;
inline constexpr std::size_t kMaxLabelBytes = 255;
inline constexpr std::size_t kMaxParameters = 100'000;
// Statements in a FOR EACH or a BEGIN ATOMIC.
inline constexpr std::size_t kMaxSteps = 4096;
inline constexpr std::size_t kMaxTextBytes = std::size_t{1} << 30;
// Rows of one table, and of one intermediate result that has to be held.
inline constexpr std::size_t kMaxRows = 0xFFFF'FF00;

inline constexpr std::size_t kMaxThreads = 256;

// Views and WITH items let a short statement stand for a plan of any size. These bound it.
inline constexpr std::size_t kMaxPlanNodes = 500'000;
inline constexpr std::size_t kMaxPlanColumns = 2'000'000;
inline constexpr std::size_t kMaxExpandedBytes = std::size_t{8} << 20;
inline constexpr int kMaxSyntaxHeight = kMaxExpressionHeight + kMaxNesting;
// As planner/bind/depth.h counts them. Casts may double the height that the parser counted.
inline constexpr int kMaxPlanLevels = 2 * kMaxExpressionHeight + 24;

// The budgets of the caches. Past them, the least recently used entries go.
inline constexpr std::size_t kMaxCachedPlans = 256;
inline constexpr std::size_t kPlanCacheTextBytes = std::size_t{1} << 19;
inline constexpr std::size_t kMaxCachedResults = 1024;
inline constexpr std::size_t kResultCacheBytes = std::size_t{64} << 20;

// The most rows in a page, and so in a batch.
inline constexpr std::size_t kBatchRows = 4096;

}  // namespace entable::internal

#endif  // ENTABLE_COMMON_LIMITS_H_
