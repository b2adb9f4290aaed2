#include "engine/session/subscriptions.h"

#include <unordered_map>
#include <utility>
#include <variant>

#include "common/current_error.h"
#include "engine/session/arguments.h"
#include "engine/session/session.h"

namespace entable::internal {
namespace {

// Equal for two rows exactly when their types and bits are.
std::string KeyOfRow(const Rows& rows, std::size_t row) {
  std::string key;
  const auto append = [&](const auto& value) {
    key.append(reinterpret_cast<const char*>(&value), sizeof value);
  };
  for (const ColumnBuffer& column : rows.columns) {
    const Vector values = column.view();
    append(values.is_null(row) ? Type::null : values.type);
    if (values.is_null(row)) continue;
    VisitCell(values.type, [&]<typename T>(T) {
      if constexpr (std::same_as<T, Text>) {
        append(values.cells<Text>()[row].size());
        key += values.cells<Text>()[row].view();
      } else {
        append(values.cells<T>()[row]);
      }
    });
  }
  return key;
}

ResultPtr PickRows(const ResultData& from, std::span<const std::uint32_t> rows) {
  auto picked = std::make_shared<ResultData>(from.columns);
  std::vector<Vector> columns;
  for (const ColumnBuffer& column : from.rows.columns) columns.push_back(column.view());
  if (!rows.empty()) picked->rows.Append({from.rows.size, columns}, rows);
  return picked;
}

// The rows that entered and those that left, each in the order of its result.
std::pair<ResultPtr, ResultPtr> DifferingRows(const ResultData& before, const ResultData& now) {
  std::unordered_map<std::string, std::size_t> unmatched;
  std::vector<std::size_t*> counts;  // for each row of `before`
  for (std::size_t row = 0; row < before.rows.size; ++row) {
    if (row % kBatchRows == 0) CheckInterrupt();
    ++*counts.emplace_back(&unmatched[KeyOfRow(before.rows, row)]);
  }
  std::vector<std::uint32_t> entered;
  for (std::uint32_t row = 0; row < now.rows.size; ++row) {
    if (row % kBatchRows == 0) CheckInterrupt();
    const auto found = unmatched.find(KeyOfRow(now.rows, row));
    if (found == unmatched.end() || found->second == 0) {
      entered.push_back(row);
    } else {
      --found->second;
    }
  }
  std::vector<std::uint32_t> left;
  for (std::uint32_t row = 0; row < counts.size(); ++row) {
    if (*counts[row] == 0) continue;
    --*counts[row];
    left.push_back(row);
  }
  return {PickRows(now, entered), PickRows(before, left)};
}

}  // namespace

Subscriber::Subscriber(Session& session, std::string_view sql, OnChange on_change,
                       std::span<const Value> values)
    : session_(session.weak_from_this()),
      sql_(sql),
      parameters_(values.begin(), values.end()),
      on_change_(std::move(on_change)) {
  if (!on_change_) Fail(ErrorCode::misuse, "a subscription needs a callback");
  ScriptReader reader(sql_);
  parsed_ = reader.Next();
  const bool is_query =
      parsed_ && reader.AtEnd() && std::holds_alternative<ast::QueryStatement>((*parsed_)->node);
  if (!is_query) Fail(ErrorCode::invalid_statement, "a subscription takes one query");
  Arrange(reader.parameter_names(), parameters_);
  Plan(session);
  last_ = std::make_shared<ResultData>(std::vector<Column>());
}

void Subscriber::Plan(Session& session) {
  reads_.reset();
  last_versions_.reset();
  const std::vector<Type> types = TypesOfValues(parameters_);
  compiled_.emplace(session, BindStatement(session.Binding(types), *parsed_, **parsed_));
  if (!compiled_->plan().only_reads())
    Fail(ErrorCode::invalid_statement, "a subscription's query cannot write");
  reads_.emplace(compiled_->plan(), session.state(), compiled_->matches());
  basis_ = session.plan_basis();
}

Result<void> Subscriber::status() const {
  if (!session_.expired()) return status_;
  return Error{ErrorCode::misuse, "the world of this subscription has been destroyed or replaced",
               "a world that is assigned to is another world: subscribe again"};
}

ResultPtr Subscriber::RunIfChanged(Session& session, const Touched& touched) {
  if (!reads_ || compiled_->plan().single_use || basis_ != session.plan_basis() ||
      !compiled_->timeline_use().Holds(session.timeline())) {
    Plan(session);
  }
  if (interest() != Touched::All() && !touched.Meets(interest())) return nullptr;
  reads_->ListVersions(session.state(), versions_);
  if (reads_->determines_result() && last_versions_ == versions_) return nullptr;
  last_versions_.reset();
  return compiled_->Run(session, parameters_);
}

void Subscriber::Update(Session& session, const Touched& touched) noexcept {
  const Interrupt::Aside own_time(session.interrupt(), session.settings().timeout_ms);
  try {
    ResultPtr now = RunIfChanged(session, touched);
    if (now == nullptr) return;
    if (last_->columns.empty()) last_ = std::make_shared<ResultData>(now->columns);
    const std::pair<ResultPtr, ResultPtr> difference = DifferingRows(*last_, *now);
    last_versions_ = versions_;
    last_ = std::move(now);
    status_ = {};
    if (difference.first->rows.size + difference.second->rows.size == 0) return;
    BlameHost("the callback", [&] {
      on_change_(ResultAccess::Wrap(difference.first), ResultAccess::Wrap(difference.second));
    });
  } catch (...) {
    status_ = CurrentError(sql_);
  }
}

void Subscriptions::NotifyAll() noexcept {
  if (session_.is_in_callback() || session_.transactions().active()) return;
  notifying_ = true;
  const Session::ReadOnlyScope read_only(session_, "a subscription's callback is running");
  const Touched touched = session_.store().TakeTouched();
  interest_ = {};
  // A callback may add to the list.
  for (std::size_t i = 0; i < subscribers_.size(); ++i) {
    const std::shared_ptr<Subscriber> subscriber = subscribers_[i].lock();
    if (subscriber == nullptr) continue;
    subscriber->Update(session_, touched);
    interest_ |= subscriber->interest();
  }
  std::erase_if(subscribers_, [](const std::weak_ptr<Subscriber>& each) { return each.expired(); });
  notifying_ = false;
}

}  // namespace entable::internal
