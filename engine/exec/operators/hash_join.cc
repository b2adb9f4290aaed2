// The join that holds its right input, grouped by key, and streams the left past it.
#include <algorithm>
#include <numeric>
#include <optional>
#include <set>

#include "common/exhaustion.h"
#include "common/interrupt.h"
#include "engine/exec/batches.h"
#include "engine/exec/group_table.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/pair_joiner.h"
#include "engine/exec/slices.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

std::vector<Type> JoinKeyTypes(const Join& node) {
  std::vector<Type> types;
  for (const JoinKey& key : node.keys) types.push_back(key.right->type);
  return types;
}

// Evaluates the keys of one side.
class KeyReader {
 public:
  KeyReader(const Plan& input, const Join& node, ExprPtr JoinKey::* side, const Scope& scope)
      : keys_(scope, input.output) {
    for (const JoinKey& key : node.keys) {
      keys_.Add(*(key.*side));
      if (key.is_tentative) tried_.emplace(key.left->type);
    }
  }

  // Where a tentative key fails, it is NULL and fail(row) is called.
  Batch Read(const Batch& rows, absl::FunctionRef<void(std::size_t)> fail) {
    if (!tried_) return keys_.EvaluateAll(rows);
    if (const std::optional<Batch> keys = Try(rows)) return *keys;
    tried_->Clear();
    std::vector<Vector> one(rows.columns.size());
    for (std::size_t row = 0; row < rows.size; ++row) {
      std::ranges::transform(rows.columns, one.begin(),
                             [row](const Vector& all) { return all.From(row); });
      const std::optional<Batch> key = Try({1, one});
      tried_->Append(key ? key->columns[0] : NullVector(tried_->type()), 1);
      if (!key) fail(row);
    }
    view_ = tried_->view();
    return {rows.size, {&view_, 1}};
  }

 private:
  std::optional<Batch> Try(const Batch& rows) {
    try {
      return keys_.EvaluateAll(rows);
    } catch (const Failure& failure) {
      RethrowIfExhausted(failure);
      return std::nullopt;
    }
  }

  Evaluator keys_;
  std::optional<ColumnBuffer> tried_;
  Vector view_;
};

// Rows, and which of them have each key.
class KeyedRows {
 public:
  KeyedRows(const Plan& input, const Join& node, const Scope& scope)
      : execution_(scope.execution()),
        source_(BuildOperator(input, scope)),
        keys_(input, node, &JoinKey::right, scope),
        slicer_(input.output.size()),
        rows_(execution_.TypesOf(input.output)),
        key_types_(JoinKeyTypes(node)),
        table_(key_types_) {
    for (const JoinKey& key : node.keys)
      keys_are_pure_ = keys_are_pure_ && IsIndependent(*key.right);
  }

  void Build() {
    rows_.Clear();
    table_.Clear();
    Collect(execution_, *source_, rows_);
    ViewColumns(rows_, views_);
    keyless_.clear();
    GroupByKey();
    execution_.held_bytes += rows_.bytes() + table_.bytes();
  }

  std::size_t size() const { return rows_.size; }
  // Those whose tentative key failed.
  const std::set<std::uint32_t>& keyless() const { return keyless_; }
  std::size_t key_count() const { return key_count_; }
  const std::vector<Vector>& columns() const { return views_; }
  const GroupTable& table() const { return table_; }
  // If so, each group's number is that of its row.
  bool keys_are_unique() const { return members_.empty(); }
  std::span<const std::uint32_t> RowsOf(std::uint32_t group) const {
    return {members_.data() + starts_[group], members_.data() + starts_[group + 1]};
  }

 private:
  void GroupByKey() {
    Array<std::uint32_t> groups;
    if (!SuitsThreads() || !table_.AddAllOnThreads(AllKeys(), execution_, groups)) {
      groups.clear();
      groups.reserve(rows_.size);
      for (std::size_t morsel = 0; morsel < MorselsFor(rows_.size); ++morsel)
        groups.append(table_.FindOrAdd(KeysOf(morsel), lookup_));
    }
    ListByGroup(groups);
  }

