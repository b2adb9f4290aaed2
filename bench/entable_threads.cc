// Workloads of the other files, on two threads.
#include "bench/entable_world.h"

namespace entable::bench {
namespace {

const Registration kTwoThreads({
    {"top10_two_threads",
     [](std::int64_t n) { return Query(OnTwoThreads(FullWorld(n)), kTopTen); }},
    {"filter_two_threads",
     [](std::int64_t n) { return Query(OnTwoThreads(FullWorld(n)), kFilter); }},
    {"sum", [](std::int64_t n) { return Query(FullWorld(n), kSumOfPositions); }},
    {"sum_two_threads",
     [](std::int64_t n) { return Query(OnTwoThreads(FullWorld(n)), kSumOfPositions); }},
    {"move_two_threads", [](std::int64_t n) { return MoveIn(OnTwoThreads(FullWorld(n))); }},
    {"chase_two_threads", [](std::int64_t n) { return ChaseIn(OnTwoThreads(ChaseWorld(n))); }},
    {"group_two_threads", [](std::int64_t n) { return Query(OnTwoThreads(FullWorld(n)), kGroup); }},
    {"sort_two_threads", [](std::int64_t n) { return Query(OnTwoThreads(FullWorld(n)), kSort); }},
    {"hash_join_two_threads",
     [](std::int64_t n) { return Query(OnTwoThreads(BadgeWorld(n)), kHashJoin); }},
});

}  // namespace
}  // namespace entable::bench
