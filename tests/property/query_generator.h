// Random queries that Entable and SQLite define alike: well typed, with NULL order spelt out, with
// fractions that add exactly, and with LIMIT only under a total order.
#ifndef ENTABLE_TESTS_PROPERTY_QUERY_GENERATOR_H_
#define ENTABLE_TESTS_PROPERTY_QUERY_GENERATOR_H_

#include <cstdint>
#include <string>
#include <vector>

#include "tests/property/trial.h"

namespace entable::test {

struct GeneratedQuery {
  std::string sql;
  bool ordered = false;
};

// Its tables are t0, t1 and t2, each (k INTEGER, n INTEGER, f DOUBLE, s TEXT).
class QueryGenerator {
 public:
  explicit QueryGenerator(Trial& trial) : trial_(trial) {}

  // Statements that create, fill and index the tables.
  Lines Tables();
  GeneratedQuery Query();
  // An UPDATE or a DELETE.
  std::string Write();

 private:
  enum class Sort : std::uint8_t { kInteger, kFraction, kText };

  // The table aliases that an expression may read, and how much deeper it may nest.
  struct Context {
    Lines aliases;
    int depth = 0;
    bool subqueries = true;

    Context Deeper() const { return {aliases, depth - 1, subqueries}; }
  };

  Sort AnySort();
  std::string NewAlias();
  std::string TableName();
  std::string Literal(Sort sort);
  std::string Column(Sort sort, const Lines& aliases);
  std::string Expression(Sort sort, const Context& context);
  std::string Operation(Sort sort, const Context& context);
  std::string Predicate(const Context& context);
  std::string SubqueryTest(const Context& context);
  // `FROM table alias WHERE ...`, often correlated with the context.
  std::string SubqueryBody(const std::string& alias, const Context& context);
  std::string Aggregate(Sort sort, const Context& context);
  std::string Source(int depth);
  std::string From(Context& context);
  std::string Select(const std::vector<Sort>& sorts, int depth);
  std::string TotalOrder(std::size_t columns);

  Trial& trial_;
  int alias_count_ = 0;
};

}  // namespace entable::test

#endif  // ENTABLE_TESTS_PROPERTY_QUERY_GENERATOR_H_