  Batch KeysOf(std::size_t morsel) {
    CheckInterrupt();
    const std::size_t first = morsel * kBatchRows;
    return keys_.Read(slicer_.Slice(rows_, first, RowsInMorsel(morsel, rows_.size)),
                      [&](std::size_t row) { keyless_.insert(first + row); });
  }

  Rows AllKeys() {
    Rows keys(key_types_);
    for (ColumnBuffer& column : keys.columns) column.Reserve(rows_.size);
    for (std::size_t morsel = 0; morsel < MorselsFor(rows_.size); ++morsel)
      keys.Append(KeysOf(morsel));
    return keys;
  }

  // Few distinct keys make a small table, which one thread fills more quickly. The first batch is
  // taken as a sample.
  bool SuitsThreads() {
    constexpr std::size_t kCostOfInsert = 8;
    const Work work{rows_.size, kCostOfInsert * rows_.size, keys_are_pure_};
    if (key_types_.empty() || Slices(execution_, work).count() == 1) return false;
    const std::size_t sampled = table_.FindOrAdd(KeysOf(0), lookup_).size();
    const bool mostly_distinct = 2 * table_.size() > sampled;
    table_.Clear();
    return mostly_distinct || execution_.eager;
  }

  void ListByGroup(const Array<std::uint32_t>& groups) {
    members_.clear();
    key_count_ = groups.size();
    if (std::ranges::adjacent_find(groups, std::greater_equal()) == groups.end()) return;
    // Counted two places up, so that filling moves each start into its own.
    starts_.assign(table_.size() + 2, 0);
    for (const std::uint32_t group : groups) ++starts_[group + 2];
    key_count_ = starts_.size() - std::ranges::count(starts_, 0U);
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    members_.resize(groups.size());
    for (std::uint32_t row = 0; row < groups.size(); ++row)
      members_[starts_[groups[row] + 1]++] = row;
  }

  Execution& execution_;
  OperatorPtr source_;
  KeyReader keys_;
  ColumnPicker slicer_;
  Rows rows_;
  std::vector<Vector> views_;
  std::vector<Type> key_types_;
  bool keys_are_pure_ = true;
  std::set<std::uint32_t> keyless_;
  GroupTable table_;
  GroupTable::Lookup lookup_;
  std::size_t key_count_ = 0;
  Array<std::uint32_t> starts_;
  Array<std::uint32_t> members_;
};

class HashJoinOperator final : public Operator {
 public:
  HashJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        left_(BuildOperator(*plan.inputs[0], scope)),
        right_(*plan.inputs[1], node, scope),
        right_freshness_(*plan.inputs[1], scope),
        right_is_volatile_(IsVolatile(*plan.inputs[1])),
        keeps_right_(KeepsRight(node.kind)),
        independent_(HasIndependentExprs(plan) && !keeps_right_),
        probers_(scope.execution()) {
    for (const JoinKey& key : node.keys) {
      for (const ColumnId column : ColumnsRead(*key.right)) {
        if (scope.Gives(column)) right_freshness_.DependOn(scope.Defining(column));
      }
      right_is_volatile_ = right_is_volatile_ || !IsIndependent(*key.right);
    }
  }

  Work Open() override {
    const Work left = left_->Open();
    left_morsels_ = left.morsels;
    if (left.morsels == 0 && !keeps_right_) return {};
    if (right_freshness_.stale() || right_is_volatile_) {
      right_.Build();
      right_freshness_.MarkFresh();
    }
    if (keeps_right_) right_matched_.assign(right_.size(), 0);
    const bool needs_match = node_.kind == JoinKind::kInner || node_.kind == JoinKind::kSemi;
    if (needs_match && right_.size() == 0) return {};
    const std::size_t candidates = right_.size() / std::max<std::size_t>(right_.key_count(), 1);
    return {left.morsels + (keeps_right_ ? MorselsFor(right_.size()) : 0),
            std::min(left.cost, kMaxRows) * (4 + std::min(candidates, kBatchRows)),
            left.independent && independent_};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Prober& prober = probers_.Get(worker, plan_, node_, scope_);
    if (morsel >= left_morsels_) {
      return prober.joiner.EmitUnmatched(right_.columns(), right_matched_, morsel - left_morsels_,
                                         consumer);
    }
    return left_->Produce(morsel, worker, [&](const Batch& batch) {
      prober.joiner.Begin(batch, right_.columns(), consumer,
                          keeps_right_ ? right_matched_.data() : nullptr);
      return AddCandidates(FindGroups(batch, prober), prober) && prober.joiner.Finish();
    });
  }

