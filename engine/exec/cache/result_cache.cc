#include "engine/exec/cache/result_cache.h"

#include <algorithm>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/cell_text.h"

namespace entable::internal {
namespace {

template <typename T>
void AppendKeyBytes(std::string& key, const T& value) {
  key.append(reinterpret_cast<const char*>(&value), sizeof value);
}

// By bits, since 0 and -0 can give different results.
void AppendKeyValue(std::string& key, const Value& value) {
  AppendKeyBytes(key, value.type());
  if (value.is_null()) return;
  VisitCell(value.type(), [&]<typename T>(T) {
    if constexpr (std::same_as<T, Text>) {
      AppendKeyBytes(key, BytesOf(value).size());
      key += BytesOf(value);
    } else {
      AppendKeyBytes(key, value.as<std::conditional_t<std::same_as<T, Bool>, bool, T>>());
    }
  });
}

}  // namespace

ResultPtr ResultCache::FindOrCompute(CacheClient& client, const State& state,
                                     std::span<const Value> parameters, Compute compute) {
  if (client.runs_to_skip_ > 0) {
    --client.runs_to_skip_;
    return compute(nullptr);
  }
  Entry* entry = Find(client, state, parameters);
  if (IsCurrent(entry)) {
    ++counts.hits;
    client.misses_in_a_row_ = 0;
    return entry->value.result;
  }
  ++counts.misses;
  if (entry == nullptr) entry = &entries_.Add(key_);
  absl::Cleanup erase_on_failure = [&] { entries_.Erase(*entry); };
  Cached& cached = entry->value;
  cached.result = nullptr;
  cached.versions = versions_;
  ResultPtr result = compute(&cached.partials);
  std::move(erase_on_failure).Cancel();

  const Partials::Counts pages = cached.partials.TakeCounts();
  partial_counts.hits += pages.hits;
  partial_counts.misses += pages.misses;
  if (pages.hits > pages.misses) {
    client.misses_in_a_row_ = 0;
  } else {
    NoteMiss(client);
  }
  std::size_t bytes = sizeof *entry + key_.size() + versions_.size() * sizeof(std::uint64_t) +
                      cached.partials.bytes();
  if (const std::size_t own = result->rows.bytes(); own <= kResultCacheBytes / 2) {
    cached.result = result;
    bytes += own;
  }
  entries_.Resize(*entry, bytes);
  return result;
}

bool ResultCache::Holds(const CacheClient& client, const State& state,
                        std::span<const Value> parameters) {
  return client.runs_to_skip_ == 0 && IsCurrent(Find(client, state, parameters));
}

ResultCache::Entry* ResultCache::Find(const CacheClient& client, const State& state,
                                      std::span<const Value> parameters) {
  key_.clear();
  AppendKeyBytes(key_, client.id_);
  for (const Value& value : parameters) AppendKeyValue(key_, value);
  client.reads_.ListVersions(state, versions_);
  return entries_.Find(key_);
}

bool ResultCache::IsCurrent(const Entry* entry) const {
  return entry != nullptr && entry->value.result != nullptr && entry->value.versions == versions_;
}

void ResultCache::NoteMiss(CacheClient& client) {
  constexpr std::size_t kMissesForgiven = 16;
  constexpr std::size_t kMostRunsSkipped = 64;
  // Skipping only after every second miss lets a result that has settled be found.
  ++client.misses_in_a_row_;
  if (client.misses_in_a_row_ > kMissesForgiven && client.misses_in_a_row_ % 2 == 0) {
    client.runs_to_skip_ =
        std::min(kMostRunsSkipped, 2 * (client.misses_in_a_row_ - kMissesForgiven));
  }
}

std::size_t ResultCache::partial_count() const {
  std::size_t count = 0;
  for (const Entry& entry : entries_.entries()) count += entry.value.partials.size();
  return count;
}

std::size_t ResultCache::partial_bytes() const {
  std::size_t total = 0;
  for (const Entry& entry : entries_.entries()) total += entry.value.partials.bytes();
  return total;
}

}  // namespace entable::internal
