#include "engine/session/changes/digest.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <string>

#include "common/interrupt.h"
#include "common/strings.h"
#include "engine/session/save/codes.h"
#include "engine/session/save/schema_format.h"

namespace entable::internal {
namespace {

// It is part of the format, as MixBits is not.
std::uint64_t Fold(std::uint64_t hash, std::uint64_t word) {
  std::uint64_t bits = hash ^ word;
  bits = (bits ^ bits >> 30) * 0xBF58'476D'1CE4'E5B9;
  bits = (bits ^ bits >> 27) * 0x94D0'49BB'1331'11EB;
  return (bits ^ bits >> 31) + 0x9E37'79B9'7F4A'7C15;
}

std::uint64_t SaltOf(std::string_view name, std::uint64_t seed = 0) {
  return Checksum(FoldCase(name), seed);
}

template <typename T>
std::uint64_t WordOf(const T& cell) {
  if constexpr (std::same_as<T, Text>) {
    return Checksum(cell.view());
  } else if constexpr (std::same_as<T, Entity>) {
    return cell.bits();
  } else if constexpr (std::floating_point<T>) {
    // Processors differ in the sign of the NaN that they make.
    return cell != cell ? 0x7FF8'0000'0000'0000 : std::bit_cast<std::uint64_t>(double{cell});
  } else {
    return static_cast<std::uint64_t>(std::int64_t{cell});
  }
}

// The terms of one side of a table's difference.
class TableTerms {
 public:
  TableTerms(const State& state, const TableDifference& table, const TableDifference::Side& side)
      : state_(state), table_(table), side_(side) {
    if (table.side_table &&
        state.catalog().component(*table.side_table).kind == ComponentKind::kRelation) {
      ends_ = &side.table->column(kFirstFieldColumn);
    }
  }

  Digest Sum() {
    Digest sum;
    std::uint64_t shape = 0;
    ForEachComponentOf(state_, table_, side_, [&](const Component& component, std::size_t first) {
      const std::uint64_t salt = SaltOf(component.name);
      shape = Fold(shape, salt);
      sum.content += SumOver(kIdColumn, salt, [](std::uint64_t key, std::size_t) { return key; });
      for (std::size_t i = 0; i < component.fields.size(); ++i)
        sum.content += SumOfField(component.fields[i], salt, first + i);
      for (std::size_t i = component.fields.size(); i < component.column_count(); ++i)
        sum.layout += SumOfCells<std::int64_t>(first + i, salt + i, WordOf<std::int64_t>);
    });
    if (!table_.side_table) {
      for (const LinkKey& link : state_.archetype(side_.archetype).links())
        shape = Fold(Fold(shape, SaltOf(state_.catalog().component(link.relation).name)),
                     link.target.bits());
      sum.content += SumOver(kIdColumn, 0, [](std::uint64_t key, std::size_t) { return key; });
      sum.layout += Fold(shape, ToIndex(side_.archetype));
    }
    sum.layout += SumOver(kIdColumn, shape, [&](std::uint64_t key, std::size_t row) {
      return Fold(Fold(key, row), side_.table->IdAt(row).bits());
    });
    return sum;
  }

 private:
  // `term` takes the row's salted key.
  template <typename Term>
  std::uint64_t SumOver(std::size_t column, std::uint64_t salt, const Term& term) const {
    std::uint64_t sum = 0;
    const auto ids = (ends_ != nullptr ? *ends_ : side_.table->ids()).cells<Entity>();
    table_.ForRows(side_, column, [&](Selection rows) {
      for (std::size_t first = 0; first < rows.count; first += kBatchRows) {
        CheckInterrupt();
        for (std::size_t i = first; i < std::min<std::size_t>(rows.count, first + kBatchRows);
             ++i) {
          std::uint64_t key = Fold(salt, ids[rows[i]].bits());
          if (ends_ != nullptr)
            key = Fold(key, ends_[kTargetField].cells<Entity>()[rows[i]].bits());
          sum += term(key, rows[i]);
        }
      }
    });
    return sum;
  }

  template <typename T, typename Word>
  std::uint64_t SumOfCells(std::size_t column, std::uint64_t salt, Word word) const {
    const PagedArray& values = side_.table->column(column);
    const auto cells = values.cells<T>();
    const bool has_nulls = values.may_have_nulls();
    return SumOver(column, salt, [&](std::uint64_t key, std::size_t row) {
      return has_nulls && values.is_null(row) ? key : Fold(key, word(cells[row]));
    });
  }

  std::uint64_t SumOfField(const Field& field, std::uint64_t component, std::size_t column) const {
    if (field.type == Type::object ||
        (table_.rows[column].empty() && side_.size() == table_.common()))
      return 0;
    const Type type = field.enumeration != nullptr ? Type::text : field.type;
    const std::uint64_t salt = SaltOf(
        field.name, component + (std::ranges::find(kSavedTypes, type) - kSavedTypes.begin()));
    if (field.enumeration != nullptr) {
      return SumOfCells<std::int32_t>(column, salt, [&](std::int32_t code) {
        return Checksum(field.enumeration->labels[code]);
      });
    }
    return VisitCell(field.type, [&]<typename T>(T) {
      return SumOfCells<T>(column, salt, [](const T& cell) { return WordOf(cell); });
    });
  }

