#include "engine/features/normal_forms/analysis.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "engine/exec/group_table.h"

namespace entable::internal {
namespace {

bool IsDeclaredUnique(const Catalog& catalog, const CodedRows& data, const FieldSet& set) {
  const ComponentId component = data.fields[set[0]].id.component;
  return std::ranges::any_of(catalog.IndexesOf(component), [&](IndexId id) {
    const IndexSchema& index = catalog.index(id);
    return index.unique && std::ranges::all_of(index.keys, [&](const IndexKey& key) {
             return std::ranges::any_of(set, [&](std::uint32_t field) {
               return data.fields[field].id == FieldId{component, key.field};
             });
           });
  });
}

double PairsOf(std::size_t rows) { return Combinations(rows, 2); }

// For each field, the chance that two rows agree on it.
std::vector<double> AgreementChances(const CodedRows& data) {
  std::vector<double> chances;
  for (const CodedField& field : data.fields) {
    double pairs = 0;
    for (const std::uint32_t count : field.counts) pairs += PairsOf(count);
    chances.push_back(pairs / std::max(PairsOf(data.size), 1.0));
  }
  return chances;
}

// Measurements rarely repeat, and neither do fields that have far more combinations than rows.
bool IsUniqueByChance(const Catalog& catalog, const CodedRows& data, const FieldSet& set,
                      std::span<const double> agreement) {
  if (set.size() == 1) return IsFloat(catalog.field(data.fields[set[0]].id).type);
  double expected_repeats = PairsOf(data.size);
  for (const std::uint32_t field : set) expected_repeats *= agreement[field];
  return expected_repeats <= std::log(Combinations(data.fields.size(), set.size()));
}

std::vector<CandidateKey> CandidateKeys(const Catalog& catalog, const CodedRows& data,
                                        std::span<const FieldSet> unique_sets) {
  const std::vector<double> agreement = AgreementChances(data);
  const auto has_null = [&](std::uint32_t field) { return data.fields[field].null_count() > 0; };
  std::vector<CandidateKey> keys;
  for (const FieldSet& set : unique_sets) {
    if (std::ranges::any_of(set, has_null)) continue;
    keys.push_back({set, IsUniqueByChance(catalog, data, set, agreement) &&
                             !IsDeclaredUnique(catalog, data, set)});
  }
  return keys;
}

std::vector<Violation> Classify(std::span<const Dependency> dependencies,
                                std::span<const CandidateKey> keys) {
  // A key has at most three fields, so its proper parts have one or two.
  std::set<FieldSet> key_parts;
  std::set<std::uint32_t> prime;
  for (const CandidateKey& key : keys) {
    if (key.is_coincidence) continue;
    prime.insert(key.fields.begin(), key.fields.end());
    for (const std::uint32_t field : key.fields) {
      FieldSet rest = key.fields;
      std::erase(rest, field);
      key_parts.insert({rest, FieldSet{field}});
    }
  }
  std::vector<Violation> violations;
  for (const Dependency& dependency : dependencies) {
    const bool only_prime = std::ranges::all_of(
        dependency.dependents, [&](std::uint32_t field) { return prime.contains(field); });
    const NormalForm form =
        key_parts.contains(dependency.determinant) ? NormalForm::kSecond : NormalForm::kThird;
    violations.push_back({dependency, only_prime ? NormalForm::kBoyceCodd : form});
  }
  std::ranges::sort(violations, [](const Violation& left, const Violation& right) {
    const Dependency& a = left.dependency;
    const Dependency& b = right.dependency;
    return std::tie(a.is_coincidence, b.wasted_bytes, a.determinant) <
           std::tie(b.is_coincidence, a.wasted_bytes, b.determinant);
  });
  return violations;
}

std::vector<FieldSet> FindNullTogether(const CodedRows& data) {
  std::vector<FieldSet> groups;
  std::map<std::pair<ComponentId, std::vector<std::uint64_t>>, std::size_t> group_of_mask;
  for (std::uint32_t i = 0; i < data.fields.size(); ++i) {
    CheckInterrupt();
    const CodedField& field = data.fields[i];
    if (field.null_count() == field.absent_count || field.distinct() == 1) continue;
    std::vector<std::uint64_t> mask(data.size / 64 + 1);
    for (std::size_t row = 0; row < data.size; ++row) {
      if (field.codes[row] == field.null_code) mask[row / 64] |= std::uint64_t{1} << row % 64;
    }
    const auto [group, is_new] =
        group_of_mask.try_emplace({field.id.component, std::move(mask)}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(i);
  }
  std::erase_if(groups, [](const FieldSet& group) { return group.size() < 2; });
  return groups;
}

// For each row, the number of its group by `fields`, counting in order of first appearance.
Array<std::uint32_t> NumberGroups(const CodedRows& data, const FieldSet& fields) {
  GroupTable table(std::vector<Type>(fields.size(), Type::int32));
  GroupTable::Lookup lookup;
  Array<std::uint32_t> groups;
  for (std::size_t first = 0; first < data.size; first += kBatchRows) {
    CheckInterrupt();
    std::vector<Vector> columns;
    for (const std::uint32_t field : fields) {
      columns.push_back({data.fields[field].codes.data() + first, nullptr, Type::int32});
    }
    groups.append(table.FindOrAdd({std::min(kBatchRows, data.size - first), columns}, lookup));
  }
  return groups;
}

// For each of `groups`, how many values of `field` it has.
std::vector<std::uint64_t> CountValues(const CodedRows& data, FieldSet determinant,
                                       std::span<const std::uint32_t> groups, std::uint32_t field) {
  determinant.push_back(field);
  const Array<std::uint32_t> finer = NumberGroups(data, determinant);
  std::vector<std::uint64_t> counts(std::ranges::max(groups) + std::size_t{1});
  std::uint32_t seen = 0;
  for (std::size_t row = 0; row < data.size; ++row) {
    if (finer[row] < seen) continue;
    ++seen;
    ++counts[groups[row]];
  }
  return counts;
}

// In BCNF, a dependency that breaks 4NF has the two ends of the key on opposite sides, and any
// other field beside one of them would break BCNF. So only all the others need trying.
std::optional<MultivaluedDependency> FindMultivalued(const CodedRows& data) {
  if (data.size == 0) return std::nullopt;
  MultivaluedDependency found;
  for (std::uint32_t i = kTargetField + 1; i < data.fields.size(); ++i) {
    if (data.fields[i].distinct() > 1) found.determinant.push_back(i);
  }
  const Array<std::uint32_t> groups = NumberGroups(data, found.determinant);
  const auto sources = CountValues(data, found.determinant, groups, kSourceField);
  const auto targets = CountValues(data, found.determinant, groups, kTargetField);
  std::uint64_t possible_links = 0;
  for (std::size_t group = 0; group < sources.size(); ++group) {
    possible_links += sources[group] * targets[group];
    // Given the links of one source and of one target, the others follow.
    found.wasted_bytes += (sources[group] - 1) * (targets[group] - 1) * 2 * sizeof(Entity);
  }
  if (possible_links != data.size || found.wasted_bytes == 0) return std::nullopt;
  return found;
}

}  // namespace

Analysis Analyse(const Catalog& catalog, const CodedRows& data, bool is_relation,
                 const SearchProgress& progress) {
  Analysis analysis{.is_relation = is_relation, .search = SearchDependencies(data, progress)};
  analysis.keys = CandidateKeys(catalog, data, analysis.search.unique_sets);
  analysis.violations = Classify(analysis.search.dependencies, analysis.keys);
  analysis.null_together = FindNullTogether(data);
  if (is_relation) analysis.multivalued = FindMultivalued(data);
  return analysis;
}

}  // namespace entable::internal
