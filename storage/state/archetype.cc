#include "storage/state/archetype.h"

#include <iterator>
#include <set>
#include <utility>

#include "common/cell.h"
#include "storage/state/directory.h"

namespace entable::internal {
namespace {

std::uint64_t HashComponents(std::uint64_t hash, std::span<const ComponentId> components) {
  for (const ComponentId component : components) hash = MixBits(hash + ToIndex(component) + 1);
  return hash;
}

std::uint64_t HashShape(std::span<const ComponentId> components, std::span<const LinkKey> links) {
  std::uint64_t hash = HashComponents(0, components);
  for (const LinkKey& link : links) {
    hash = MixBits(MixBits(hash + ToIndex(link.relation)) + link.target.bits());
  }
  return hash;
}

std::uint64_t HashChange(ArchetypeId from, std::span<const ComponentId> add,
                         std::span<const ComponentId> remove) {
  return HashComponents(~HashComponents(std::uint64_t{ToIndex(from)} << 32, add), remove);
}

template <typename T>
void PutAtFreeHash(CowMap<std::uint64_t, T>& map, std::uint64_t hash, T value) {
  while (map.Find(hash) != nullptr) ++hash;
  map.Mutable(hash) = std::move(value);
}

CountedVector<ComponentId> SortedComponents(CountedVector<ComponentId> components) {
  std::sort(components.begin(), components.end());
  components.erase(std::unique(components.begin(), components.end()), components.end());
  return components;
}

CountedVector<ComponentId> ComponentsBut(std::span<const ComponentId> all,
                                         std::span<const ComponentId> excluded) {
  CountedVector<ComponentId> rest;
  std::set_difference(all.begin(), all.end(), excluded.begin(), excluded.end(),
                      std::back_inserter(rest));
  return rest;
}

}  // namespace

Archetype::Archetype(const Catalog& catalog, std::span<const ComponentId> components,
                     std::span<const LinkKey> links, int page_shift)
    : table_(page_shift) {
  Shape shape{NewStamp(), {components.begin(), components.end()}, {}, {links.begin(), links.end()}};
  shape.first_columns.reserve(components.size() + 1);
  shape.first_columns.push_back(kFirstFieldColumn);
  std::vector<Type> types;
  for (const ComponentId id : components) {
    const Component& component = catalog.component(id);
    for (std::size_t i = 0; i < component.column_count(); ++i) {
      types.push_back(component.ColumnType(i));
    }
    shape.first_columns.push_back(static_cast<std::uint32_t>(kFirstFieldColumn + types.size()));
  }
  table_.AppendColumns(types);
  shape_ = Cow(std::move(shape));
}

std::size_t Archetype::bytes() const {
  return sizeof(Archetype) + sizeof(Shape) + components().size_bytes() +
         first_columns().size_bytes() + links().size_bytes() + table_.bytes();
}

void Archetype::ShiftColumnsAfter(ComponentId component, int by) {
  Shape& shape = shape_.Mutable();
  for (std::size_t i = 0; i < shape.components.size(); ++i) {
    if (shape.components[i] >= component) shape.first_columns[i + 1] += by;
  }
}

void Archetype::InsertColumn(FieldId column, const Vector& value, const WriteStamp& stamp) {
  table_.InsertColumn(ColumnOf(column), value, stamp);
  ShiftColumnsAfter(column.component, 1);
}

void Archetype::EraseColumn(FieldId column) {
  table_.EraseColumn(ColumnOf(column));
  ShiftColumnsAfter(column.component, -1);
}

ArchetypeGraph::ArchetypeGraph(int page_shift) : page_shift_(page_shift), epoch_(NewStamp()) {
  Append(Cow(Archetype(Catalog(), {}, {}, page_shift)));
}

std::span<const ArchetypeId> ArchetypeGraph::With(ComponentId component) const {
  if (!by_component_.Holds(ToIndex(component))) return {};
  return *by_component_[ToIndex(component)];
}

std::vector<ArchetypeEdge> ArchetypeGraph::Edges() const {
  std::vector<ArchetypeEdge> edges;
  std::set<std::pair<ArchetypeId, ArchetypeId>> listed;
  for (std::size_t i = 0; i < edges_.size(); ++i) {
    const ArchetypeEdge& edge = *edges_[i];
    if (edge.from == edge.to || !listed.emplace(edge.from, edge.to).second) continue;
    const auto before = (*this)[edge.from].components();
    const auto after = (*this)[edge.to].components();
    edges.push_back(
        {edge.from, edge.to, ComponentsBut(after, before), ComponentsBut(before, after)});
  }
  return edges;
}

std::optional<std::vector<ArchetypeEdge>> ArchetypeGraph::EdgesSince(
    const ArchetypeGraph& earlier) const {
  const ArchetypeId last{static_cast<std::uint32_t>(earlier.size() - 1)};
  const std::size_t known = earlier.edges_.size();
  if (epoch_ != earlier.epoch_ || size() < earlier.size() || edges_.size() < known ||
      (*this)[last].serial() != earlier[last].serial() ||
      (known != 0 && edges_[known - 1].get() != earlier.edges_[known - 1].get())) {
    return std::nullopt;
  }
  std::vector<ArchetypeEdge> edges;
  for (std::size_t i = known; i < edges_.size(); ++i) {
    if (edges_[i]->from != edges_[i]->to) edges.push_back({edges_[i]->from, edges_[i]->to});
  }
  return edges;
}

std::optional<ArchetypeId> ArchetypeGraph::FindEdge(ArchetypeId from,
                                                    std::span<const ComponentId> add,
                                                    std::span<const ComponentId> remove) const {
  for (std::uint64_t hash = HashChange(from, add, remove);; ++hash) {
    const Cow<ArchetypeEdge>* found = by_change_.Find(hash);
    if (found == nullptr) return std::nullopt;
    const ArchetypeEdge& edge = **found;
    if (edge.from == from && std::ranges::equal(edge.add, add) &&
        std::ranges::equal(edge.remove, remove)) {
      return edge.to;
    }
  }
}

ArchetypeId ArchetypeGraph::AddEdge(const Catalog& catalog, ArchetypeId from,
                                    std::span<const ComponentId> add,
                                    std::span<const ComponentId> remove) {
  ArchetypeEdge edge{from, {}, {add.begin(), add.end()}, {remove.begin(), remove.end()}};
  const Archetype& source = (*this)[from];
  CountedVector<ComponentId> kept =
      ComponentsBut(source.components(), SortedComponents(edge.remove));
  kept.insert(kept.end(), add.begin(), add.end());
  const ArchetypeId to = FindOrCreate(catalog, SortedComponents(std::move(kept)), source.links());
  edge.to = to;
  Remember(std::move(edge));
  return to;
}

std::optional<ArchetypeId> ArchetypeGraph::Find(std::span<const ComponentId> components,
                                                std::span<const LinkKey> links) const {
  std::uint64_t hash = HashShape(components, links);
  while (const ArchetypeId* id = by_shape_.Find(hash++)) {
    const Archetype& candidate = (*this)[*id];
    if (std::ranges::equal(candidate.components(), components) &&
        std::ranges::equal(candidate.links(), links)) {
      return *id;
    }
  }
  return std::nullopt;
}

ArchetypeId ArchetypeGraph::FindOrCreate(const Catalog& catalog,
                                         std::span<const ComponentId> components,
                                         std::span<const LinkKey> links) {
  if (const std::optional<ArchetypeId> found = Find(components, links)) return *found;
  return Append(Cow(Archetype(catalog, components, links, page_shift_)));
}

ArchetypeId ArchetypeGraph::Append(Cow<Archetype> archetype) {
  const auto id = static_cast<ArchetypeId>(size());
  for (const ComponentId component : archetype->components()) List(component, id);
  for (const LinkKey& link : archetype->links()) List(link.relation, id);
  PutAtFreeHash(by_shape_, HashShape(archetype->components(), archetype->links()), id);
  archetypes_.push_back(std::move(archetype));
  return id;
}

void ArchetypeGraph::List(ComponentId component, ArchetypeId id) {
  CountedVector<ArchetypeId>& ids = by_component_.Mutable(ToIndex(component)).Mutable();
  if (ids.empty() || ids.back() != id) ids.push_back(id);
}

void ArchetypeGraph::Remember(ArchetypeEdge edge) {
  const Cow shared(std::move(edge));
  PutAtFreeHash(by_change_, HashChange(shared->from, shared->add, shared->remove), shared);
  edges_.push_back(shared);
}

ArchetypeGraph ArchetypeGraph::Without(std::span<const ArchetypeId> dropped,
                                       bool keeps_edges) const {
  ArchetypeGraph kept(page_shift_);
  kept.archetypes_.Mutable(0) = archetypes_[0];
  std::vector<ArchetypeId> new_ids(size());
  for (const ArchetypeId id : dropped) {
    ENTABLE_ASSERT(id != kEmptyArchetype);
    new_ids[ToIndex(id)] = kNoArchetype;
  }
  for (std::size_t i = 1; i < size(); ++i) {
    if (new_ids[i] != kNoArchetype) new_ids[i] = kept.Append(archetypes_[i]);
  }
  for (std::size_t i = 0; i < edges_.size() && keeps_edges; ++i) {
    const ArchetypeEdge& edge = *edges_[i];
    const ArchetypeId from = new_ids[ToIndex(edge.from)];
    const ArchetypeId to = new_ids[ToIndex(edge.to)];
    if (from != kNoArchetype && to != kNoArchetype && from != to) {
      kept.Remember({from, to, edge.add, edge.remove});
    }
  }
  return kept;
}

}  // namespace entable::internal