  const State& state_;
  const TableDifference& table_;
  const TableDifference::Side& side_;
  const PagedArray* ends_ = nullptr;
};

// How the sum of term(row, record) changes.
template <typename Record, typename Term>
std::uint64_t ChangeOfSum(const PagedArray* before, const PagedArray& after, const Term& term) {
  const RowNumbers listed = before != nullptr ? DifferingRows(*before, after) : RowNumbers();
  const std::size_t common = before != nullptr ? std::min(before->size(), after.size()) : 0;
  const auto sum_of = [&](const PagedArray& records) {
    std::uint64_t sum = 0;
    ForListedAndLater(listed, common, records.size(), [&](Selection rows) {
      for (std::size_t i = 0; i < rows.count; ++i)
        sum += term(rows[i], records.cells<Record>()[rows[i]]);
    });
    return sum;
  };
  return sum_of(after) - (before != nullptr ? sum_of(*before) : 0);
}

std::uint64_t ChangeOfFreeIds(const Directory* before, const Directory& after, std::uint64_t salt) {
  const auto term = [&](std::size_t row, const Directory::Slot& slot) -> std::uint64_t {
    if (slot.location.alive()) return 0;
    const std::uint64_t next = slot.generation > kMaxGeneration ? 0 : slot.location.row;
    return Fold(Fold(~salt, row), next << 32 | slot.generation);
  };
  return ChangeOfSum<Directory::Slot>(before != nullptr ? &before->slots() : nullptr, after.slots(),
                                      term);
}

std::uint64_t ChangeOutsideTables(const State* before, const State& after) {
  std::uint64_t change =
      ChangeOfFreeIds(before != nullptr ? &before->directory() : nullptr, after.directory(), 0);
  for (const Component* component : after.catalog().components()) {
    const ComponentId id = component->id;
    if (component->kind == ComponentKind::kRelation) {
      change += ChangeOfFreeIds(before != nullptr ? &before->DirectoryOf(id) : nullptr,
                                after.DirectoryOf(id), SaltOf(component->name));
    }
    if (!component->tracked) continue;
    const std::uint64_t salt = SaltOf(component->name);
    change += ChangeOfSum<RemovalLog::Entry>(
        before != nullptr ? &before->removal_log(id).entries() : nullptr,
        after.removal_log(id).entries(), [&](std::size_t row, const RemovalLog::Entry& entry) {
          return Fold(Fold(Fold(~salt, row), entry.id.bits()), entry.time);
        });
  }
  return change;
}

// A world need not have the C++ systems of the one that it follows.
std::uint64_t HashOfSchema(const State& state) {
  BlockWriter out;
  SchemaWriter schema(out, state);
  schema.WriteStorage();
  schema.WriteViewsAndBundles();
  schema.WriteFunctions();
  for (const System* system : state.catalog().systems()) {
    if (system->host == nullptr) schema.WriteSystem(*system);
  }
  return Checksum(out.content());
}

std::string StorageOf(const State& state) {
  BlockWriter out;
  SchemaWriter schema(out, state);
  schema.WriteStorage();
  for (const Component* component : schema.components()) out.WriteU32(ToIndex(component->id));
  return out.content();
}

}  // namespace

std::uint64_t Fingerprint(const State& state, const Digest& digest) {
  const Counters& counters = state.counters();
  BlockWriter out;
  for (const std::uint64_t word :
       {digest.content, digest.layout, digest.schema, static_cast<std::uint64_t>(counters.tick),
        counters.seed, counters.draws, counters.clock, counters.tick_began,
        counters.archetype_churn}) {
    out.WriteU64(word);
  }
  SchemaWriter schema(out, state);
  for (const System* system : state.catalog().systems()) {
    if (system->host == nullptr) schema.WriteProgress(*system);
  }
  return Checksum(out.content());
}

bool HaveSameStorage(const State& a, const State& b) {
  return a.catalog().version() == b.catalog().version() || StorageOf(a) == StorageOf(b);
}

Digest DigestOf(const State& state, const Digested* known) {
  if (known == nullptr || !HaveSameStorage(known->state, state))
    return DigestAfter(nullptr, {}, state, Compare(nullptr, state));
  return DigestAfter(&known->state, known->digest, state, Compare(&known->state, state));
}

Digest DigestAfter(const State* before, Digest digest, const State& after,
                   const Difference& difference) {
  for (const TableDifference& table : difference) {
    const auto sum_of = [&](const State* state, const TableDifference::Side& side) {
      return side.table == nullptr ? Digest() : TableTerms(*state, table, side).Sum();
    };
    const Digest gone = sum_of(before, table.before);
    const Digest come = sum_of(&after, table.after);
    digest.content += come.content - gone.content;
    digest.layout += come.layout - gone.layout;
  }
  digest.layout += ChangeOutsideTables(before, after);
  if (before == nullptr || before->catalog().version() != after.catalog().version())
    digest.schema = HashOfSchema(after);
  return digest;
}

}  // namespace entable::internal
