#include "engine/exec/host/attached_table.h"

#include <algorithm>
#include <set>
#include <utility>

#include "common/limits.h"
#include "common/strings.h"
#include "engine/exec/batches.h"
#include "engine/exec/host/host_call.h"
#include "engine/functions/simd.h"
#include "entable/attached_column.h"

namespace entable::internal {

class AttachedTable::ScanOperator final : public Operator {
 public:
  ScanOperator(const AttachedTable& table, std::vector<std::size_t> positions,
               const Execution& execution)
      : table_(table),
        positions_(std::move(positions)),
        freshness_(execution),
        locals_(execution) {}

  Work Open() override {
    if (freshness_.stale()) {
      Locate();
      freshness_.MarkFresh();
    }
    const auto is_plain = [&](std::size_t position) { return located_[position]->is_plain; };
    return {MorselsFor(rows()), rows(), std::ranges::all_of(positions_, is_plain)};
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    Local& local = locals_.Get(worker, *this);
    const std::size_t first = morsel * kBatchRows;
    const std::size_t count = RowsInMorsel(morsel, rows());
    for (std::size_t i = 0; i < positions_.size(); ++i) {
      const std::size_t position = positions_[i];
      const Vector whole{located_[position]->cells, nullptr, table_.columns_[position].type};
      local.columns[i] = whole.data != nullptr ? whole.From(first)
                                               : Gather(position, first, count, local.buffers[i]);
    }
    return consumer({count, local.columns});
  }

 private:
  struct Local {
    explicit Local(const ScanOperator& scan) : columns(scan.positions_.size()) {
      for (const std::size_t position : scan.positions_) {
        buffers.emplace_back(scan.table_.columns_[position].type);
      }
    }

    std::vector<Vector> columns;
    std::vector<ColumnBuffer> buffers;
  };

  std::size_t rows() const { return located_[0]->size; }

  template <typename Step>
  void CallHost(std::size_t position, Step step) const {
    const HostCall inside;
    try {
      step();
    } catch (...) {
      throw HostFailure(Concat("reading ", table_.name_, '.', table_.columns_[position].name));
    }
  }

  void Locate() {
    located_.resize(table_.columns_.size());
    for (std::size_t i = 0; i < located_.size(); ++i) {
      CallHost(i, [&] { located_[i] = table_.locators_[i]->locate(); });
      if (located_[i]->size == rows()) continue;
      Fail(ErrorCode::invalid_argument,
           Concat("the columns of ", table_.name_, " differ in length: ", table_.columns_[0].name,
                  " has ", rows(), " rows and ", table_.columns_[i].name, " has ",
                  located_[i]->size));
    }
  }

  Vector Gather(std::size_t position, std::size_t first, std::size_t count, ColumnBuffer& buffer) {
    buffer.Reset(count);
    const HostOutput out{buffer.type(), buffer.data(), buffer.nulls(), &buffer.arena()};
    CallHost(position, [&] { located_[position]->gather(first, count, out); });
    return {out.cells, CountTrue(out.nulls, count) == 0 ? nullptr : out.nulls, out.type};
  }

  const AttachedTable& table_;
  std::vector<std::size_t> positions_;
  Freshness freshness_;
  std::vector<std::unique_ptr<LocatedColumn>> located_;
  PerWorker<Local> locals_;
};

AttachedTable::AttachedTable(std::string name, std::vector<std::shared_ptr<ColumnLocator>> locators)
    : name_(std::move(name)), locators_(std::move(locators)) {
  if (locators_.empty()) Fail(ErrorCode::invalid_argument, Concat(name_, " needs a column"));
  if (locators_.size() > kMaxColumns) {
    Fail(ErrorCode::limit, Concat(name_, " has more than ", kMaxColumns, " columns"));
  }
  std::set<std::string> names;
  for (const auto& locator : locators_) {
    if (locator == nullptr) Fail(ErrorCode::misuse, "a column has been moved from");
    if (locator->name.empty() || FindInvalidUtf8(locator->name) != std::string_view::npos) {
      Fail(ErrorCode::invalid_argument,
           Concat("column ", columns_.size() + 1, " of ", name_, " needs a name, in UTF-8"));
    }
    if (!names.insert(FoldCase(locator->name)).second) {
      Fail(ErrorCode::duplicate_name, Concat(name_, " has two columns named ", locator->name));
    }
    columns_.push_back({locator->name, locator->type});
  }
}

std::shared_ptr<const Rows> AttachedTable::Read(const State& /*state*/) const {
  Fail(ErrorCode::internal, "an attached table is read a batch at a time");
}

OperatorPtr AttachedTable::MakeScan(std::vector<std::size_t> positions,
                                    const Execution& execution) const {
  return std::make_unique<ScanOperator>(*this, std::move(positions), execution);
}

}  // namespace entable::internal
