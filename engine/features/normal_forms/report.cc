#include "engine/features/normal_forms/report.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <string>

#include "common/strings.h"
#include "engine/features/normal_forms/fixes.h"
#include "entable/syntax.h"

namespace entable::internal {
namespace {

constexpr std::size_t kMostFindingsOfKind = 100;
constexpr std::size_t kMostCoincidences = 10;

std::string_view NameOfForm(NormalForm form) {
  static constexpr auto kNames =
      std::to_array<std::string_view>({"1NF", "2NF", "3NF", "BCNF", "4NF", "5NF"});
  return kNames[static_cast<std::size_t>(form)];
}

struct Verdict {
  std::optional<NormalForm> reached;
  std::string reason;
  std::optional<NormalForm> broken;
};

class NormalFormReport {
 public:
  NormalFormReport(const State& state, const CodedRows& data, const Analysis& analysis)
      : catalog_(state.catalog()), data_(data), analysis_(analysis), fixes_(state, data) {
    std::map<std::string, int> uses;
    for (const CodedField& field : data.fields) ++uses[FoldCase(catalog_.field(field.id).name)];
    for (const CodedField& field : data.fields) {
      const std::string& name = catalog_.field(field.id).name;
      const std::string owner = quote_name(catalog_.component(field.id.component).name);
      names_.push_back((uses[FoldCase(name)] > 1 ? owner + "." : "") + quote_name(name));
    }
  }

  ResultPtr Write() {
    result_->warnings.push_back(Concat("these findings hold in today's data only (", data_.size,
                                       data_.size == 1 ? " row" : " rows",
                                       "); a later row may break any of them"));
    const Verdict verdict = Judge();
    AddRow({"normal form", verdict.reached ? NameOfForm(*verdict.reached) : "not established",
            verdict.reason, verdict.broken ? Value(NameOfForm(*verdict.broken)) : Value()});
    AddViolations(/*coincidences=*/false);
    AddMultivalued();
    AddNullTogether();
    if (!analysis_.is_relation) AddRow({"key", "entity"});
    AddKeys(/*coincidences=*/false);
    AddConstants();
    AddViolations(/*coincidences=*/true);
    AddKeys(/*coincidences=*/true);
    return result_;
  }

 private:
  using Row = std::array<Value, 6>;

  Verdict Judge() const {
    if (data_.size < 2) return {.reason = "it takes two rows to show a dependency"};
    const Violation* worst = nullptr;
    for (const Violation& violation : analysis_.violations) {
      if (violation.dependency.is_coincidence) break;
      if (worst == nullptr || violation.form < worst->form) worst = &violation;
    }
    // What was not searched could only lower the form, and there is none below the first.
    if (analysis_.search.stopped_early && (worst == nullptr || worst->form > NormalForm::kSecond)) {
      return {.reason = Concat("there are too many fields to try every determinant of ",
                               analysis_.search.searched_size + 1, "; analyse fewer at once"),
              .broken = worst == nullptr ? std::nullopt : std::optional(worst->form)};
    }
    Verdict verdict = worst == nullptr ? JudgeAboveBoyceCodd() : JudgeBy(*worst);
    if (verdict.reached != NormalForm::kFirst) verdict.reason += Reservations();
    return verdict;
  }

  Verdict JudgeBy(const Violation& violation) const {
    static constexpr auto kFaults = std::to_array<std::string_view>(
        {"is only part of a key", "is not a key", "is not a key, though they are part of one"});
    const auto reached = static_cast<std::size_t>(violation.form) - 1;
    return {static_cast<NormalForm>(reached),
            Concat(ListOf(violation.dependency.determinant), " determines ",
                   ListOf(violation.dependency.dependents), " and ", kFaults[reached]),
            violation.form};
  }

  // The theorems of Date and Fagin: BCNF gives 4NF if some key is simple, and 5NF if all are.
  Verdict JudgeAboveBoyceCodd() const {
    if (analysis_.multivalued) {
      return {NormalForm::kBoyceCodd,
              "every determinant is a key, but sources and targets vary independently",
              NormalForm::kFourth};
    }
    const auto composite = std::ranges::find_if(analysis_.keys, [](const CandidateKey& key) {
      return key.fields.size() > 1 && !key.is_coincidence;
    });
    if (composite == analysis_.keys.end()) {
      return {NormalForm::kFifth, "every determinant is a key, and every key is a single field"};
    }
    if (analysis_.is_relation && data_.fields.size() == 2) {
      return {NormalForm::kFifth, "a link is only its key, and not every possible pair is linked"};
    }
    return {NormalForm::kFourth, Concat("every determinant is a key, and ",
                                        analysis_.is_relation ? "there is no multivalued dependency"
                                                              : "entity is a simple one",
                                        "; 5NF is not established, since the key (",
                                        ListOf(composite->fields), ") is not simple")};
  }

