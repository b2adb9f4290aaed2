// Prepared statements and their parameters.
//
// A Statement belongs to the World that prepared it and follows that world's thread rule. It sees
// later changes of data and schema. Once its world has gone, running it returns an error.
#ifndef ENTABLE_STATEMENT_H_
#define ENTABLE_STATEMENT_H_

#include <array>
#include <concepts>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>

#include "entable/error.h"
#include "entable/query_result.h"
#include "entable/value.h"

namespace entable {

namespace internal {
class PreparedStatement;
}  // namespace internal

// Values for `:name` parameters, keyed without the colon; `$2` and the second `?` are "2".
using NamedValues = std::map<std::string, Value, std::less<>>;

class Statement {
 public:
  // One value a parameter: `$n` takes the nth, and `?` and `:name` count by first appearance.
  template <std::convertible_to<Value>... Args>
  Result<QueryResult> run(Args&&... args) const {
    const std::array<Value, sizeof...(Args)> values{Value(std::forward<Args>(args))...};
    return run(std::span<const Value>(values));
  }
  Result<QueryResult> run(std::span<const Value> values) const;
  Result<QueryResult> run(const NamedValues& values) const;

 private:
  friend class World;

  explicit Statement(std::shared_ptr<internal::PreparedStatement> prepared)
      : prepared_(std::move(prepared)) {}

  std::shared_ptr<internal::PreparedStatement> prepared_;
};

}  // namespace entable

#endif  // ENTABLE_STATEMENT_H_
