// The join that holds its right input, grouped by key, and streams the left past it.
#include <algorithm>
#include <list>
#include <numeric>
#include <optional>

#include "common/interrupt.h"
#include "engine/exec/operators/keyed_rows.h"
#include "engine/exec/operators/operators.h"
#include "engine/exec/operators/sorted_groups.h"
#include "planner/make.h"
#include "planner/walk.h"

namespace entable::internal {
namespace {

std::span<const std::vector<JoinKey>> KeyListsOf(const Join& node) {
  return node.alternatives.empty() ? std::span(&node.keys, 1) : std::span(node.alternatives);
}

std::vector<ExprPtr> ReadWhileBuilding(const Join& node) {
  std::vector<ExprPtr> read;
  for (const std::vector<JoinKey>& keys : KeyListsOf(node)) {
    for (const JoinKey& key : keys) read.push_back(key.right);
  }
  if (node.range) read.push_back(node.range->value);
  for (const JoinOrderKey& key : node.order) read.push_back(key.value);
  return read;
}

class HashJoinOperator final : public Operator {
 public:
  HashJoinOperator(const Plan& plan, const Join& node, const Scope& scope)
      : plan_(plan),
        node_(node),
        scope_(scope),
        left_(BuildOperator(*plan.inputs[0], scope)),
        right_(*plan.inputs[1], ReadWhileBuilding(node), scope),
        keeps_right_(KeepsRight(node.kind)),
        independent_(HasIndependentExprs(plan) && !keeps_right_),
        probers_(scope.execution()) {
    for (const std::vector<JoinKey>& keys : KeyListsOf(node))
      tables_.emplace_back(*plan.inputs[1], keys, scope);
    if (node.range || !node.order.empty()) sorted_.emplace(plan, node, scope);
    if (sorted_ && node.kind == JoinKind::kInner && node.condition == nullptr &&
        IsSingleRow(*plan.inputs[0])) {
      in_order_.emplace(scope.execution().TypesOf(plan.inputs[1]->output));
    }
  }

  Work Open() override {
    const Work left = left_->Open();
    left_morsels_ = left.morsels;
    if (left.morsels == 0 && !keeps_right_) return {};
    Hold();
    const std::size_t rows = right_.rows().size;
    if (keeps_right_) right_matched_.assign(rows, 0);
    const bool needs_match = node_.kind == JoinKind::kInner || node_.kind == JoinKind::kSemi;
    if (needs_match && rows == 0) return {};
    const std::size_t candidates = rows / std::max<std::size_t>(tables_.front().key_count(), 1);
    return {left.morsels + (keeps_right_ ? MorselsFor(rows) : 0),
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
      auto table = tables_.begin();
      for (Probe& probe : prober.probes) FindGroups(batch, *table++, probe);
      if (in_order_ && !tables_.front().keys_are_unique()) return GiveRun(batch, prober, consumer);
      prober.joiner.Begin(batch, right_.columns(), consumer,
                          keeps_right_ ? right_matched_.data() : nullptr);
      return AddCandidates(batch, prober) && prober.joiner.Finish();
    });
  }

 private:
  // Of one table, for a left batch.
  struct Probe {
    Probe(const Plan& left, std::span<const JoinKey> keys, const Scope& scope)
        : keys(left, keys, &JoinKey::left, scope) {}

    KeyReader keys;
    GroupTable::Lookup lookup;
    std::span<std::uint32_t> groups;
    Array<std::uint32_t> keyless;
  };
  struct Prober {
    Prober(const Plan& plan, const Join& node, const Scope& scope)
        : bounds(plan, node, scope), joiner(plan, node, scope) {
      for (const std::vector<JoinKey>& keys : KeyListsOf(node))
        probes.emplace_back(*plan.inputs[0], keys, scope);
    }

    std::list<Probe> probes;
    SortedGroups::Bounds bounds;
    Array<Candidates> candidates;
    PairJoiner joiner;
    std::optional<ColumnPicker> slicer;
  };

  void Hold() {
    if (right_.Renew()) {
      for (RowsByKey& table : tables_) table.Build(right_.rows());
      if (sorted_) sorted_->Build(right_.rows(), tables_.front());
      if (in_order_) {
        in_order_->Clear();
        in_order_->Append({right_.rows().size, right_.columns()}, tables_.front().members());
      }
    }
    std::size_t bytes = (sorted_ ? sorted_->bytes() : 0) + (in_order_ ? in_order_->bytes() : 0);
    for (const RowsByKey& table : tables_) bytes += table.bytes();
    right_.Account(bytes);
  }