 private:
  struct Prober {
    Prober(const Plan& plan, const Join& node, const Scope& scope)
        : keys(*plan.inputs[0], node, &JoinKey::left, scope), joiner(plan, node, scope) {}

    KeyReader keys;
    Array<std::uint32_t> keyless;  // among the left batch
    GroupTable::Lookup lookup;
    PairJoiner joiner;
  };

  std::span<const std::uint32_t> FindGroups(const Batch& batch, Prober& prober) const {
    prober.keyless.clear();
    // Against no rows, the keys are not reached and so cannot fail.
    const Batch keys =
        right_.size() == 0
            ? Batch{batch.size, {}}
            : prober.keys.Read(batch, [&](std::size_t row) { prober.keyless.push_back(row); });
    const std::span<std::uint32_t> groups = right_.table().Find(keys, prober.lookup);
    for (std::size_t i = 0; i < keys.columns.size(); ++i) {
      const Bool* nulls = keys.columns[i].nulls;
      if (nulls == nullptr) continue;
      if (!node_.keys[i].nulls_match) {
        for (std::size_t row = 0; row < batch.size; ++row)
          groups[row] = nulls[row] != 0 ? kNoRow : groups[row];
      } else if (!right_.keyless().empty()) {
        // The group of NULL holds the keyless right rows too, which would be tried twice.
        prober.keyless.clear();
        for (std::uint32_t row = 0; row < batch.size; ++row) {
          if (nulls[row] != 0) prober.keyless.push_back(row);
        }
      }
    }
    return groups;
  }

  bool AddCandidates(std::span<const std::uint32_t> groups, Prober& prober) const {
    PairJoiner& joiner = prober.joiner;
    if (!prober.keyless.empty() || !right_.keyless().empty()) return AddWithKeyless(groups, prober);
    if (right_.keys_are_unique()) return joiner.AddAtMostOneEach(groups);
    for (std::uint32_t row = 0; row < groups.size(); ++row) {
      if (groups[row] != kNoRow && !AddEach(row, right_.RowsOf(groups[row]), joiner)) return false;
      if (!joiner.EndRow(row)) return false;
    }
    return true;
  }

  bool AddWithKeyless(std::span<const std::uint32_t> groups, Prober& prober) const {
    PairJoiner& joiner = prober.joiner;
    Array<std::uint32_t> every_row(prober.keyless.empty() ? 0 : right_.size());
    std::iota(every_row.begin(), every_row.end(), 0);
    for (std::uint32_t row = 0; row < groups.size(); ++row) {
      std::span<const std::uint32_t> keyed;
      const bool is_keyless = std::ranges::binary_search(prober.keyless, row);
      if (is_keyless) {
        keyed = every_row;
      } else if (groups[row] != kNoRow) {
        keyed = right_.keys_are_unique() ? groups.subspan(row, 1) : right_.RowsOf(groups[row]);
      }
      if (!AddEach(row, keyed, joiner) ||
          (!is_keyless && !AddEach(row, right_.keyless(), joiner)) || !joiner.EndRow(row)) {
        return false;
      }
    }
    return true;
  }

  static bool AddEach(std::uint32_t row, const auto& candidates, PairJoiner& joiner) {
    for (const std::uint32_t candidate : candidates) {
      if (!joiner.Add(row, candidate)) return false;
      if (joiner.NeedsOneCandidate() || joiner.IsSettled(row)) break;
    }
    return true;
  }

  const Plan& plan_;
  const Join& node_;
  const Scope& scope_;
  OperatorPtr left_;
  KeyedRows right_;
  Freshness right_freshness_;
  bool right_is_volatile_;
  bool keeps_right_;
  bool independent_;
  PerWorker<Prober> probers_;
  std::size_t left_morsels_ = 0;
  Array<Bool> right_matched_;
};

}  // namespace

OperatorPtr MakeHashJoin(const Plan& plan, const Join& node, const Scope& scope) {
  return std::make_unique<HashJoinOperator>(plan, node, scope);
}

}  // namespace entable::internal
