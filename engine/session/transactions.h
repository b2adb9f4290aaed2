// BEGIN, COMMIT, ROLLBACK and savepoints. Each mark is a copy of the State and its past, so it
// costs only the pages that are written after it.
#ifndef ENTABLE_ENGINE_SESSION_TRANSACTIONS_H_
#define ENTABLE_ENGINE_SESSION_TRANSACTIONS_H_

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "storage/state/timeline.h"
#include "storage/write/write_transaction.h"

namespace entable::internal {

class Transactions {
 public:
  Transactions(Store& store, Timeline& timeline) : store_(store), timeline_(timeline) {}

  bool active() const { return !marks_.empty(); }

  // Begin needs no transaction to be open, and the next two need one.
  void Begin();
  void Commit();
  void Rollback();
  void Savepoint(std::string_view name);
  void RollbackTo(std::string_view name);
  void Release(std::string_view name);

 private:
  struct Mark {
    std::string name;  // empty for the first, which is BEGIN's
    State state;
    Timeline timeline;
  };

  void RequireActive(std::string_view action) const;
  std::vector<Mark>::iterator Find(std::string_view name);

  Store& store_;
  Timeline& timeline_;
  std::vector<Mark> marks_;
};

}  // namespace entable::internal

#endif  // ENTABLE_ENGINE_SESSION_TRANSACTIONS_H_
