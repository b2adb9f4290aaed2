// The archetypes that each scan of a statement matches, kept from run to run.
//
// A refresh tests only the archetypes that are newer than the last one seen. It starts again only
// if archetypes were rolled back or collected. The tables that have rows are listed apart, under
// the layout epoch, so an empty one costs a scan nothing and another a few pointers.
#ifndef ENTABLE_ENGINE_EXEC_CACHE_MATCHES_H_
#define ENTABLE_ENGINE_EXEC_CACHE_MATCHES_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "planner/plan.h"
#include "storage/state/state.h"

namespace entable::internal {

struct CacheCounts {
  std::uint64_t hits = 0;
  std::uint64_t misses = 0;
};

// Where a scan finds a column in a table: at a position, or else in one of these ways.
inline constexpr std::uint32_t kAbsentColumn = kNoColumn;  // NULL, or not present
inline constexpr std::uint32_t kPresentColumn = kNoColumn - 1;
inline constexpr std::uint32_t kFetchedColumn = kNoColumn - 2;  // elsewhere, by id

// A table that a scan reads.
struct MatchedTable {
  const Table* table;
  const std::uint32_t* positions;  // of each of the scan's columns
  const Archetype* archetype;      // nullptr for a side table
  ArchetypeId id;
  std::uint32_t number;  // among those of the scan
};

class Matches {
 public:
  // A refresh that finds nothing new counts as a hit, and each new archetype as a miss.
  Matches(const Scan& scan, CacheCounts& counts) : scan_(scan), counts_(counts) {}

  void Refresh(const State& state) {
    const ArchetypeGraph& graph = state.archetypes();
    if (graph.size() == is_match_.size() && IsPrefixOf(graph)) {
      ++counts_.hits;
    } else {
      Extend(state);
    }
  }

  bool Contains(ArchetypeId id) const {
    return ToIndex(id) < is_match_.size() && is_match_[ToIndex(id)] != 0;
  }
  bool contains_all() const { return archetypes_.size() == is_match_.size(); }
  // After Refresh: all those that have rows, and perhaps some that have lost them.
  std::span<const MatchedTable> Occupied(const State& state) {
    const LayoutEpoch& layout = state.layout();
    if (!layout.Is(occupied_epoch_) || layout.fills() != occupied_fills_) ListOccupied(state);
    return occupied_;
  }
  std::size_t bytes() const;

 private:
  bool IsPrefixOf(const ArchetypeGraph& graph) const {
    return graph.epoch() == epoch_ &&
           graph[static_cast<ArchetypeId>(is_match_.size() - 1)].serial() == last_serial_;
  }
  void Extend(const State& state);
  void ListOccupied(const State& state);

  const Scan& scan_;
  CacheCounts& counts_;
  std::vector<ArchetypeId> archetypes_;  // ascending
  std::vector<Bool> is_match_;           // for each archetype seen
  std::vector<std::uint32_t> positions_;
  std::uint64_t epoch_ = 0;
  std::uint64_t last_serial_ = 0;
  std::vector<MatchedTable> occupied_;
  std::uint64_t occupied_epoch_ = 0;
  std::uint64_t occupied_fills_ = 0;
};

class MatchCache {
 public:
  explicit MatchCache(CacheCounts& counts) : counts_(counts) {}

  Matches& Of(const Scan& scan) { return matches_.try_emplace(&scan, scan, counts_).first->second; }
  std::size_t size() const { return matches_.size(); }
  std::size_t bytes() const;

 private:
  CacheCounts& counts_;
  std::map<const Scan*, Matches> matches_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_CACHE_MATCHES_H_