  void FindGroups(const Batch& batch, const RowsByKey& table, Probe& probe) const {
    probe.keyless.clear();
    // Against no rows, the keys are not reached and so cannot fail.
    const Batch keys =
        right_.rows().size == 0
            ? Batch{batch.size, {}}
            : probe.keys.Read(batch, [&](std::size_t row) { probe.keyless.push_back(row); });
    const std::span<std::uint32_t> groups = probe.groups = table.table().Find(keys, probe.lookup);
    for (std::size_t i = 0; i < keys.columns.size(); ++i) {
      const Bool* nulls = keys.columns[i].nulls;
      if (nulls == nullptr) continue;
      if (!table.keys()[i].nulls_match) {
        for (std::size_t row = 0; row < batch.size; ++row)
          groups[row] = nulls[row] != 0 ? kNoRow : groups[row];
      } else if (!table.keyless().empty()) {
        // The group of NULL holds the keyless right rows too, which would be tried twice.
        probe.keyless.clear();
        for (std::uint32_t row = 0; row < batch.size; ++row) {
          if (nulls[row] != 0) probe.keyless.push_back(row);
        }
      }
    }
  }

  std::span<Candidates> FindCandidates(const Batch& batch, const RowsByKey& table,
                                       const Probe& probe, Prober& prober) const {
    prober.candidates.resize(batch.size);
    for (std::size_t row = 0; row < batch.size; ++row)
      prober.candidates[row] = table.MembersOf(probe.groups[row]);
    if (sorted_) sorted_->Narrow(batch, prober.bounds, prober.candidates);
    return prober.candidates;
  }

  bool AddCandidates(const Batch& batch, Prober& prober) const {
    const RowsByKey& first = tables_.front();
    if (!prober.probes.front().keyless.empty() || !first.keyless().empty())
      return AddWithKeyless(first, prober.probes.front(), prober.joiner);
    // Where only a match counts, a pair that two tables give may be tried twice.
    if (tables_.size() > 1 && !prober.joiner.tests_only()) return AddEachOnce(batch.size, prober);
    auto table = tables_.begin();
    return std::ranges::all_of(prober.probes, [&](const Probe& probe) {
      const RowsByKey& own = *table++;
      PairJoiner& joiner = prober.joiner;
      return (own.keys_are_unique()
                  ? joiner.AddAtMostOneEach(probe.groups)
                  : joiner.AddRuns(FindCandidates(batch, own, probe, prober), own.members())) &&
             joiner.Flush();
    });
  }

  bool AddEachOnce(std::size_t rows, Prober& prober) const {
    for (std::uint32_t row = 0; row < rows; ++row) {
      auto table = tables_.begin();
      for (auto probe = prober.probes.begin(); probe != prober.probes.end(); ++probe, ++table) {
        for (const std::uint32_t candidate : table->RowsOf(probe->groups[row])) {
          auto other = tables_.begin();
          const auto gives_it = [&](const Probe& earlier) {
            return (other++)->groups()[candidate] == earlier.groups[row];
          };
          if (std::none_of(prober.probes.begin(), probe, gives_it) &&
              !prober.joiner.Add(row, candidate)) {
            return false;
          }
        }
      }
      if (!prober.joiner.EndRow(row)) return false;
    }
    return true;
  }

  bool AddWithKeyless(const RowsByKey& table, const Probe& probe, PairJoiner& joiner) const {
    Array<std::uint32_t> every_row(probe.keyless.empty() ? 0 : right_.rows().size);
    std::iota(every_row.begin(), every_row.end(), 0);
    const auto add_each = [&](std::uint32_t row, const auto& candidates) {
      for (const std::uint32_t candidate : candidates) {
        if (!joiner.Add(row, candidate)) return false;
        if (joiner.NeedsOneCandidate() || joiner.IsSettled(row)) break;
      }
      return true;
    };
    for (std::uint32_t row = 0; row < probe.groups.size(); ++row) {
      const bool added =
          std::ranges::binary_search(probe.keyless, row)
              ? add_each(row, every_row)
              : add_each(row, table.RowsOf(probe.groups[row])) && add_each(row, table.keyless());
      if (!added || !joiner.EndRow(row)) return false;
    }
    return true;
  }

  // A single left row has no columns to repeat, so its matches are lent as they lie.
  bool GiveRun(const Batch& left, Prober& prober, Consumer consumer) const {
    if (!prober.slicer) prober.slicer.emplace(PositionsIn(plan_.inputs[1]->output, plan_.output));
    auto [next, end] = FindCandidates(left, tables_.front(), prober.probes.front(), prober)[0];
    for (std::size_t most = node_.stops_early ? 1 : kBatchRows; next < end;
         most = std::min(4 * most, kBatchRows)) {
      CheckInterrupt();
      const std::size_t count = std::min<std::size_t>(most, end - next);
      if (!consumer(prober.slicer->Slice(*in_order_, next, count))) return false;
      next += count;
    }
    return true;
  }

  const Plan& plan_;
  const Join& node_;
  const Scope& scope_;
  OperatorPtr left_;
  HeldRows right_;
  std::list<RowsByKey> tables_;
  std::optional<SortedGroups> sorted_;
  std::optional<Rows> in_order_;  // the right rows in the order of the members, for GiveRun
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
