#include "engine/session/transactions.h"

#include "common/failure.h"
#include "common/strings.h"

namespace entable::internal {

void Transactions::Begin() { marks_.push_back({"", store_.state(), timeline_}); }

void Transactions::Commit() { marks_.clear(); }

void Transactions::Rollback() {
  store_.Restore(std::move(marks_.front().state));
  timeline_ = std::move(marks_.front().timeline);
  marks_.clear();
}

void Transactions::Savepoint(std::string_view name) {
  RequireActive("SAVEPOINT");
  marks_.push_back({std::string(name), store_.state(), timeline_});
}

void Transactions::RollbackTo(std::string_view name) {
  RequireActive("ROLLBACK TO");
  const auto mark = Find(name);
  store_.Restore(mark->state);
  timeline_ = mark->timeline;
  marks_.erase(mark + 1, marks_.end());
}

void Transactions::Release(std::string_view name) {
  RequireActive("RELEASE");
  marks_.erase(Find(name), marks_.end());
}

void Transactions::RequireActive(std::string_view action) const {
  if (!active()) {
    Fail(ErrorCode::transaction, Concat(action, " needs a transaction, and none is open"), {},
         "start one with BEGIN");
  }
}

std::vector<Transactions::Mark>::iterator Transactions::Find(std::string_view name) {
  std::vector<std::string> others;
  for (auto mark = marks_.end() - 1; mark != marks_.begin(); --mark) {
    if (SameName(mark->name, name)) return mark;
    others.push_back(mark->name);
  }
  Fail(ErrorCode::transaction, Concat("there is no savepoint named ", name), {},
       SuggestName(name, others));
}

}  // namespace entable::internal
