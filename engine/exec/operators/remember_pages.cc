// Keeps what a selective filter lets through of each page, to give it again while that page is
// unchanged.
#include <utility>

#include "engine/exec/batches.h"
#include "engine/exec/operators/operators.h"

namespace entable::internal {
namespace {

// More rows of a page than this are quicker to filter again than to keep.
constexpr std::size_t kMostKeptRows = kBatchRows / 8;

struct KeptRows final : Partial {
  explicit KeptRows(std::span<const Type> types) : rows(types) {}

  Rows rows;
  std::vector<Vector> views;
};

class RememberingOperator final : public Operator {
 public:
  RememberingOperator(const Plan& plan, OperatorPtr source, const Scope& scope)
      : plan_(plan), execution_(scope.execution()), source_(std::move(source)) {}

  Work Open() override {
    const Work work = source_->Open();
    slots_ = PartialsOf(plan_, *source_, work, execution_);
    return work;
  }

  Work OpenUncached() override {
    slots_ = {};
    return source_->Open();
  }

  bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) override {
    if (slots_.empty()) return source_->Produce(morsel, worker, consumer);
    PartialSlot& slot = slots_[morsel];
    if (slot.partial != nullptr) {
      const auto& kept = static_cast<const KeptRows&>(*slot.partial);
      return kept.rows.size == 0 || consumer({kept.rows.size, kept.views});
    }
    // A page gives one batch at most.
    bool empty = true;
    const bool more = source_->Produce(morsel, worker, [&](const Batch& batch) {
      empty = false;
      if (batch.size <= kMostKeptRows) Keep(batch, slot);
      return consumer(batch);
    });
    if (empty) Keep({}, slot);
    return more;
  }

  bool Identify(std::size_t morsel, PageIdentity& identity) const override {
    return source_->Identify(morsel, identity);
  }

 private:
  void Keep(const Batch& batch, PartialSlot& slot) const {
    auto kept = std::make_unique<KeptRows>(batch.size == 0 ? std::vector<Type>()
                                                           : execution_.TypesOf(plan_.output));
    kept->rows.Append(batch);
    ViewColumns(kept->rows, kept->views);
    slot.bytes = sizeof(KeptRows) + kept->rows.bytes();
    slot.partial = std::move(kept);
  }

  const Plan& plan_;
  Execution& execution_;
  OperatorPtr source_;
  std::span<PartialSlot> slots_;
};

}  // namespace

OperatorPtr RememberPages(const Plan& plan, OperatorPtr source, const Scope& scope) {
  return std::make_unique<RememberingOperator>(plan, std::move(source), scope);
}

}  // namespace entable::internal
