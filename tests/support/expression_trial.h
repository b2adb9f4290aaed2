// Random expressions over random rows, computed by trees of nodes and by loops: interpreted, and
// compiled for each instruction set that the machine has. All must give the same bits and errors.
#ifndef ENTABLE_TESTS_SUPPORT_EXPRESSION_TRIAL_H_
#define ENTABLE_TESTS_SUPPORT_EXPRESSION_TRIAL_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace entable::test {

// Gives a number below `limit`, which is at most 256. Every choice of a trial comes from it.
using Choose = std::function<std::size_t(std::size_t limit)>;

struct ExpressionTrial {
  // Empty if all agreed.
  std::string fault;
  std::size_t succeeded = 0;
  std::size_t overflowed = 0;
};

ExpressionTrial TryExpressions(const Choose& choose, std::size_t rows, std::size_t statements);

}  // namespace entable::test

#endif  // ENTABLE_TESTS_SUPPORT_EXPRESSION_TRIAL_H_
