// Operators: a plan node at run time, pushing batches of the node's output columns.
//
// An operator's rows come in morsels, such as the pages of a scan. How they are cut depends on the
// data alone, and partial results merge in the order of the morsels, so neither threads nor caches
// show in a result.
#ifndef ENTABLE_ENGINE_EXEC_OPERATOR_H_
#define ENTABLE_ENGINE_EXEC_OPERATOR_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/functional/function_ref.h"
#include "common/vector.h"
#include "engine/exec/cache/partials.h"
#include "engine/exec/scope.h"
#include "engine/exec/thread_pool.h"
#include "planner/plan.h"

namespace entable::internal {

// Is never handed an empty batch. Returns false when it wants no more.
using Consumer = absl::FunctionRef<bool(const Batch&)>;

struct Work {
  std::size_t morsels = 0;
  // Roughly the nanoseconds that producing them all takes, to decide whether threads would pay.
  std::size_t cost = 0;
  // Whether morsels may be produced in any order, several at once.
  bool independent = true;
};

class Operator {
 public:
  virtual ~Operator() = default;

  // Starts, or starts again, on the calling thread. Does all that must precede the first row.
  virtual Work Open() = 0;
  // The same, for a consumer that keeps partials of its own, so that this need not.
  virtual Work OpenUncached() { return Open(); }
  // Returns false if the consumer did.
  virtual bool Produce(std::size_t morsel, std::size_t worker, Consumer consumer) = 0;
  // If the morsel's rows follow from one page of storage and the parameters alone, says which.
  virtual bool Identify(std::size_t /*morsel*/, PageIdentity& /*identity*/) const { return false; }
};
using OperatorPtr = std::unique_ptr<Operator>;

OperatorPtr BuildOperator(const Plan& plan, const Scope& scope);

// Opens `source` and produces its morsels one after another.
bool Drain(Operator& source, Consumer consumer);

bool ThreadsPay(const Execution& execution, const Work& work);
// ThreadPool::ForEachInOrder if threads pay, and else the same on this thread.
void ForEachMorsel(const Execution& execution, const Work& work, ThreadPool::Task produce,
                   ThreadPool::Task merge);
// Opens `source` and appends all of its rows.
void Collect(Execution& execution, Operator& source, Rows& rows);

// The slots in which `plan` keeps what it makes of each morsel of `source`, just opened. Empty if
// the cache is not in use, the input is small, or its morsels are not pages.
std::span<PartialSlot> PartialsOf(const Plan& plan, const Operator& source, const Work& work,
                                  const Execution& execution);

// Where each of `columns` is in `layout`, which has them all.
std::vector<std::size_t> PositionsIn(std::span<const ColumnId> layout,
                                     std::span<const ColumnId> columns);

// An operator's scratch state, made for each worker when it first needs it.
template <typename T>
class PerWorker {
 public:
  explicit PerWorker(const Execution& execution) : locals_(execution.workers) {}

  template <typename... Args>
  T& Get(std::size_t worker, Args&&... args) {
    std::unique_ptr<T>& local = locals_[worker];
    if (local == nullptr) local = std::make_unique<T>(std::forward<Args>(args)...);
    return *local;
  }

 private:
  absl::InlinedVector<std::unique_ptr<T>, 2> locals_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_EXEC_OPERATOR_H_
