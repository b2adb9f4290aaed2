#include "storage/state/difference.h"

#include <array>
#include <cstring>
#include <utility>

#include "common/interrupt.h"

namespace entable::internal {
namespace {

constexpr std::size_t kRowsComparedAtOnce = 128;

template <typename T>
bool AreSameBits(const T& a, const T& b) {
  if constexpr (std::same_as<T, Text>) {
    return a == b;
  } else {
    return std::memcmp(&a, &b, sizeof a) == 0;  // NOLINT(*-memory-comparison): bits are meant
  }
}

bool AreSameFlags(const Vector& a, const Vector& b, std::size_t first, std::size_t count) {
  static constexpr std::array<Bool, kRowsComparedAtOnce> kNoNulls = {};
  const auto flags = [=](const Vector& each) {
    return each.nulls != nullptr ? each.nulls + first : kNoNulls.data();
  };
  return a.nulls == b.nulls || std::memcmp(flags(a), flags(b), count) == 0;
}

template <typename IsSame>
void AppendUnlessSame(std::size_t first, std::size_t count, RowNumbers& rows, IsSame is_same) {
  std::size_t size = rows.size();
  rows.resize(size + count);
  for (std::size_t i = 0; i < count; ++i) {
    rows[size] = static_cast<std::uint32_t>(first + i);
    size += is_same(i) ? 0 : 1;
  }
  rows.resize(size);
}

void AppendOfFewRows(const PagedArray& a, const PagedArray& b, std::size_t first, std::size_t count,
                     RowNumbers& rows) {
  const Vector x = a.RowVector(first);
  const Vector y = b.RowVector(first);
  const std::size_t width = a.cell_bytes();
  if (a.physical_type() == PhysicalType::kRecord) {
    return AppendUnlessSame(first, count, rows, [=](std::size_t i) {
      return std::memcmp(x.cells<char>() + i * width, y.cells<char>() + i * width, width) == 0;
    });
  }
  VisitCell(a.type(), [&]<typename T>(T) {
    if (x.nulls == nullptr && y.nulls == nullptr) {
      return AppendUnlessSame(first, count, rows, [=](std::size_t i) {
        return AreSameBits(x.cells<T>()[i], y.cells<T>()[i]);
      });
    }
    AppendUnlessSame(first, count, rows, [=](std::size_t i) {
      return x.is_null(i) || y.is_null(i) ? x.is_null(i) == y.is_null(i)
                                          : AreSameBits(x.cells<T>()[i], y.cells<T>()[i]);
    });
  });
}

// `identity` is how many columns say what a row is.
void AddIfDifferent(TableDifference table, std::size_t identity, Difference& all) {
  const Table* before = table.before.table;
  const Table* after = table.after.table;
  bool differs = table.before.archetype != table.after.archetype || before == nullptr ||
                 after == nullptr || before->size() != after->size();
  if (!differs && before == after) return;
  table.rows.resize((after != nullptr ? after : before)->column_count());
  for (std::size_t i = 0; i < table.rows.size() && table.common() != 0; ++i) {
    table.rows[i] = DifferingRows(before->column(i), after->column(i));
    if (i > 0 && i < identity) Unite(table.rows[kIdColumn], table.rows[i]);
    differs |= !table.rows[i].empty();
  }
  if (!differs) return;
  for (std::size_t i = 1; i < table.rows.size(); ++i) Unite(table.rows[i], table.rows[kIdColumn]);
  all.push_back(std::move(table));
}

void CompareArchetypes(const State* before, const State& after, Difference& all) {
  const auto side = [](const State* state, ArchetypeId id) {
    return TableDifference::Side{id == kNoArchetype ? nullptr : &state->archetype(id).table(), id};
  };
  std::vector<bool> is_matched(before == nullptr ? 0 : before->archetypes().size());
  for (std::uint32_t i = 0; i < after.archetypes().size(); ++i) {
    const ArchetypeId id{i};
    const ArchetypeId old = before == nullptr
                                ? kNoArchetype
                                : CounterpartIn(before->archetypes(), after.archetype(id), id);
    if (old != kNoArchetype) is_matched[ToIndex(old)] = true;
    AddIfDifferent({side(before, old), side(&after, id)}, 1, all);
  }
  for (std::uint32_t i = 0; i < is_matched.size(); ++i) {
    if (!is_matched[i]) AddIfDifferent({side(before, ArchetypeId{i})}, 1, all);
  }
}

}  // namespace

bool AreSameCell(const Vector& a, std::size_t row_of_a, const Vector& b, std::size_t row_of_b) {
  if (a.is_null(row_of_a) || b.is_null(row_of_b)) return a.is_null(row_of_a) == b.is_null(row_of_b);
  return VisitCell(a.type, [&]<typename T>(T) {
    return AreSameBits(a.cells<T>()[row_of_a], b.cells<T>()[row_of_b]);
  });
}

void AppendDifferingRows(const PagedArray& a, const PagedArray& b, std::size_t first,
                         std::size_t end, RowNumbers& rows) {
  if (a.pages() == b.pages()) return;
  const std::size_t page_rows = std::min(a.page_rows(), b.page_rows());
  while (first < end) {
    const std::size_t stop = std::min(end, (first | (page_rows - 1)) + 1);
    const Vector x = a.RowVector(first);
    const Vector y = b.RowVector(first);
    if (x.data != y.data || x.nulls != y.nulls) {
      CheckInterrupt();
      const std::size_t width = a.cell_bytes();
      for (std::size_t at = 0; at < stop - first; at += kRowsComparedAtOnce) {
        const std::size_t count = std::min(kRowsComparedAtOnce, stop - first - at);
        if (std::memcmp(x.cells<char>() + at * width, y.cells<char>() + at * width,
                        count * width) != 0 ||
            !AreSameFlags(x, y, at, count)) {
          AppendOfFewRows(a, b, first + at, count, rows);
        }
      }
    }
    first = stop;
  }
}

RowNumbers DifferingRows(const PagedArray& a, const PagedArray& b) {
  RowNumbers rows;
  AppendDifferingRows(a, b, 0, std::min(a.size(), b.size()), rows);
  return rows;
}

void Unite(RowNumbers& rows, const RowNumbers& more) {
  if (more.empty()) return;
  RowNumbers all(rows.size() + more.size());
  all.resize(std::ranges::set_union(rows, more, all.data()).out - all.data());
  rows = std::move(all);
}

ArchetypeId CounterpartIn(const ArchetypeGraph& graph, const Archetype& archetype,
                          ArchetypeId likely) {
  if (ToIndex(likely) < graph.size() &&
      (&graph[likely] == &archetype || graph[likely].serial() == archetype.serial())) {
    return likely;
  }
  return graph.Find(archetype.components(), archetype.links()).value_or(kNoArchetype);
}

Difference Compare(const State* before, const State& after) {
  Difference all;
  if (before == nullptr || &before->archetypes() != &after.archetypes())
    CompareArchetypes(before, after, all);
  for (const Component* component : after.catalog().components()) {
    const ComponentId id = component->id;
    if (!after.HasSideTable(id)) continue;
    const bool is_relation = component->kind == ComponentKind::kRelation;
    AddIfDifferent({{before == nullptr ? nullptr : &before->table(id)}, {&after.table(id)}, id},
                   is_relation ? kFirstFieldColumn + kTargetField + 1 : 1, all);
  }
  return all;
}

}  // namespace entable::internal