  std::string Reservations() const {
    std::string text;
    if (!analysis_.violations.empty() && analysis_.violations.back().dependency.is_coincidence) {
      text += "; coincidences are set aside";
    }
    if (!analysis_.search.is_exhaustive) {
      text += Concat("; determinants of over ", kMostDeterminingFields, " fields were not tried");
    }
    return text;
  }

  void AddViolations(bool coincidences) {
    std::vector<const Violation*> chosen;
    for (const Violation& violation : analysis_.violations) {
      if (violation.dependency.is_coincidence == coincidences) chosen.push_back(&violation);
    }
    const std::string_view kind = coincidences ? "coincidence" : "dependency";
    chosen.resize(Limit(chosen.size(), kind, coincidences));
    for (const Violation* violation : chosen) {
      const Dependency& dependency = violation->dependency;
      AddRow({kind, ListOf(dependency.determinant), ListOf(dependency.dependents),
              NameOfForm(violation->form), dependency.wasted_bytes, fixes_.Share(dependency)});
    }
  }

  void AddMultivalued() {
    if (!analysis_.multivalued) return;
    const auto& [determinant, wasted_bytes] = *analysis_.multivalued;
    AddRow({"multivalued", determinant.empty() ? Value() : ListOf(determinant), "source | target",
            NameOfForm(NormalForm::kFourth), wasted_bytes});
  }

  void AddNullTogether() {
    const auto wasted_bytes = [&](const FieldSet& group) {
      std::uint64_t bytes = 0;
      for (const std::uint32_t i : group) {
        const CodedField& field = data_.fields[i];
        bytes += (field.null_count() - field.absent_count) * field.bytes[field.null_code];
      }
      return bytes;
    };
    std::multimap<std::uint64_t, const FieldSet*, std::greater<>> groups;
    for (const FieldSet& group : analysis_.null_together)
      groups.emplace(wasted_bytes(group), &group);
    for (const auto& [bytes, group] : groups) {
      AddRow({"null together", {}, ListOf(*group), {}, bytes, fixes_.Split(*group)});
    }
  }

  void AddKeys(bool coincidences) {
    std::vector<const CandidateKey*> chosen;
    for (const CandidateKey& key : analysis_.keys) {
      if (key.is_coincidence == coincidences) chosen.push_back(&key);
    }
    const std::string_view kind = coincidences ? "coincidental key" : "key";
    chosen.resize(Limit(chosen.size(), kind, coincidences));
    for (const CandidateKey* key : chosen) AddRow({kind, ListOf(key->fields)});
  }

  void AddConstants() {
    FieldSet constants;
    std::uint64_t bytes = 0;
    for (std::uint32_t i = 0; i < data_.fields.size() && data_.size > 1; ++i) {
      const CodedField& field = data_.fields[i];
      if (field.distinct() != 1 || field.absent_count > 0) continue;
      constants.push_back(i);
      bytes += (data_.size - 1) * field.bytes[0];
    }
    if (!constants.empty()) AddRow({"constant", {}, ListOf(constants), {}, bytes});
  }

  // How many of `count` findings to list.
  std::size_t Limit(std::size_t count, std::string_view kind, bool coincidences) {
    const std::size_t most = coincidences ? kMostCoincidences : kMostFindingsOfKind;
    if (count <= most) return count;
    result_->warnings.push_back(
        Concat("only ", most, " of the ", count, " findings of kind '", kind, "' are listed"));
    return most;
  }

  std::string ListOf(const FieldSet& fields) const {
    std::vector<std::string> names;
    for (const std::uint32_t field : fields) names.push_back(names_[field]);
    return JoinStrings(names, ", ");
  }

  void AddRow(const Row& row) { result_->rows.AppendRow(row); }

  const Catalog& catalog_;
  const CodedRows& data_;
  const Analysis& analysis_;
  FixWriter fixes_;
  std::vector<std::string> names_;  // by field, as a query would write them
  std::shared_ptr<ResultData> result_ =
      std::make_shared<ResultData>(std::vector<Column>{{"kind", Type::text},
                                                       {"determinant", Type::text},
                                                       {"dependents", Type::text},
                                                       {"violates", Type::text},
                                                       {"wasted_bytes", Type::int64},
                                                       {"fix", Type::text}});
};

}  // namespace

ResultPtr ReportNormalForm(const State& state, const CodedRows& data, const Analysis& analysis) {
  return NormalFormReport(state, data, analysis).Write();
}

}  // namespace entable::internal
