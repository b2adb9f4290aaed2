// CLONE. It finds every entity first, since their references to each other lead to the copies.
#include <algorithm>
#include <array>

#include "engine/exec/write/writer.h"
#include "storage/write/entity_copy.h"

namespace entable::internal {
namespace {

class Cloner final : public Writer {
 public:
  Cloner(const Write& write, const Scope& scope)
      : Writer(write, scope), source_(BuildSource(IdAndValues())) {}

 private:
  std::size_t Apply(WriteTransaction& transaction) override {
    rows_.Clear();
    Collect(execution_, *source_, rows_);
    execution_.held_bytes += rows_.bytes();
    if (rows_.size == 0) return 0;
    const Vector originals = rows_.columns[0].view();
    const Array<Entity> copies =
        CloneEntities(transaction, {originals.cells<Entity>(), rows_.size});
    Report(transaction.state(), copies, {&originals, 1});
    return copies.size();
  }

  OperatorPtr source_;
  Rows rows_{std::array{Type::entity}};
};

}  // namespace

std::unique_ptr<Writer> MakeCloner(const Write& write, const Scope& scope) {
  return std::make_unique<Cloner>(write, scope);
}

}  // namespace entable::internal
