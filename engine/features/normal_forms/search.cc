#include "engine/features/normal_forms/search.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

namespace entable::internal {
namespace {

constexpr std::size_t kSampleRows = 8192;
// Work is counted in cells read.
constexpr std::uint64_t kLeastSearchWork = 100'000'000;
constexpr std::uint64_t kSearchWorkPerCell = 100;
constexpr std::uint64_t kWorkToTrySet = 100;
constexpr std::size_t kMostDiscoveries = 100'000;
// The part of a field's information that a dependency must make redundant, to be more than chance.
constexpr double kLeastRedundantShare = 0.1;

// In bits: how unlikely it is that a row taken at random has this value.
double Surprise(const CodedField& field, std::uint32_t code) {
  return std::log2(static_cast<double>(field.codes.size()) / field.counts[code]);
}

double Information(const CodedField& field) {
  double bits = 0;
  for (std::uint32_t code = 0; code < field.distinct(); ++code) {
    bits += field.counts[code] * Surprise(field, code);
  }
  return bits;
}

class DependencySearch {
 public:
  DependencySearch(const CodedRows& data, const SearchProgress& progress)
      : data_(data),
        progress_(progress),
        sample_(data, data.size / kSampleRows + 1),
        all_(data, 1),
        budget_(kLeastSearchWork + kSearchWorkPerCell * data.size * data.fields.size()) {
    for (std::uint32_t i = 0; i < data.fields.size(); ++i) {
      if (data.fields[i].distinct() > 1) varying_.push_back(i);
      information_.push_back(Information(data.fields[i]));
    }
    for (std::size_t size = 1; size <= kMostDeterminingFields; ++size) {
      sets_in_all_ += static_cast<std::uint64_t>(Combinations(varying_.size(), size));
    }
  }

  Discoveries Run() {
    FieldSet set;
    while (found_.searched_size < kMostDeterminingFields && !found_.stopped_early) {
      Extend(set, 0, found_.searched_size + 1);
      if (!found_.stopped_early) ++found_.searched_size;
    }
    found_.is_exhaustive = !found_.stopped_early && varying_.size() <= kMostDeterminingFields + 1;
    return std::move(found_);
  }

 private:
  // What a set determines that none of its parts does. A unique one determines everything.
  struct Outcome {
    bool is_unique = true;
    FieldSet dependents;
  };

  // Tries each set of `size` fields that starts with `set`, and goes on from varying_[next].
  void Extend(FieldSet& set, std::size_t next, std::size_t size) {
    if (set.size() == size) return Try(set);
    for (; next < varying_.size() && !found_.stopped_early; ++next) {
      set.push_back(varying_[next]);
      Extend(set, next + 1, size);
      set.pop_back();
    }
  }

  void Try(const FieldSet& set) {
    CheckInterrupt();
    progress_(sets_tried_++, sets_in_all_);
    work_ += kWorkToTrySet + varying_.size();
    if (work_ + sample_.work() + all_.work() > budget_ || outcomes_.size() > kMostDiscoveries) {
      found_.stopped_early = true;
      return;
    }
    Outcome outcome;
    if (!ListCandidates(set, outcome.dependents)) return;
    if (Refute(sample_, set, outcome) || Refute(all_, set, outcome)) return;
    if (outcome.is_unique) {
      found_.unique_sets.push_back(set);
      outcome.dependents.clear();
    } else {
      Record(set, outcome.dependents);
    }
    outcomes_.emplace(set, std::move(outcome));
  }

  // False if a part of the set determines all that the set does.
  bool ListCandidates(const FieldSet& set, FieldSet& candidates) const {
    std::vector<bool> settled(data_.fields.size());
    for (unsigned mask = 1; mask + 1 < 1U << set.size(); ++mask) {
      FieldSet part;
      for (std::size_t i = 0; i < set.size(); ++i) {
        if ((mask >> i & 1) != 0) part.push_back(set[i]);
      }
      const auto known = outcomes_.find(part);
      if (known == outcomes_.end()) continue;
      if (known->second.is_unique) return false;
      for (const std::uint32_t field : known->second.dependents) settled[field] = true;
    }
    for (const std::uint32_t field : set) {
      if (settled[field]) return false;
      settled[field] = true;
    }
    std::ranges::copy_if(varying_, std::back_inserter(candidates),
                         [&](std::uint32_t field) { return !settled[field]; });
    return true;
  }

