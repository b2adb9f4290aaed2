#include "storage/write/archetype_collection.h"

#include <span>
#include <utility>
#include <vector>

#include "common/memory_account.h"

namespace entable::internal {
namespace {

// All or nothing.
void DropArchetypes(State& state, std::span<const ArchetypeId> dropped) {
  if (dropped.empty()) return;
  Cow<ArchetypeGraph> kept(state.archetypes().Without(dropped));
  const auto for_each_renumbered = [first = ToIndex(dropped[0]),
                                    &graph = *kept](const auto& visit) {
    for (std::uint32_t i = first; i < graph.size(); ++i) {
      const Table& table = graph[ArchetypeId{i}].table();
      visit(ArchetypeId{i}, table, Selection::Run(0, table.size()));
    }
  };
  Directory& directory = state.mutable_directory();
  const WriteStamp stamp = state.BeginWrite();
  for_each_renumbered([&](ArchetypeId, const Table& table, Selection rows) {
    directory.Reserve(table, rows, stamp);
  });
  for_each_renumbered([&](ArchetypeId id, const Table& table, Selection rows) {
    directory.Place(id, table, rows);
  });
  state.SetArchetypes(std::move(kept));
}

void CollectArchetypes(State& state) {
  // A small world keeps its graph.
  constexpr std::size_t kFewArchetypes = 256;
  const std::size_t all = state.archetypes().size();
  const auto is_empty = [&](std::uint32_t i) {
    return state.archetype(ArchetypeId{i}).table().size() == 0;
  };
  std::size_t empty = 0;
  for (std::uint32_t i = 1; i < all; ++i) empty += static_cast<std::size_t>(is_empty(i));
  const bool too_many = empty > kFewArchetypes + 4 * (all - empty);
  std::vector<ArchetypeId> dropped;
  for (std::uint32_t i = 1; i < all; ++i) {
    if (is_empty(i) && (too_many || !state.archetype(ArchetypeId{i}).links().empty()))
      dropped.push_back(ArchetypeId{i});
  }
  DropArchetypes(state, dropped);
}

}  // namespace

void CollectArchetypesIfDue(State& state, std::size_t churn) noexcept {
  std::uint64_t& total = state.mutable_counters().archetype_churn;
  total += churn;
  if (total < 16 + state.archetypes().size() / 4 + state.entity_count() / 1024) return;
  try {
    const Overdraft overdraft(state.archetypes().size() * sizeof(Archetype));
    CollectArchetypes(state);
    total = 0;
  } catch (...) {  // NOLINT(bugprone-empty-catch): without the memory, the next write tries again
  }
}

void DropArchetypesWith(State& state, ComponentId component) {
  DropArchetypes(state, state.archetypes().With(component));
}

}  // namespace entable::internal
