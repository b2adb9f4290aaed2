#include "engine/exec/turns/row_scan.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "common/exhaustion.h"
#include "engine/exec/turns/scan_terms.h"
#include "engine/functions/random_draws.h"

namespace entable::internal {

RowScan::Loader::Loader(RowCompiler& compiler, const Scan& scan,
                        absl::FunctionRef<bool(ColumnId)> is_wanted) {
  for (const ScanColumn& column : scan.columns) {
    if (!is_wanted(column.id)) continue;
    Scalar* target = compiler.RegisterOf(column.id);
    if (column.kind == ScanColumn::Kind::kId) {
      ids_.push_back(target);
      continue;
    }
    ENTABLE_ASSERT(column.kind == ScanColumn::Kind::kField);
    const ComponentId component = column.field.component;
    auto part = std::ranges::find(parts_, component,
                                  [](const Part& each) { return each.finder.component(); });
    if (part == parts_.end()) part = parts_.insert(part, {{compiler.state(), component}});
    part->fields.push_back({target, column.field.position, compiler.TypeOf(column.id)});
  }
}

[[gnu::always_inline]] inline void RowScan::Loader::Load(const State& state, Entity id) {
  for (Scalar* target : ids_) *target = Scalar::Of(id);
  for (Part& part : parts_) {
    const FoundRow found = part.finder.Find(state, id);
    for (const Field& field : part.fields) {
      *field.target =
          found ? ReadCell(field.type, found.columns[field.position], found.row) : Scalar();
    }
  }
}

RowScan::RowScan(RowCompiler& compiler, const Plan& plan, RowSink& next, const RowDemand* demand)
    : context_(compiler.context()),
      scan_(std::get<Scan>(plan.node)),
      search_(*scan_.search),
      next_(next),
      demand_(demand),
      profile_(context_.profile != nullptr ? &(*context_.profile)[&plan] : nullptr),
      members_(compiler.state(), scan_),
      terms_(compiler.TermsOf(plan)),
      for_consumers_(compiler, scan_, [&](ColumnId id) { return compiler.IsRead(id); }),
      for_terms_(FinishTerms(compiler)),
      entity_(compiler.Compile(search_.entity)),
      keys_(compiler, scan_) {
  decided_ = compiler.CompileAlone(search_.decided);
  for_decided_ = Loader(compiler, scan_, [&](ColumnId id) { return compiler.IsRead(id); });
  for_index_ = Loader(compiler, scan_, [&](ColumnId id) { return keys_.Reads(id); });
  for (const LinkTerm& term : scan_.pattern.links)
    links_.push_back({&term, compiler.Compile(term.target)});
}

RowScan::Loader RowScan::FinishTerms(RowCompiler& compiler) const {
  if (terms_ != nullptr) terms_->Finish(compiler);
  return {compiler, scan_, [&](ColumnId id) { return compiler.IsRead(id); }};
}

bool RowScan::Pays(std::size_t turns) {
  // Indexing a row costs about as much as this share of a search in batches, or so many scans of
  // it.
  constexpr std::size_t kRowsWorthSearch = 16;
  constexpr std::size_t kScansWorthIndex = 32;
  if (search_.is_selective() && !search_.has_index()) return true;
  const std::size_t rows = members_.CountRowsOfTables(*context_.state);
  if (rows <= kMostRowsScannedByRow) return true;
  return search_.has_index() && (rows / kRowsWorthSearch <= turns ||
                                 (!search_.has_stored_index && turns >= kScansWorthIndex));
}

void RowScan::ListVersions(std::vector<std::uint64_t>& versions) {
  const State& state = *context_.state;
  state.layout().CloseVersion();
  versions.clear();
  for (const Table* table : members_.Tables(state)) versions.push_back(table->version());
  for (const FieldId field : keys_.fields()) {
    state.ForEachTableWith(field.component, [&](const Table& table, std::uint32_t first) {
      versions.push_back(table.column(first + field.position).version());
    });
  }
}

void RowScan::Begin() {
  has_losses_ = false;
  std::vector<std::uint64_t> now;
  if (status_ == Index::kAsBuilt && !versions_.empty()) ListVersions(now);
  if (now.empty() || now != versions_) status_ = Index::kAbsent;
  versions_.clear();
}

// What is kept must be what building it again would give, or a run would not replay.
void RowScan::End() {
  if (status_ != Index::kAsBuilt || has_losses_ || !keys_.reads_only_rows() ||
      !members_.fills_tables() || !search_.axes.empty()) {
    return;
  }
  ListVersions(versions_);
}

bool RowScan::IsAffectedBy(const Write& write) const {
  if (!search_.has_index()) return false;
  const bool moves_rows =
      write.kind != Write::Kind::kUpdate || !write.add.empty() || !write.remove.empty();
  const auto sets_key = [&](const Assignment& each) {
    return std::ranges::count(keys_.fields(), each.field) != 0;
  };
  return (moves_rows && (write.table == scan_.table || write.kind == Write::Kind::kClone)) ||
         std::ranges::any_of(write.assignments, sets_key) ||
         (write.on_conflict && std::ranges::any_of(write.on_conflict->assignments, sets_key));
}

void RowScan::Refresh(const Write& write, std::span<const Entity> ids) {
  if (status_ == Index::kAbsent || status_ == Index::kUnusable) return;
  if (write.table != scan_.table) {
    status_ = Index::kAbsent;
    return;
  }
  try {
    for (const Entity id : ids) {
      const bool is_member = members_.Contains(*context_.state, id);
      if (!is_member && !index_.Contains(id)) continue;
      status_ = Index::kChanged;
      const std::optional<LiveIndex::Entry> entry = is_member ? EntryOf(id) : std::nullopt;
      entry ? index_.Put(*entry) : index_.Erase(id);
    }
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    status_ = Index::kUnusable;
  }
}

std::optional<LiveIndex::Entry> RowScan::EntryOf(Entity id) {
  for_index_.Load(*context_.state, id);
  return keys_.EntryOf(id, shape_.sizes);
}

inline bool RowScan::PrepareIndex(const LiveIndex::Shape& shape) {
  if (status_ == Index::kUnusable) return false;
  if (status_ != Index::kAbsent && !index_.is_worn()) return !keys_.has_endless_reach();
  return BuildIndex(shape);
}

[[gnu::noinline]] bool RowScan::BuildIndex(const LiveIndex::Shape& shape) {
  const State& state = *context_.state;
  status_ = Index::kUnusable;
  shape_ = shape;
  entries_.clear();
  keys_.ForgetRows();
  for (const Table* table : members_.Tables(state)) {
    for (std::size_t row = 0; row < table->size(); ++row) {
      context_.NextRow();
      const Entity id = table->IdAt(row);
      if (!members_.fills_tables() && !members_.Contains(state, id)) continue;
      if (const std::optional<LiveIndex::Entry> entry = EntryOf(id)) entries_.push_back(*entry);
    }
  }
  LiveIndex::Region reaches;
  keys_.AddOwnReach(reaches);
  for (std::size_t axis = 0; axis < shape.axes; ++axis)
    shape_.widths[axis] += 2 * reaches.half[axis];
  if (profile_ != nullptr) profile_->examined += entries_.size();
  if (keys_.has_endless_reach()) return false;
  index_.Build(shape_, entries_);
  status_ = Index::kAsBuilt;
  return true;
}

[[gnu::always_inline]] inline bool RowScan::Give(Entity id, Loader& loader) {
  const State& state = *context_.state;
  for (const auto& [term, target, value] : links_) {
    const bool has_link =
        !target ? state.HasLink(term->relation, id)
                : !value.is_null && state.HasLink(term->relation, id, value.as<Entity>());
    if (has_link == term->negated) return true;
  }
  loader.Load(state, id);
  context_.NextRow();
  if (profile_ != nullptr) ++profile_->rows;
  return next_.Push();
}

bool RowScan::Test(Entity id) {
  context_.NextRow();
  if (profile_ != nullptr) ++profile_->examined;
  if (!members_.fills_tables() && !members_.Contains(*context_.state, id)) return true;
  if (!decided_) return Give(id, for_terms_);
  for_decided_.Load(*context_.state, id);
  return !decided_().is_true() || Give(id, for_terms_);
}

// A random order costs only as much as is taken of it.
template <typename Visit>
bool RowScan::VisitInOrder(std::size_t count, const Visit& visit) {
  if (search_.order != Search::Order::kRandom || count == 1) {
    for (std::size_t i = 0; i < count; ++i) {
      if (!visit(i)) return false;
    }
    return true;
  }
  while (permutation_.size() < count)
    permutation_.push_back(static_cast<std::uint32_t>(permutation_.size()));
  swaps_.clear();
  const absl::Cleanup put_back = [&] {
    for (const std::uint32_t place : swaps_) permutation_[place] = place;
  };
  for (std::size_t left = count; left > 0; --left) {
    const std::uint32_t place = DrawBelow(context_.next_draw++, static_cast<std::uint32_t>(left));
    swaps_.push_back(place);
    if (!visit(std::exchange(permutation_[place], permutation_[left - 1]))) return false;
  }
  return true;
}

bool RowScan::ScanAll(bool only_unindexed) {
  const State& state = *context_.state;
  const std::span<const Table* const> tables = members_.Tables(state);
  const auto visit = [&](Entity id) { return (only_unindexed && index_.Contains(id)) || Test(id); };
  if (search_.order == Search::Order::kRandom) {
    return VisitInOrder(members_.CountRowsOfTables(state), [&](std::size_t row) {
      const Table* const* table = tables.data();
      for (; row >= (*table)->size(); ++table) row -= (*table)->size();
      return visit((*table)->IdAt(row));
    });
  }
  return std::ranges::all_of(tables, [&](const Table* table) {
    return VisitInOrder(table->size(), [&](std::size_t row) { return visit(table->IdAt(row)); });
  });
}

bool RowScan::GiveWithTerms(Selection positions) {
  const absl::Cleanup release = [&] { terms_->Release(); };
  for (std::size_t next = 0; next < positions.count;) {
    ids_.clear();
    for (; next < positions.count && ids_.size() < kBatchRows; ++next) {
      const Entity id = index_.at(positions[next]).id;
      if (!has_losses_ || members_.Contains(*context_.state, id)) ids_.push_back(id);
    }
    const bool has_terms = !ids_.empty() && terms_->Compute(ids_);
    for (std::size_t row = 0; row < ids_.size(); ++row) {
      terms_->Select(has_terms ? row : kNoRow);
      if (!Give(ids_[row], has_terms ? for_consumers_ : for_terms_)) return false;
    }
  }
  return true;
}

bool RowScan::GiveEntries(Selection positions, std::uint64_t key) {
  const bool is_sampled = search_.order == Search::Order::kRandom;
  if (profile_ != nullptr && !is_sampled) profile_->examined += positions.count;
  if (!positions.is_run() && for_terms_.empty() && links_.empty() && !has_losses_) {
    if (profile_ != nullptr) profile_->rows += positions.count;
    return next_.PushMany(positions.count);
  }
  if (terms_ != nullptr && positions.count >= ScanTerms::kFewestRows)
    return GiveWithTerms(positions);
  return VisitInOrder(positions.count, [&](std::size_t i) {
    const LiveIndex::Entry& entry = index_.at(positions[i]);
    if (profile_ != nullptr && is_sampled) ++profile_->examined;
    return entry.key != key || (has_losses_ && !members_.Contains(*context_.state, entry.id)) ||
           Give(entry.id, for_terms_);
  });
}

// Shell after shell, and once there are enough, a thin one more for what rounding may bring level.
bool RowScan::GiveNearest(std::uint64_t key, LiveIndex::Region region) {
  const double margin = std::ranges::max(region.half);
  bool is_last = false;
  for (double radius = index_.cell_size();;) {
    region.half.fill(radius * (1 + 0x1p-40) + margin);
    const bool takes_all = !is_last && index_.Covers(region);
    if (takes_all) region.half.fill(LiveIndex::kEndless);
    region.outer = takes_all ? LiveIndex::kEndless : radius * radius;
    if (!GiveEntries(index_.Find(key, region), key)) return false;
    if (is_last) return true;
    if (takes_all) return !keys_.has_strays() || ScanAll(true);
    region.inner = region.outer;
    is_last = demand_->held >= demand_->wanted;
    radius = is_last ? radius * (1 + 0x1p-13) + margin : 2 * radius;
  }
}

bool RowScan::Run() {
  if (profile_ != nullptr) ++profile_->starts;
  for (Link& link : links_) link.value = link.target ? link.target() : Scalar();
  if (entity_) {
    const Scalar id = entity_();
    return id.is_null || !members_.Contains(*context_.state, id.as<Entity>()) ||
           Give(id.as<Entity>(), for_terms_);
  }
  return search_.has_index() ? Probe() : ScanAll();
}

[[gnu::noinline]] bool RowScan::Probe() {
  using Kind = SearchKeys::Probe::Kind;
  SearchKeys::Probe& probe = probe_;
  try {
    keys_.Evaluate(probe);
    if (probe.kind == Kind::kIndexed && !PrepareIndex(probe.shape)) probe.kind = Kind::kEveryRow;
  } catch (const Failure& failure) {
    RethrowIfExhausted(failure);
    probe.kind = Kind::kEveryRow;
  }
  if (probe.kind != Kind::kIndexed) return probe.kind == Kind::kNoRow || ScanAll();
  if (search_.axes.empty()) return GiveEntries(index_.Find(probe.key), probe.key);
  if (search_.order == Search::Order::kNearest) return GiveNearest(probe.key, probe.region);
  keys_.AddOwnReach(probe.region);
  return GiveEntries(index_.Find(probe.key, probe.region), probe.key);
}

}  // namespace entable::internal