  // Takes from `outcome` what the rows contradict, and returns whether nothing is left.
  bool Refute(CodeGrouper& rows, const FieldSet& set, Outcome& outcome) {
    rows.ForEachRepeat(set, [&](std::uint32_t first, std::uint32_t row) {
      outcome.is_unique = false;
      work_ += outcome.dependents.size();
      std::erase_if(outcome.dependents, [&](std::uint32_t field) {
        return data_.fields[field].codes[first] != data_.fields[field].codes[row];
      });
      return !outcome.dependents.empty();
    });
    return !outcome.is_unique && outcome.dependents.empty();
  }

  // The evidence for a dependent is how surprising its repeats would otherwise be. Rows whose
  // determinant has a NULL are no evidence: fields that are NULL together are another finding.
  void Record(const FieldSet& set, const FieldSet& dependents) {
    std::vector<double> evidence(dependents.size());
    std::vector<std::uint64_t> wasted(dependents.size());
    all_.ForEachRepeat(set, [&](std::uint32_t /*first*/, std::uint32_t row) {
      const bool counts = std::ranges::none_of(set, [&](std::uint32_t field) {
        return data_.fields[field].codes[row] == data_.fields[field].null_code;
      });
      for (std::size_t i = 0; i < dependents.size(); ++i) {
        const CodedField& field = data_.fields[dependents[i]];
        wasted[i] += field.bytes[field.codes[row]];
        if (counts) evidence[i] += Surprise(field, field.codes[row]);
      }
      return true;
    });
    // The more sets there are to choose from, the likelier it is that one fits by chance.
    const double chance = set.size() == 1 ? 0 : set.size() * std::log2(varying_.size());
    Dependency real{.determinant = set};
    Dependency coincidence{.determinant = set, .is_coincidence = true};
    for (std::size_t i = 0; i < dependents.size(); ++i) {
      const double needed = std::max(chance, kLeastRedundantShare * information_[dependents[i]]);
      const bool is_real = evidence[i] >= needed && EachFieldMatters(set, dependents[i]);
      Dependency& dependency = is_real ? real : coincidence;
      dependency.dependents.push_back(dependents[i]);
      dependency.wasted_bytes += wasted[i];
    }
    for (Dependency* dependency : {&real, &coincidence}) {
      if (!dependency->dependents.empty()) found_.dependencies.push_back(std::move(*dependency));
    }
  }

  // Where a smaller determinant fails in a handful of rows, almost any field tells those apart.
  bool EachFieldMatters(const FieldSet& set, std::uint32_t dependent) {
    const CodedField& field = data_.fields[dependent];
    const double needed = kLeastRedundantShare * information_[dependent];
    return set.size() == 1 || std::ranges::all_of(set, [&](std::uint32_t left_out) {
             FieldSet rest = set;
             std::erase(rest, left_out);
             double unexplained = 0;
             all_.ForEachRepeat(rest, [&](std::uint32_t first, std::uint32_t row) {
               if (field.codes[first] != field.codes[row])
                 unexplained += Surprise(field, field.codes[row]);
               return unexplained < needed;
             });
             return unexplained >= needed;
           });
  }

  const CodedRows& data_;
  const SearchProgress& progress_;
  FieldSet varying_;
  std::vector<double> information_;  // by field
  CodeGrouper sample_;
  CodeGrouper all_;
  std::uint64_t budget_;
  std::uint64_t work_ = 0;
  std::uint64_t sets_tried_ = 0;
  std::uint64_t sets_in_all_ = 0;
  std::map<FieldSet, Outcome> outcomes_;  // of the sets that determine something
  Discoveries found_;
};

}  // namespace

Discoveries SearchDependencies(const CodedRows& data, const SearchProgress& progress) {
  return DependencySearch(data, progress).Run();
}

double Combinations(std::size_t count, std::size_t size) {
  if (size > count) return 0;
  double ways = 1;
  for (std::size_t i = 0; i < size; ++i) {
    ways = ways * static_cast<double>(count - i) / static_cast<double>(i + 1);
  }
  return ways;
}

}  // namespace entable::internal
