// Results of queries, each good while what it read and its parameters are unchanged.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_RESULT_CACHE_H_
#define ENTABLE_ENGINE_EXEC_CACHE_RESULT_CACHE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "common/limits.h"
#include "engine/exec/cache/lru.h"
#include "engine/exec/cache/matches.h"
#include "engine/exec/cache/partials.h"
#include "engine/exec/cache/read_set.h"
#include "engine/exec/cache/result_data.h"

namespace entable::internal {

// One plan's use of the cache. After a run of misses it goes without for a while, longer each time.
class CacheClient {
 public:
  explicit CacheClient(ReadSet reads) : reads_(std::move(reads)) {}

  const ReadSet& reads() const { return reads_; }

 private:
  friend class ResultCache;

  ReadSet reads_;
  std::uint64_t id_ = NewStamp();
  std::size_t misses_in_a_row_ = 0;
  std::size_t runs_to_skip_ = 0;
};

class ResultCache {
 public:
  // The partials are null if there is nowhere to keep them.
  using Compute = absl::FunctionRef<ResultPtr(Partials*)>;

  ResultPtr FindOrCompute(CacheClient& client, const State& state,
                          std::span<const Value> parameters, Compute compute);
  // Whether FindOrCompute would find it.
  bool Holds(const CacheClient& client, const State& state, std::span<const Value> parameters);
  void Clear() { entries_.Clear(); }

  std::size_t size() const { return entries_.entries().size(); }
  std::size_t bytes() const { return entries_.bytes(); }
  std::size_t partial_count() const;
  std::size_t partial_bytes() const;

  CacheCounts counts;
  CacheCounts partial_counts;

 private:
  struct Cached {
    ResultPtr result;  // null if it was too big to keep
    std::vector<std::uint64_t> versions;
    Partials partials;
  };
  using Entry = Lru<Cached>::Entry;

  // Sets key_ and versions_.
  Entry* Find(const CacheClient& client, const State& state, std::span<const Value> parameters);
  bool IsCurrent(const Entry* entry) const;
  static void NoteMiss(CacheClient& client);

  Lru<Cached> entries_{kMaxCachedResults, kResultCacheBytes};
  std::string key_;
  std::vector<std::uint64_t> versions_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_RESULT_CACHE_H_
